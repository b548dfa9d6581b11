"""Raw attributes as text, less what looks like a credential. Other programs' rows hold some."""

import json
import re
from typing import Any

HIDDEN = "(hidden)"

_ANYWHERE = re.compile(
    "pass(word|wd|phrase|code|hash|key)|pwd|secret|token|credential|authoriz"
    "|(api|access|private|signing|encryption|licen[cs]e)key"
)
# Too short to look for inside other words: "compass", "spin", "keyboard", "author".
_WORDS = {
    "pass",
    "pw",
    "pin",
    "key",
    "keys",
    "hash",
    "salt",
    "otp",
    "totp",
    "auth",
    "jwt",
    "cookie",
}
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD_IN_URL = re.compile(r"(://[^\s/:@]{0,200}:)[^\s/]{1,500}@")


def redacted(name: str, stored: dict[str, Any]) -> str:
    """One attribute of a row."""
    if _is_secret(name):
        return HIDDEN
    try:
        value = _cleaned(_plain(stored))
    except RecursionError:
        return HIDDEN
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _is_secret(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    return bool(_ANYWHERE.search("".join(words)) or _WORDS.intersection(words))


def _plain(stored: dict[str, Any]) -> Any:
    ((kind, value),) = stored.items()
    match kind:
        case "M":
            return {name: _plain(each) for name, each in value.items()}
        case "L":
            return [_plain(each) for each in value]
        case "B":
            return f"({len(value)} bytes)"
        case "BS":
            return [_plain({"B": each}) for each in value]
    return None if kind == "NULL" else value


def _cleaned(value: Any) -> Any:
    match value:
        case dict():
            return {k: HIDDEN if _is_secret(k) else _cleaned(each) for k, each in value.items()}
        case list():
            return [_cleaned(each) for each in value]
        case str():
            return _cleaned_text(value)
    return value


def _cleaned_text(text: str) -> str:
    if text.lstrip().startswith(("{", "[")):
        try:
            inside = json.loads(text)
        except ValueError:
            pass
        else:
            if (cleaned := _cleaned(inside)) != inside:
                # As ASCII, since JSON can spell a character that no page can hold.
                return json.dumps(cleaned)
    return _PASSWORD_IN_URL.sub(rf"\1{HIDDEN}@", text)
