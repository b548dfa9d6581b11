"""Words without case, accents or punctuation. Changing these changes the table's layout."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from anyascii import anyascii

MAX_WORD_LENGTH = 24

# Thai, Lao, Myanmar, Khmer, kana and Han: scripts that put no space between words.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u3096\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003ffff"
)
_KEPT = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(f"[a-z0-9]+|[{_UNSPACED}]+")
_APOSTROPHES = re.compile("['`]")
_KATAKANA = range(0x30A1, 0x30F7)
_TO_HIRAGANA = 0x60
# Hamza and tatweel, which people leave out as they do accents.
_OPTIONAL = "\u0621\u0640"
_PLURALS = [
    (re.compile(plural), ending)
    for plural, ending in (
        ("(?<=[a-z][a-rt-z])s$", ""),
        ("(?<=[a-z]{2}[sxzho])es$", ""),
        ("(?<=[a-z]{2})ies$", "y"),
        ("(?<=[a-z]{2})ves$", "f"),
        ("(?<=[a-z]{2})ves$", "fe"),
    )
]


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if unicodedata.category(character) == "Mn" or character in _OPTIONAL:
        return ""
    if ord(character) in _KATAKANA:
        return chr(ord(character) - _TO_HIRAGANA)
    return character if _KEPT.match(character) else anyascii(character).lower()


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Before NFKD, which would make an acute accent that was typed as an apostrophe a space.
    decomposed = unicodedata.normalize("NFKD", text.replace("\u00b4", "'")).casefold()
    return "".join(map(_fold_character, decomposed))


def plain_words(text: str) -> list[str]:
    """Its words as search compares them: "Müller & Söhne" gives "muller" and "sohne"."""
    return _words(_fold(text))


def _words(folded: str) -> list[str]:
    return _WORD.findall(_APOSTROPHES.sub("", folded))


def _pieces(word: str) -> list[str]:
    if word.isascii():
        return [word[:MAX_WORD_LENGTH]]
    return [word[start : start + 2] for start in range(max(len(word) - 1, 1))]


def sought_words(query: str) -> list[str]:
    """What must each start one of an entity's words."""
    return list(dict.fromkeys(piece for word in plain_words(query) for piece in _pieces(word)))


def indexed_words(text: str) -> list[str]:
    """Its words, and then the other ways in which people type them."""
    words: list[str] = []
    others: list[str] = []
    for chunk in _fold(text).split():
        if chunk.isascii() and chunk.isalnum():
            words.append(chunk[:MAX_WORD_LENGTH])
            continue
        parts = _words(chunk)
        for part in parts:
            # The last character starts no pair.
            words += _pieces(part) if part.isascii() else [*_pieces(part), part[-1]]
        # T-shirt is also tshirt, and l'été is also ete.
        others.append("".join(filter(str.isascii, parts)))
        for after_apostrophe in _APOSTROPHES.split(chunk)[1:]:
            others += [word for word in _words(after_apostrophe)[:1] if len(word) > 1]
    words += [word[:MAX_WORD_LENGTH] for word in others if word and word.isascii()]
    return list(dict.fromkeys(words))


@lru_cache(maxsize=1024)
def plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    if noun.endswith(("ss", "us", "sh", "ch", "x")):
        return f"{noun}es"
    return noun if noun.endswith(("s", "data")) else f"{noun}s"


def singulars(word: str) -> tuple[str, ...]:
    """What an English plural may be the plural of. Most of these guesses are no word."""
    forms = (pattern.sub(ending, word) for pattern, ending in _PLURALS)
    return tuple(form for form in forms if form != word)


def finds(sought: str, word: str) -> bool:
    # A singular counts only whole: "pants" must not find "pantry".
    return word.startswith(sought) or word in singulars(sought)


def all_start(sought: Sequence[str], words: Sequence[str]) -> bool:
    """Whether something is sought, and each sought word finds one of `words`."""
    return bool(sought) and all(any(finds(it, word) for word in words) for it in sought)


def caseless(text: str) -> str:
    """The same for texts that differ only in case or in their Unicode form. Accents stay."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
