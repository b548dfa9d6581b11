"""HTML as plain text."""

import re
from html import unescape

_BLOCKS = "p|div|br|li|tr|ul|ol|table|hr|blockquote|h1|h2|h3|h4|h5|h6"
_UNSEEN = re.compile(r"(?is)<!--.*?(-->|\Z)|<(script|style)\b.*?(</\2\s*>|\Z)")
_TAG = re.compile(r'(?i)<[/!?]?([a-z\[][^\s/<>]*+)(?:=\s*"[^"<]*+"|[^<>])*+>')
_SIGN = re.compile(rf"(?i)</[a-z]+>|<({_BLOCKS}|img)[\s/>]|&(#\w+|amp|nbsp|[lg]t|quot);")
_GAPS = dict.fromkeys(_BLOCKS.split("|"), "\n") | {"td": " ", "th": " "}


def is_html(text: str) -> bool:
    """A size such as <M>, or a < b, is not."""
    return bool(_SIGN.search(text))


def plain_text(html: str) -> str:
    """Each paragraph, list item or line of the source becomes a line."""
    text = unescape(_TAG.sub(lambda tag: _GAPS.get(tag[1].lower(), ""), _UNSEEN.sub("", html)))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
