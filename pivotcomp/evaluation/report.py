"""A system's scores beside the prefix baseline's and the references', as one JSON-ready object."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import Any

from pivotcomp.evaluation.edits import MAX_TER_TOKENS, too_long_for_ter
from pivotcomp.evaluation.measures import JUDGED
from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.prefix import matching_rate, word_prefixes
from pivotcomp.evaluation.scorer import Scorer
from pivotcomp.evaluation.sets import Item
from pivotcomp.evaluation.tally import Row, average, paired_bootstrap

Report = dict[str, Any]


def evaluate(
    items: Sequence[Item],
    outputs: Sequence[str],
    *,
    recipe: Recipe,
    judges: Collection[str] = JUDGED,
    other: Sequence[str] | None = None,
) -> Report:
    """Scores `outputs`, and compares them with a second system's if `other` is given.

    docs/evaluation.md lists the keys.
    """
    scorer = Scorer(items, recipe, judges)
    sources = [item.source for item in items]
    rate = matching_rate(sources, outputs)
    rows = {"system": scorer.system(outputs), "prefix": scorer.system(word_prefixes(sources, rate))}
    if any(item.references for item in items):
        rows["human"] = scorer.human()
    if any(len(item.references) > 1 for item in items):
        rows["jackknife"] = scorer.jackknife(outputs)
    if other is not None:
        rows["other"] = scorer.system(other)
    unasked = {name: "not asked for" for name in JUDGED if name not in judges}
    return _summary(rows, range(len(items))) | {
        "prefix_rate": rate,
        "domains": {name: _summary(rows, chosen) for name, chosen in _domains(items).items()},
        "comparison": None if other is None else paired_bootstrap(rows["system"], rows["other"]),
        "recipe": dataclasses.asdict(recipe),
        "left_out": unasked | scorer.left_out | _skipped(items, outputs),
    }


def _summary(rows: dict[str, list[Row]], chosen: Sequence[int]) -> Report:
    scores = {name: average(column[i] for i in chosen) for name, column in rows.items()}
    beside = {name: scores.get(name) for name in ("prefix", "human", "jackknife", "other")}
    return {"n": len(chosen), **scores["system"], **beside}


def _domains(items: Sequence[Item]) -> dict[str, list[int]]:
    domains: dict[str, list[int]] = {}
    for i, item in enumerate(items):
        if item.domain:
            domains.setdefault(item.domain, []).append(i)
    return domains


def _skipped(items: Sequence[Item], outputs: Sequence[str]) -> dict[str, str]:
    """The measures that some sentences took no part in."""
    notes = {}
    if bare := sum(not item.references for item in items):
        notes["overlap"] = f"{bare} of {len(items)} sentences have no reference"
    if long := sum(map(too_long_for_ter, (item.source for item in items), outputs)):
        notes["TER"] = f"{long} of {len(items)} sentences have over {MAX_TER_TOKENS} tokens"
    return notes
