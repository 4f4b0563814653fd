"""Shortening one paragraph or string that holds markup."""

import dataclasses
from collections.abc import Callable, Sequence

from pivotcomp.compression.budget import Budget
from pivotcomp.compression.passages import Passage
from pivotcomp.compression.result import Alternative, Status
from pivotcomp.formats.jobs import MAX_PASSAGE_CHARS, TOO_LONG, Asking, Outcome, Request, unchanged
from pivotcomp.formats.markup import Marked
from pivotcomp.text import is_prose, measure

_BREAKS_MARKUP = "the shorter wording would break its markup, so it is unchanged"


def shorten(
    marked: Marked,
    budget: Budget | None,
    line: int,
    *,
    reword: Callable[[Marked, str, str], Marked | None] = Marked.reworded,
    keep: Sequence[str] = (),
    lang: str | None = None,
) -> Asking[tuple[str, Outcome]]:
    """The text as it should be written, and what became of it. The budget is on `marked.shown`."""
    source, plain = marked.shown, marked.plain
    unit, limit = (budget.unit, budget.limit(source)) if budget else ("chars", None)

    def as_it_is(status: Status, cause: str = "") -> tuple[str, Outcome]:
        return marked.raw, Outcome(line, unchanged(source, status, unit, limit), cause)

    if not is_prose(plain):
        return as_it_is("skipped")
    if limit is not None and measure(source, unit) <= limit:
        return as_it_is("fits")
    if len(source) > MAX_PASSAGE_CHARS:
        return as_it_is("missed", TOO_LONG)
    words = plain.strip()
    room = None if limit is None else limit - measure(source, unit) + measure(words, unit)
    if room is not None and room < 1:
        return as_it_is("missed")
    passage = Passage(parts=(words,), limits=(room,), unit=unit, keep=(*keep, *marked.keep))
    ((found,),) = yield Request([passage], lang)
    if found.text == words:
        return as_it_is(found.status)

    def dressed(text: str) -> Marked | None:
        return reword(marked, plain.replace(words, text, 1), unit)

    new = dressed(found.text)
    if new is None:
        return as_it_is("missed", _BREAKS_MARKUP)
    length, status = measure(new.shown, unit), found.status
    if limit is not None and room is not None:
        if length <= limit:
            status = "shortened"
        elif found.length <= room:
            status = "missed"
    others = ((dressed(other.text), other.score) for other in found.alternatives)
    alternatives = [Alternative(other.shown, score) for other, score in others if other]
    result = dataclasses.replace(
        found,
        source=source,
        text=new.shown,
        status=status,
        budget=limit,
        length=length,
        alternatives=alternatives,
    )
    return new.raw, Outcome(line, result)
