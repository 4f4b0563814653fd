"""Chooses the rate, and the dual step's pivot rate, on a dev split (the 2018 paper's section 4)."""

import dataclasses
import statistics
from collections.abc import Callable, Sequence

from pivotcomp.evaluation.edits import length_row
from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.prefix import kept, matching_rate, word_prefixes
from pivotcomp.evaluation.sets import Item
from pivotcomp.evaluation.tally import Scores, average

# Sources, a rate and a pivot rate (None for the system's own choice) give outputs.
System = Callable[[list[str], float, float | None], list[str]]


@dataclasses.dataclass(frozen=True)
class Trial:
    """One setting: its outputs, their scores, and the scores of the prefix of their length."""

    rate: float
    pivot_rate: float | None
    outputs: list[str]
    scores: Scores
    prefix: Scores


def run_trials(
    system: System,
    items: Sequence[Item],
    rates: Sequence[float],
    pivot_rates: Sequence[float | None],
    recipe: Recipe,
) -> list[Trial]:
    """Tries every pair of a rate and a pivot rate."""
    sources = [item.source for item in items]
    trials = []
    for pivot_rate in pivot_rates:
        for rate in rates:
            outputs = system(sources, rate, pivot_rate)
            prefixes = word_prefixes(sources, matching_rate(sources, outputs))
            scores, prefix = (_scores(items, texts, recipe) for texts in (outputs, prefixes))
            trials.append(Trial(rate, pivot_rate, outputs, scores, prefix))
    return trials


def best_by_score(trials: Sequence[Trial], measure: str) -> Trial:
    """The trial that scores highest; of equals, the one that asks for least."""
    return max(trials, key=lambda trial: (trial.scores[measure] or 0.0, -trial.rate))


def best_by_length(trials: Sequence[Trial], items: Sequence[Item]) -> Trial:
    """The trial whose outputs come nearest to the references' length."""
    target = reference_rate(items)
    return min(trials, key=lambda trial: abs((trial.scores["char-CR"] or 0.0) - target))


def best_for_each_rate(trials: Sequence[Trial], measure: str) -> list[Trial]:
    """Each rate's trial with the pivot rate that suits it best."""
    rates = sorted({trial.rate for trial in trials})
    return [best_by_score([t for t in trials if t.rate == rate], measure) for rate in rates]


def reference_rate(items: Sequence[Item]) -> float:
    """The share of a source's characters that a reference keeps, on average."""
    return statistics.fmean(
        kept(item.source, text) for item in items for text in item.independent_references
    )


def _scores(items: Sequence[Item], outputs: Sequence[str], recipe: Recipe) -> Scores:
    return average(
        recipe.combine([recipe.match(output, text) for text in item.references])
        | length_row(item.source, output)
        for item, output in zip(items, outputs, strict=True)
        if item.references
    )
