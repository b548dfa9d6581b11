import random
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image, ImageCms

from catalog.models import products
from catalog.models.picture import pictures
from catalog.operations import edit_product, remove_product
from catalog.shop import change_shop
from storefront.pictures import MAX_UPLOAD, set_picture
from storefront.webp import MAX_STORED
from tablestock.testing import temporary_table
from tests.storefront.wares import sources, stock_up, upload, variant
from tests.support.rows import all_rows, at_once
from tests.support.visitors import Visitor

PAGE = "/products/p%230/picture/"


def shown(page):
    return Image.open(BytesIO(page.visitor.client.get(sources(page)[0]).content))


def test_a_photo_is_turned_upright_shrunk_and_stripped(staff):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "A private name"})
    photo = upload(Image.new("RGB", (3000, 1500)), "JPEG", exif=exif, xmp=b"private")
    page = staff.open(PAGE).press("Upload", picture=photo)
    assert (shown(page).size, shown(staff.open("/")).size) == ((600, 1200), (260, 520))
    assert not any(b"private" in row.webp for row in pictures.of("p#0"))


@pytest.mark.parametrize(
    ("mode", "colour", "format", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", (0, 0, 0, 0)),
        ("I;16", 128 * 256, "PNG", (128, 128, 128, 255)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0, 255)),
        ("L", 200, "GIF", (200, 200, 200, 255)),
        ("RGB", "blue", "AVIF", (0, 0, 255, 255)),
    ],
)
def test_each_kind_of_picture_keeps_its_colour(staff, mode, colour, format, expected):
    page = staff.open(PAGE).press("Upload", picture=upload(Image.new(mode, (9, 9), colour), format))
    assert shown(page).convert("RGBA").getpixel((4, 4)) == pytest.approx(expected, abs=4)


def test_even_noise_fits_in_a_row(shop):
    noise = Image.frombytes("RGB", (900, 900), random.Random(0).randbytes(900 * 900 * 3))
    set_picture("p#0", upload(noise, compress_level=0))
    assert 100_000 < max(len(row.webp) for row in pictures.of("p#0")) <= MAX_STORED


def test_a_picture_is_served_to_be_kept(stranger):
    set_picture("p#0", upload())
    answer = stranger.client.get(sources(stranger.open("/"))[0])
    assert answer["Cache-Control"] == "public, max-age=31536000, immutable"
    assert (answer["Content-Type"], dict(answer.cookies)) == ("image/webp", {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a JPEG, PNG"),
        (lambda: upload(Image.effect_noise((99, 99), 50)).read()[:900], "damaged or cut short"),
        (lambda: upload(Image.new("1", (5000, 5000))).read(), "too many pixels"),
        (lambda: upload().read() + bytes(MAX_UPLOAD), "larger than 20 MB"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_the_old_picture_stays(staff, content, cause):
    set_picture("p#0", upload())
    before = products.get("p#0").picture
    page = staff.open(PAGE).press("Upload", picture=SimpleUploadedFile("a.png", content()))
    assert (page.status, cause in page.text, products.get("p#0").picture) == (400, True, before)


def test_no_row_outlives_its_picture_or_its_product(staff):
    def picture_rows():
        return [row for row in all_rows() if "webp" in row]

    files = [upload(Image.new("RGB", (9, 9), colour)) for colour in ("red", "red", "blue", "tan")]
    assert at_once(*(lambda file=file: set_picture("p#0", file) for file in files)) == [None] * 4
    assert ["GSI1" in row for row in picture_rows()] == [False, False]
    assert shown(staff.open("/")).size == (9, 9)
    assert sources(staff.open(PAGE).press("Remove the picture")) == picture_rows() == []
    set_picture("p#0", upload())
    remove_product(products.get("p#0"))
    assert picture_rows() == []


def test_a_backup_holds_the_pictures(shop, manage, tmp_path):
    set_picture("p#0", upload())
    manage("export_items", tmp_path / "backup.jsonl")
    with temporary_table():
        manage("import_items", tmp_path / "backup.jsonl")
        assert shown(Visitor().open("/")).size == (30, 20)


def test_one_variant_s_picture_serves_its_group(visitor):
    stock_up(*(variant("Cap", label) for label in "SML"))
    set_picture("L-Cap", upload())
    for url in ("/", "/products/M-Cap/"):
        assert shown(visitor.open(url)).size == (30, 20)


def test_an_address_is_shown_only_from_an_allowed_host(staff):
    url = "https://cdn.example.com/a.jpg"
    page = staff.open("/products/p%230/edit/").press("Save", picture_url=url)
    assert (sources(page), "allow that host" in page.text) == ([], True)
    change_shop(hosts="cdn.example.com")
    edit_product(products.get("p#1"), picture_url="https://cdn.example.com.example.org/a.jpg")
    page = staff.open("/")
    assert sources(page) == [url]
    assert "img-src 'self' https://cdn.example.com;" in page.response["Content-Security-Policy"]


@pytest.mark.parametrize(
    "url", ["http://a.example/x", "a.jpg", "https://a.example@b.example/", "https://a.example\\b/"]
)
def test_what_is_no_plain_https_address_is_refused(staff, url):
    page = staff.open("/products/p%230/edit/").press("Save", picture_url=url)
    assert (page.status, "starts with https://" in page.text) == (400, True)


def test_a_tag_of_the_wrong_type_does_not_keep_a_photo_from_being_turned(staff):
    orientation = b"\x12\x01\x03\0\x01\0\0\0\x06\0\0\0"
    resolution_as_text = b"\x1a\x01\x02\0\x03\0\0\0ab\0\0"
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + orientation + resolution_as_text + bytes(4)
    photo = upload(Image.new("RGB", (60, 30)), "JPEG", exif=exif)
    assert shown(staff.open(PAGE).press("Upload", picture=photo)).size == (30, 60)


@pytest.mark.parametrize("mode", ["RGBA", "RGB", "P", "LA"])
def test_a_transparent_picture_with_a_colour_profile_stays_transparent(staff, mode):
    image = Image.new(mode, (20, 20))
    image.paste(Image.new("RGB", (10, 20), "white").convert(mode))
    if mode == "P":
        image.putpalette(Image.new("RGB", (1, 1)).convert("P").getpalette())
    options = {"P": {"transparency": 0}, "RGB": {"transparency": (0, 0, 0)}}.get(mode, {})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    page = staff.open(PAGE).press("Upload", picture=upload(image, icc_profile=profile, **options))
    pixels = shown(page).convert("RGBA")
    assert (pixels.getpixel((2, 2)), pixels.getpixel((17, 2))[3]) == ((255,) * 4, 0)
