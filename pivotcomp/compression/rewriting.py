"""`--method rewrite`: the paper's free back-translation, under a budget."""

import unicodedata
from collections.abc import Callable, Sequence

from pivotcomp.compression.pivoting import WeightedPivot, find_pivots, is_too_long, shown
from pivotcomp.compression.settings import Settings
from pivotcomp.compression.shortening import Goal, find_shorter, shortening_request
from pivotcomp.compression.tasks import Outcome, Task, Version, no_outcomes
from pivotcomp.text import is_prose, measure, tidy
from pivotcomp.translators.loading import Route
from pivotcomp.translators.translator import Candidate

Written = tuple[list[list[WeightedPivot]], list[list[Candidate]]]
"""For each goal, its pivots, and the texts that were found, best first."""


def _by_pivots(routes: Sequence[Route], goals: Sequence[Goal], settings: Settings) -> Written:
    pivots = find_pivots(routes, goals, settings, settings.beam)
    return pivots, translate_back(routes, goals, pivots, settings)


def rewrite(
    routes: Sequence[Route],
    tasks: Sequence[Task],
    settings: Settings,
    write: Callable[[Sequence[Route], Sequence[Goal], Settings], Written] = _by_pivots,
) -> list[list[Outcome]]:
    """The best texts that `write` finds. Nothing guards them, but for the terms to keep."""
    goals = {
        (number, index): Goal(tidy(task.sentences[index].text), limit, task.unit)
        for number, task in enumerate(tasks)
        for index, limit in task.even_shares()
        if limit and can_rewrite(routes, task.sentences[index].text)
    }
    pivots, found = write(routes, list(goals.values()), settings)
    outcomes = no_outcomes(tasks)
    for (number, index), its_pivots, candidates in zip(goals, pivots, found, strict=True):
        holds = tasks[number].sentences[index].terms_are_in
        versions = [Version([c.text], c.score) for c in candidates if holds(c.text)]
        outcomes[number][index] = Outcome(versions, shown(its_pivots))
    return outcomes


def can_rewrite(routes: Sequence[Route], text: str) -> bool:
    """Whether it is more than one word, and no more than the translators read."""
    return (has_no_blanks(text) or len(text.split()) > 1) and not is_too_long(routes, text)


def has_no_blanks(text: str) -> bool:
    """Whether its script may be one that does not part its words. Those have no case either."""
    return any(unicodedata.category(character) == "Lo" for character in text)


def translate_back(
    routes: Sequence[Route],
    goals: Sequence[Goal],
    pivots: Sequence[Sequence[WeightedPivot]],
    settings: Settings,
) -> list[list[Candidate]]:
    """The texts that fit each goal, measured again, best first."""
    translator, found = routes[0].backward.translator, [list[Candidate]() for _ in goals]
    for unit in {goal.unit for goal in goals}:
        requests = {
            index: shortening_request(
                translator,
                [pivot.tokens for pivot in its],
                [pivot.weight for pivot in its],
                goal,
                soft=settings.soft,
            )
            for index, (goal, its) in enumerate(zip(goals, pivots, strict=True))
            if its and goal.unit == unit
        }
        beam, size = max(settings.beam, settings.nbest), settings.batch_size
        lists = find_shorter(
            translator, [*requests.values()], beam=beam, batch_size=size, unit=unit
        )
        for index, candidates in zip(requests, lists, strict=True):
            found[index] = fitting(candidates, goals[index], settings.soft)
    return found


def fitting(candidates: Sequence[Candidate], goal: Goal, soft: bool) -> list[Candidate]:
    """Those that are prose and within the limit or, if `soft`, shorter at all."""
    most = measure(goal.text, goal.unit) - 1 if soft else goal.limit
    return [c for c in candidates if is_prose(c.text) and measure(c.text, goal.unit) <= most]
