"""Language codes and names."""

import re
from collections.abc import Sequence

import iso639

from pivotcomp.errors import UsageError


def code(language: str) -> str:
    """The bare code in lower case: `pt-BR` and `PT` are both `pt`."""
    match = re.fullmatch(r"([a-z]{2,3})([-_][a-z0-9]+)*", str(language).strip().lower())
    if not match:
        raise _unknown(language)
    return match[1]


def name(language: str) -> str:
    """The English name of the language with that code."""
    return _look_up(language).name.partition(" (")[0]


def three_letter_code(language: str) -> str:
    """Its code in ISO 639-3."""
    return _look_up(language).pt3


def check_known(language: str) -> None:
    """Refuses what is not the shortest ISO 639 code of a language."""
    known = _look_up(language)
    if known.pt1 and known.pt1 != language:
        raise UsageError(f"unknown language {language!r}; for {known.name}, write {known.pt1}")


def _look_up(language: str) -> iso639.Lang:
    if not iso639.is_language(language):
        raise _unknown(language)
    return iso639.Lang(language)


def _unknown(language: str) -> UsageError:
    return UsageError(f"unknown language {language!r}; give an ISO 639 code, such as en, de or fr")


def codes(texts: str | Sequence[str] | None) -> list[str]:
    """The distinct codes in a list, or in a text with commas between them."""
    return list(
        dict.fromkeys(map(code, texts.split(",") if isinstance(texts, str) else texts or ()))
    )
