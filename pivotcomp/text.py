"""How text is tidied and measured."""

import re
import unicodedata


def measure(text: str, unit: str) -> int:
    """Code points after NFC with blanks included, blank-separated words, or UTF-8 bytes."""
    if unit == "words":
        return len(text.split())
    if unit == "bytes":
        return len(text.encode())
    return len(unicodedata.normalize("NFC", text))


def tidy(text: str) -> str:
    """The form that models read and write: NFC, with single spaces between words."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def is_prose(text: str) -> bool:
    """Whether there is anything to translate: blanks, numbers and symbols are not."""
    return any(character.isalpha() for character in text)


def squeeze(text: str) -> str:
    """Without spare blanks. Unlike `tidy`, it keeps accents' forms and no-break spaces."""
    return re.sub(r"\s{2,}|[^\S\xa0\u202f]", " ", text.strip())
