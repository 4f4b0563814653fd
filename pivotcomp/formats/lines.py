"""`--as lines`: a line in gives a line out."""

from collections.abc import Iterator

from pivotcomp.compression.budget import Budget
from pivotcomp.compression.passages import Passage
from pivotcomp.files import Line, TextFile
from pivotcomp.formats.jobs import (
    MAX_PASSAGE_CHARS,
    TOO_LONG,
    Done,
    Job,
    Outcome,
    Request,
    unchanged,
)
from pivotcomp.text import measure


def read(file: TextFile, budget: Budget | None) -> Iterator[Job]:
    """A job for each line. Several alternatives are written with tabs between them."""
    return (job(line, budget) for line in file)


def job(line: Line, budget: Budget | None) -> Job:
    """The job for one line."""
    unit, limit = (budget.unit, budget.limit(line.text)) if budget else ("chars", None)
    if len(line.text) > MAX_PASSAGE_CHARS and (limit is None or measure(line.text, unit) > limit):
        miss = unchanged(line.text, "missed", unit, limit)
        return Done(line.raw, line.raw, [Outcome(line.number, miss, TOO_LONG)])
    ((result,),) = yield Request([Passage(parts=(line.text,), limits=(limit,), unit=unit)])
    text = "\t".join(alternative.text for alternative in result.alternatives) or result.text
    return Done(line.raw, text + line.end, [Outcome(line.number, result)])
