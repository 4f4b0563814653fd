"""The paper's dynamic programme: the best set of substitutions that do not overlap."""

import collections
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from pivotcomp.text import measure
from pivotcomp.tightening.language_model import ORDER, LanguageModel
from pivotcomp.tightening.paraphraser import Substitution
from pivotcomp.tightening.tokens import tokenize

_COST_STEPS = 1000  # Costs are summed as integers, so that ties are exact.

# A place in the text, and how much has been saved up to it.
_State = tuple[int, int]


class _Step(NamedTuple):
    before: _State
    text: str


def tighten(
    text: str,
    substitutions: Sequence[Substitution],
    model: LanguageModel | None = None,
    limit: int | None = None,
    unit: str = "chars",
) -> str:
    """The shortest text; or, if `limit` can be met, the one that meets it at the least cost.

    Ties go to the text that loses the fewest of the source's words, and then to the model.
    """
    needed = 0 if limit is None else measure(text, unit) - limit
    if limit is not None and needed <= 0:
        return text
    counted = "chars" if limit is None else unit
    steps = _best_steps(text, substitutions, counted, needed)
    if (len(text), needed) not in steps:
        needed, steps = 0, _best_steps(text, substitutions, counted, 0)
    return _most_fluent(steps, (len(text), needed), model)


def _best_steps(
    text: str, substitutions: Sequence[Substitution], unit: str, needed: int
) -> dict[_State, list[_Step]]:
    """For each state, every last step of its best paths. With nothing needed, best is shortest."""
    places = sorted({0, len(text), *(end for arc in substitutions for end in arc[:2])})
    arcs = collections.defaultdict(list)
    for start, end in itertools.pairwise(places):
        arcs[start].append(Substitution(start, end, text[start:end], 0.0))
    for arc in substitutions:
        arcs[arc.start].append(arc)

    values: dict[int, dict[int, tuple[int, int]]] = {place: {} for place in places}
    values[0][0] = (0, 0)
    steps: dict[_State, list[_Step]] = {(0, 0): []}
    for place in places:
        for arc in arcs[place]:
            old = text[arc.start : arc.end]
            saving = measure(old, unit) - measure(arc.text, unit)
            if needed and saving < 0:
                continue  # Fewer characters can be more words.
            price = round(arc.cost * _COST_STEPS) if needed else -saving
            lost = (_bag(old) - _bag(arc.text)).total()
            for saved, (paid, lost_before) in values[place].items():
                total, value = (
                    min(saved + saving, needed) if needed else 0,
                    (paid + price, lost_before + lost),
                )
                best = values[arc.end].get(total)
                if best is None or value < best:
                    values[arc.end][total], steps[arc.end, total] = value, []
                if best is None or value <= best:
                    steps[arc.end, total].append(_Step((place, saved), arc.text))
    return steps


def _bag(text: str) -> collections.Counter[str]:
    return collections.Counter(tokenize(text.lower()))


def _most_fluent(
    steps: dict[_State, list[_Step]], goal: _State, model: LanguageModel | None
) -> str:
    """The Viterbi search among the paths that tie."""
    useful = {goal}
    for state in sorted(steps, reverse=True):
        if state in useful:
            useful.update(step.before for step in steps[state])

    def score(tokens: list[str], history: tuple[str, ...]) -> float:
        return model.score(tokens, history) if model else 0.0

    # By state and the last words, the best score and its text.
    paths: dict[_State, dict[tuple[str, ...], tuple[float, str]]] = {(0, 0): {("",): (0.0, "")}}
    for state in sorted(useful - {(0, 0)}):
        paths[state] = {}
        for step in steps[state]:
            tokens = [model.usual(token) for token in tokenize(step.text)] if model else []
            for history, (so_far, text) in paths[step.before].items():
                after = (*history, *tokens)[1 - ORDER :]
                path = so_far + score(tokens, history), text + step.text
                paths[state][after] = max(path, paths[state].get(after, path))
    return max((so_far + score([""], last), text) for last, (so_far, text) in paths[goal].items())[
        1
    ]
