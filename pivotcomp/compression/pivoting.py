"""The first half of the round trip: each sentence's K best pivots, with their weights."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pivotcomp.compression.result import Pivot
from pivotcomp.compression.settings import Settings
from pivotcomp.compression.shortening import Goal, find_shorter, shortening_request
from pivotcomp.text import measure
from pivotcomp.translators.batching import MAX_TOKENS
from pivotcomp.translators.loading import Route
from pivotcomp.translators.translator import Candidate, Direction


class WeightedPivot(NamedTuple):
    """A pivot, also as the back-translator reads it."""

    text: str
    weight: float
    tokens: list[int]


def shown(pivots: Sequence[WeightedPivot]) -> list[Pivot]:
    """As a result gives them."""
    return [Pivot(pivot.text, pivot.weight) for pivot in pivots]


def is_too_long(routes: Sequence[Route], sentence: str) -> bool:
    """Whether a sentence is past what the translators read."""
    return not all(route.forward.takes(sentence) for route in routes)


def find_pivots(
    routes: Sequence[Route], goals: Sequence[Goal], settings: Settings, beam: int
) -> list[list[WeightedPivot]]:
    """Up to K pivots a language for each goal's text. A sentence's weights sum to 1.

    Within a language, weights follow P(pivot | source). Languages count equally, since their
    probabilities are not comparable.
    """
    by_route = [_pivots_through(route, goals, settings, beam) for route in routes]
    merged = []
    for lists in zip(*by_route, strict=True):
        share = 1 / max(sum(map(bool, lists)), 1)
        merged.append([p._replace(weight=p.weight * share) for pivots in lists for p in pivots])
    return merged


def _pivots_through(
    route: Route, goals: Sequence[Goal], settings: Settings, beam: int
) -> list[list[WeightedPivot]]:
    forward, beam = route.forward, max(beam, settings.pivots)
    found = forward.search([goal.text for goal in goals], beam=beam, batch_size=settings.batch_size)
    if settings.dual:
        found = _shorten(forward, goals, found, beam, settings)
    return [_weigh(candidates[: settings.pivots], route.backward) for candidates in found]


def _shorten(
    forward: Direction,
    goals: Sequence[Goal],
    free: Sequence[list[Candidate]],
    beam: int,
    settings: Settings,
) -> list[list[Candidate]]:
    """The dual step: translates again, to a share of the free translation's length.

    The paper takes that share of the source's length, but languages differ in length by as much
    as the step means to save. Where nothing shorter is found, the free translations stand.
    """
    translator, requests = forward.translator, {}
    for index, (goal, candidates) in enumerate(zip(goals, free, strict=True)):
        if candidates:
            text, rate = candidates[0].text, settings.pivot_rate or math.sqrt(goal.rate)
            requests[index] = shortening_request(
                translator,
                [forward.encode(goal.text)],
                [1.0],
                Goal(text, int(rate * measure(text, "chars")), "chars"),
                soft=translator.length_unit is not None,
            )
    found = find_shorter(
        translator, list(requests.values()), beam=beam, batch_size=settings.batch_size, unit="chars"
    )
    shorter = dict(zip(requests, found, strict=True))
    return [shorter.get(index) or candidates for index, candidates in enumerate(free)]


def _weigh(candidates: Sequence[Candidate], backward: Direction) -> list[WeightedPivot]:
    encoded = [(candidate, backward.encode(candidate.text)) for candidate in candidates]
    usable = [(candidate, tokens) for candidate, tokens in encoded if len(tokens) <= MAX_TOKENS]
    total = np.logaddexp.reduce([candidate.log_prob for candidate, _ in usable])
    return [WeightedPivot(c.text, math.exp(c.log_prob - total), tokens) for c, tokens in usable]
