"""The pairs of the shipped tables that were read and approved, and where each may be used.

A row of LANG.approved.tsv is a phrase, its paraphrase, a risk (1 if it suits nearly every use of
the phrase, 2.5 if it suits most), and optional conditions on the tokens before and after it. A
condition lists lower-case words and `@classes` of LANG.toml; after `!`, the token must be none.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex

from pivotcomp.files import read_lines
from pivotcomp.tightening.table import SHIPPED
from pivotcomp.tightening.wordlists import any_of, word_lists

_EVERYWHERE = {"start": r"(?:) [.!?:;“„«\"`]", "mark": r"\W*", "number": r"\d.*"}


class Approval(NamedTuple):
    """One use of a pair."""

    risk: float
    before: str
    after: str

    def allows(self, before: str, after: str, lang: str) -> bool:
        """Whether it holds between these two tokens."""
        return _meets(before, self.before, lang) and _meets(after, self.after, lang)


@functools.cache
def approved(lang: str) -> Mapping[tuple[str, str], Sequence[Approval]]:
    """By phrase and paraphrase."""
    found: dict[tuple[str, str], list[Approval]] = {}
    path = SHIPPED / f"{lang}.approved.tsv"
    for line in read_lines(path) if path.is_file() else ():
        if not line.startswith("#"):
            phrase, paraphrase, risk, before, after, *_ = *line.split("\t"), "", ""
            found.setdefault((phrase, paraphrase), []).append(Approval(float(risk), before, after))
    return found


def _meets(token: str, condition: str, lang: str) -> bool:
    matches = bool(_pattern(condition.removeprefix("!"), lang).fullmatch(token.lower()))
    return not condition or matches != condition.startswith("!")


@functools.cache
def _pattern(names: str, lang: str) -> regex.Pattern[str]:
    classes = {**_EVERYWHERE, **word_lists(lang, "classes")}
    parts = (classes[name[1:]] if name[0] == "@" else regex.escape(name) for name in names.split())
    return any_of(" ".join(parts))
