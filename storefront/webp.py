"""Turns an upload into small WebP files that hold its pixels and nothing else."""

from contextlib import suppress
from io import BytesIO
from typing import IO

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from tablestock import Invalid

# A JPEG is shrunk while it is read. The others are unpacked whole, at four bytes a pixel.
MAX_JPEG_PIXELS, MAX_OTHER_PIXELS = 52_000_000, 17_000_000
# Well within the 400 KB of a row.
MAX_STORED = 300_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")
_ABOUT_COLOURS = ("transparency", "icc_profile")

_TOO_MANY_PIXELS = (
    f"This picture has too many pixels. A JPEG may have {MAX_JPEG_PIXELS // 10**6} million, and "
    f"other kinds {MAX_OTHER_PIXELS // 10**6} million. Make it smaller and send it again."
)


def reencode(file: IO[bytes], sides: dict[str, int]) -> dict[str, bytes]:
    """For each name in `sides`, the picture with no side longer than that. Or `Invalid`."""
    try:
        image = _pixels(file, max(sides.values()))
    except Image.DecompressionBombError as error:
        raise Invalid(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise Invalid(
            "This file is not a JPEG, PNG, WebP, GIF or AVIF picture. "
            "If it is a picture of another kind, such as HEIC or SVG, save it as JPEG or PNG."
        ) from error
    # Pillow's readers raise all of these.
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise Invalid("This picture is damaged or cut short. Save it again and send it.") from error
    return {name: _webp(image, side) for name, side in sides.items()}


def _pixels(file: IO[bytes], side: int) -> Image.Image:
    image: Image.Image = Image.open(file, formats=FORMATS)
    # Phones write MPO, a JPEG with more frames.
    limit = MAX_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MAX_OTHER_PIXELS
    if image.width * image.height > limit:
        raise Image.DecompressionBombError
    image.draft(None, (side, side))
    # The metadata says which way is up and what the colours mean, so use it before it goes.
    image.load()
    image.getexif()
    # Or turning it would write the tags back, which fails on one of the wrong type.
    image.info = {key: value for key, value in image.info.items() if key in _ABOUT_COLOURS}
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "I;16":
        image = image.point(lambda grey: grey / 256)
    # Taken off first: converting by a profile drops it, unless the picture is RGBA already.
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    profile = image.info.get("icc_profile")
    image.info = {}
    if image.mode != "CMYK":
        image = image.convert("L" if image.mode in ("1", "L", "LA", "I") else "RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
            )
    image = image.convert("RGB")
    if alpha:
        image.putalpha(alpha)
    image.thumbnail((side, side))
    image.info = {}
    return image


def _webp(image: Image.Image, side: int) -> bytes:
    image = image.copy()
    image.thumbnail((side, side))
    image.save(saved := BytesIO(), "WEBP", quality=82)
    return saved.getvalue() if saved.tell() <= MAX_STORED else _webp(image, side * 3 // 4)
