"""Adds sentences' measures up into a set's, and resamples them.

Every measure is a sum over sentences divided by another: a mean is (value, 1) for each sentence,
a micro-averaged F1 is (twice the hits, the units), and a sentence that does not count is absent.
So one piece of code averages, splits by domain and bootstraps them all.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from pivotcomp.evaluation.measures import MEASURES

Row = dict[str, tuple[float, float]]
Scores = dict[str, float | None]

RESAMPLES = 1000


def add(rows: Iterable[Row]) -> Row:
    """One row that counts for all of `rows`."""
    total: Row = {}
    for row in rows:
        for name, (amount, weight) in row.items():
            before = total.get(name, (0.0, 0.0))
            total[name] = (before[0] + amount, before[1] + weight)
    return total


def average(rows: Iterable[Row]) -> Scores:
    """Every measure over `rows`; None for one that no row has."""
    ratios = {name: amount / (weight or 1) for name, (amount, weight) in add(rows).items()}
    return {name: ratios.get(name) for name in MEASURES}


def paired_bootstrap(
    first: Sequence[Row], second: Sequence[Row], seed: int = 0
) -> dict[str, dict[str, float]]:
    """First minus second, with a 95% percentile interval from resampling sentences."""
    common = add(first).keys() & add(second).keys()
    names = [name for name in MEASURES if name in common]
    table = np.array(  # [sentence, system, measure, amount or weight]
        [
            [[row.get(name, (0.0, 0.0)) for name in names] for row in pair]
            for pair in zip(first, second, strict=True)
        ]
    )
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(table), size=len(table)) for _ in range(RESAMPLES))
    differences = [_difference(table, np.bincount(draw, minlength=len(table))) for draw in draws]
    low, high = np.percentile(differences, [2.5, 97.5], axis=0)
    observed = _difference(table, np.ones(len(table)))
    return {
        name: {"difference": float(observed[i]), "low": float(low[i]), "high": float(high[i])}
        for i, name in enumerate(names)
    }


def _difference(table: np.ndarray, times_drawn: np.ndarray) -> np.ndarray:
    sums = np.tensordot(times_drawn, table, axes=1)
    amounts, weights = sums[..., 0], sums[..., 1]
    ratios = amounts / np.where(weights > 0, weights, 1)
    return ratios[0] - ratios[1]
