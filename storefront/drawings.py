"""Draws the demo's pictures, so that the project ships no photographs."""

from collections.abc import Callable
from io import BytesIO

from PIL import Image, ImageColor, ImageDraw

# Shapes are given on a square of 100. They are drawn large and then shrunk, for smooth edges.
SCALE = 16
CREAM, WOOD, LEAF, FLAME = "#faf5ea", "#a9784e", "#4f7d55", "#f0a63a"

Colour = str | tuple[int, ...]


class Pen:
    def __init__(self, image: Image.Image, colour: str) -> None:
        self._draw = ImageDraw.Draw(image)
        self.colour = colour
        self.dark, self.light = _mix(colour, "#000", 0.2), _mix(colour, "#fff", 0.25)

    def box(self, fill: Colour, *corners: float, radius: float = 0) -> None:
        self._draw.rounded_rectangle(_scaled(corners), radius * SCALE, fill)

    def oval(self, fill: Colour, *corners: float) -> None:
        self._draw.ellipse(_scaled(corners), fill)

    def bowl(self, fill: Colour, *corners: float) -> None:
        self._draw.chord(_scaled(corners), 0, 180, fill)

    def ring(self, fill: Colour, *corners: float, width: float = 3) -> None:
        self._draw.ellipse(_scaled(corners), outline=fill, width=int(width * SCALE))

    def shape(self, fill: Colour, *points: float) -> None:
        self._draw.polygon(_scaled(points), fill)

    def line(self, fill: Colour, *points: float, width: float = 1) -> None:
        self._draw.line(_scaled(points), fill, int(width * SCALE), "curve")


def draw(thing: Callable[[Pen], None], colour: str, wall: str) -> BytesIO:
    """A file of the thing, standing on a shelf."""
    image = Image.new("RGB", (100 * SCALE, 100 * SCALE), wall)
    pen = Pen(image, colour)
    pen.box(_mix(wall, "#000", 0.06), 0, 72, 100, 100)
    pen.oval(_mix(wall, "#000", 0.15), 24, 76.5, 78, 83.5)
    thing(pen)
    image.reduce(2).save(file := BytesIO(), "JPEG", quality=95)
    return file


def _scaled(numbers: tuple[float, ...]) -> list[float]:
    return [number * SCALE for number in numbers]


def _mix(colour: str, other: str, share: float) -> tuple[int, ...]:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return tuple(round(a + (b - a) * share) for a, b in pairs)


def mug(pen: Pen) -> None:
    pen.ring(pen.dark, 54, 44, 80, 70, width=4.5)
    pen.box(CREAM, 28, 55, 66, 80, radius=8)
    pen.box(pen.colour, 28, 36, 66, 67)
    pen.oval(pen.colour, 28, 63, 66, 71)
    pen.oval(pen.light, 28, 32, 66, 40)
    pen.oval("#4a3020", 30.5, 33.6, 63.5, 38.8)
    pen.box(pen.light, 32, 44, 34.5, 62, radius=1.2)


def teapot(pen: Pen) -> None:
    pen.ring(WOOD, 33, 20, 69, 60, width=2.6)
    pen.shape(pen.dark, 30, 56, 19, 45, 12, 45, 20, 62, 31, 72)
    pen.box(pen.dark, 37, 74, 65, 80, radius=2)
    pen.oval(pen.colour, 25, 40, 77, 79)
    pen.oval(pen.dark, 38, 38, 64, 46)
    pen.oval(pen.light, 48, 34, 54, 40)
    for x in range(33, 70, 5):
        for y in (55, 60, 65):
            pen.oval(pen.light, x, y, x + 1.4, y + 1.4)


def bowl(pen: Pen) -> None:
    pen.box(pen.dark, 39, 73, 63, 80, radius=2)
    for x, y, fruit in ((28, 37, FLAME), (55, 38, "#c8553d"), (41, 31, "#e9c94a")):
        pen.oval(fruit, x, y, x + 20, y + 20)
    pen.bowl(pen.colour, 19, 23, 83, 77)
    pen.box(pen.light, 18, 48.5, 84, 51.5, radius=1.5)


