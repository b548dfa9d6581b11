"""HTML as plain text."""

import re
from html.parser import HTMLParser

BLOCKS = frozenset("p div br li tr ul ol table hr blockquote h1 h2 h3 h4 h5 h6".split())  # noqa: SIM905
UNSEEN = frozenset({"script", "style"})


def plain_text(html: str) -> str:
    """Each paragraph, list item or line of the source becomes a line."""
    parser = _TextOnly()
    # HTMLParser raises on a marked section that it does not know, as Word writes them.
    parser.feed(html.replace("<![", "<! ["))
    parser.close()
    lines = (re.sub(r"\s+", " ", line).strip() for line in "".join(parser.parts).splitlines())
    return "\n".join(filter(None, lines))


class _TextOnly(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._unseen = tag in UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._unseen = False
        self.parts.append("\n" if tag in BLOCKS else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.parts.append(data)
