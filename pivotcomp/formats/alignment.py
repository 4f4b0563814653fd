"""Which words of a text are still in its shortened form."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import regex
from rapidfuzz.distance import LCSseq

# Scripts that are written without blanks are compared character by character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = rf"\{{\d+\}}|[^\W{_UNSPACED}]+|\S"


class Match(NamedTuple):
    """The offsets of one word or mark, in the old text and in the new."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def align(old: str, new: str, phrases: Iterable[str] = ()) -> list[Match]:
    """The longest run of words and marks that the texts share in order, whatever their case.

    Each of `phrases` is matched whole or not at all.
    """
    whole = [
        (r"\b" if phrase[0].isalnum() else "")
        + regex.escape(phrase)
        + (r"\b" if phrase[-1].isalnum() else "")
        for phrase in sorted(set(phrases), key=len, reverse=True)
    ]
    pattern = regex.compile("|".join([*whole, _TOKEN]), regex.IGNORECASE, cache_pattern=not whole)
    before, after = list(pattern.finditer(old)), list(pattern.finditer(new))
    keys = (
        [unicodedata.normalize("NFC", token[0]).casefold() for token in tokens]
        for tokens in (before, after)
    )
    return [
        Match(*before[block.a + step].span(), *after[block.b + step].span())
        for block in LCSseq.editops(*keys).as_matching_blocks()
        for step in range(block.size)
    ]