def vase(pen: Pen) -> None:
    for x, y in ((36, 20), (52, 13), (66, 23)):
        pen.line(LEAF, 51, 46, (x + 51) / 2, y + 12, x, y, width=0.9)
        pen.oval(FLAME, x - 3.6, y - 3.6, x + 3.6, y + 3.6)
    pen.box(pen.colour, 45.5, 39, 56.5, 56)
    pen.box(pen.dark, 43.5, 37.5, 58.5, 40.5, radius=1.5)
    pen.box(pen.colour, 35, 49, 67, 80, radius=13)
    for band in (62, 65.5):
        pen.box(CREAM, 35, band, 67, band + 1.3)


def candle(pen: Pen) -> None:
    pen.box(pen.colour, 33, 43, 69, 80, radius=4)
    pen.oval(pen.dark, 33, 41, 69, 48)
    pen.oval(CREAM, 35.5, 42.4, 66.5, 47)
    pen.shape(FLAME, 51, 25, 54.4, 35, 47.6, 35)
    pen.oval(FLAME, 47.4, 32.5, 54.6, 40.5)
    pen.line("#333", 51, 38, 51, 45, width=0.7)
    pen.box(CREAM, 40, 56, 62, 72, radius=1)
    pen.line(pen.dark, 44, 62, 58, 62)
    pen.line(pen.dark, 47, 66, 55, 66, width=0.6)


def plant(pen: Pen) -> None:
    for x, y in ((32, 36), (41, 23), (58, 19), (70, 34), (51, 36)):
        pen.line(LEAF, 51, 56, x, y, width=0.9)
        pen.oval(_mix(LEAF, "#fff", y % 5 / 14), x - 7, y - 7, x + 7, y + 7)
    pen.shape(pen.colour, 36, 58, 66, 58, 62, 80, 40, 80)
    pen.box(pen.light, 33.5, 53, 68.5, 60, radius=1.2)


def lamp(pen: Pen) -> None:
    pen.box(WOOD, 49.5, 44, 52.5, 77)
    pen.box(WOOD, 37, 76, 65, 80, radius=2)
    pen.oval("#ffe9a8", 45, 42, 57, 53)
    pen.shape(pen.colour, 38, 18, 64, 18, 76, 47.5, 26, 47.5)
    for step in range(1, 6):
        pen.line(pen.light, 38 + step * 26 / 6, 18, 26 + step * 50 / 6, 47.5, width=0.5)


def tote(pen: Pen) -> None:
    pen.ring(WOOD, 38, 16, 64, 62, width=2)
    pen.shape(pen.colour, 29, 38, 73, 38, 75, 80, 27, 80)
    pen.shape(pen.dark, 27.4, 71, 74.6, 71, 75, 80, 27, 80)
    for x in (38, 62):
        pen.box(WOOD, x, 37, x + 2, 46, radius=1)
    pen.box(pen.light, 43, 52, 59, 64, radius=1)


def shirt(pen: Pen) -> None:
    pen.shape(pen.dark, 36, 24, 16, 37, 23, 49, 51, 36, 79, 49, 86, 37, 66, 24)
    pen.shape(pen.colour, 34, 25, 43, 22, 59, 22, 68, 25, 69, 79, 33, 79)
    for y in range(38, 78, 7):
        pen.box(CREAM, 33.4, y, 68.6, y + 2.2)
    pen.bowl(pen.dark, 43, 15, 59, 29)


def notebook(pen: Pen) -> None:
    pen.box(CREAM, 33, 25, 72, 79, radius=2.5)
    pen.box(pen.colour, 30, 23, 70, 80, radius=2.5)
    pen.box(pen.dark, 30, 23, 36, 80, radius=1)
    pen.box(pen.dark, 64, 23, 65.6, 80)
    pen.box(CREAM, 41, 35, 59, 46, radius=1)
    pen.line(pen.dark, 44, 40.5, 56, 40.5, width=0.6)
