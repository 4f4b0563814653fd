"""From the versions of a passage's sentences to a result for each of its parts."""

import dataclasses
from collections.abc import Sequence

from pivotcomp.compression.passages import Stretch
from pivotcomp.compression.result import Alternative, Pivot, Result, Status
from pivotcomp.compression.tasks import Outcome
from pivotcomp.text import is_prose, measure, squeeze, tidy


def without_search(source: str, limit: int | None, unit: str) -> Result:
    """The outcome if no model is asked. What is `missed` here is work for the method."""
    text = source
    status: Status = "missed"
    if not is_prose(source):
        status = "skipped"
    elif limit is not None and measure(source, unit) <= limit:
        status = "fits"
    elif limit is not None and measure(tidy(source), unit) <= limit:
        text, status = tidy(source), "shortened"  # Only spare blanks were over.
    length = measure(text, unit)
    return Result(source=source, text=text, status=status, unit=unit, budget=limit, length=length)


def need(result: Result) -> int | None:
    """What a part has still to save, once its spare blanks are gone."""
    if result.status != "missed":
        return 0
    if result.budget is None:
        return None
    return measure(squeeze(result.source), result.unit) - result.budget


def assemble(
    results: Sequence[Result],
    stretches: Sequence[Stretch],
    outcomes: Sequence[Outcome],
    *,
    nbest: int,
    soft: bool,
) -> list[Result]:
    """Measures the final texts again, and sets each status by what it finds."""
    shares: list[list[_Share]] = [[] for _ in results]
    for stretch, outcome in zip(stretches, outcomes, strict=True):
        for piece, part in enumerate(stretch.parts):
            texts = [(version.pieces[piece], version.score) for version in outcome.versions]
            blank = "" if piece else stretch.blank
            shares[part].append(
                _Share(blank, texts or [(stretch.pieces[piece], None)], outcome.pivots)
            )
    return [
        _finish(result, its, nbest, soft) if result.status == "missed" else result
        for result, its in zip(results, shares, strict=True)
    ]


@dataclasses.dataclass(frozen=True)
class _Share:
    """What one sentence puts in a part."""

    blank: str
    texts: Sequence[tuple[str, float | None]]
    pivots: Sequence[Pivot]


def _finish(miss: Result, shares: Sequence[_Share], nbest: int, soft: bool) -> Result:
    translated = sum(bool(share.pivots) for share in shares)
    pivots = [Pivot(p.text, p.weight / translated) for share in shares for p in share.pivots]
    miss = dataclasses.replace(miss, pivots=pivots)
    whole = measure(squeeze(miss.source), miss.unit)
    most = whole - 1 if soft or miss.budget is None else miss.budget
    best, *others = _alternatives(shares, nbest)
    length = measure(best.text, miss.unit)
    if length >= whole:
        return dataclasses.replace(miss, status="fits" if miss.budget is None else "missed")
    scored = any(share.texts[0][1] is not None for share in shares)
    miss = dataclasses.replace(
        miss, text=best.text, length=length, score=best.score if scored else None
    )
    if length > most:
        return miss
    fitting = [best, *(other for other in others if measure(other.text, miss.unit) <= most)]
    return dataclasses.replace(miss, status="shortened", alternatives=fitting if scored else [])


def _alternatives(shares: Sequence[_Share], nbest: int) -> list[Alternative]:
    """Every sentence at its best, and then the best texts that differ from that in one sentence."""
    total = sum(share.texts[0][1] or 0 for share in shares)
    swaps = [
        ((share.texts[0][1] or 0) - (score or 0), place, text)
        for place, share in enumerate(shares)
        for text, score in share.texts[1:]
    ]
    found: dict[str, float] = {}
    for loss, changed, text in [(0.0, -1, ""), *sorted(swaps)]:
        if len(found) < nbest:
            texts = (
                s.blank + (text if i == changed else s.texts[0][0]) for i, s in enumerate(shares)
            )
            found.setdefault("".join(texts), total - loss)
    return [Alternative(text, score) for text, score in found.items()]
