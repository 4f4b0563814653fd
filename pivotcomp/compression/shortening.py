"""Asking a translator for a text that is shorter than a known one."""

import collections
import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from pivotcomp.models.length import WITHHELD
from pivotcomp.text import measure
from pivotcomp.translators.batching import MAX_TOKENS, GuideRow, Request
from pivotcomp.translators.translator import Candidate, Translator
from pivotcomp.translators.vocabulary import Vocabulary

END_FLOOR = math.log(0.1)
"""Under a hard budget, a text may end only where the model finds an end at least this likely."""

CLOSING_FLOOR = -8.0
"""The least log probability of the closing punctuation. After a full stop an end is always likely,
so without this a stop could be forced anywhere: "a long and." Lone letters before it count
too, since they are what still fits when the budget runs out. Honest early stops are also unlikely,
as the pivot goes on, which is why this floor is so much lower."""

_SPARE_TOKENS = 8
_STEERED_WIDTH = 2  # Four groups share a steered beam.
_RETRY_BEAM = 24
_RETRY_DECODERS = 96  # Beam times K, which is what a sentence's memory grows with.


@dataclasses.dataclass(frozen=True)
class Goal:
    """A text in the translator's output language, and the length to bring it down to."""

    text: str
    limit: int
    unit: str

    @property
    def rate(self) -> float:
        return self.limit / measure(self.text, self.unit)


def shortening_request(
    translator: Translator,
    sources: Sequence[Sequence[int]],
    weights: Sequence[float],
    goal: Goal,
    *,
    soft: bool,
) -> Request:
    """If `soft`, sets the length input (the paper's equation 11); if not, a limit and a guide.

    Under a hard limit the length is withheld. A model that is told it finds an end likely wherever
    the count runs out, so the floors cannot tell a stump from a sentence.
    """
    if soft:
        return soft_request(translator, sources, weights, goal.text, goal.rate)
    tokens = _tokens(translator, goal.text)
    return Request(
        sources=sources,
        weights=weights,
        max_tokens=len(tokens) + _SPARE_TOKENS,
        budget=goal.limit,
        end_floor=END_FLOOR,
        closing_floor=CLOSING_FLOOR,
        guide=_guide(translator.target, tokens[:-1], goal.unit),
    )


def soft_request(
    translator: Translator,
    sources: Sequence[Sequence[int]],
    weights: Sequence[float],
    text: str,
    rate: float,
) -> Request:
    """Asks a length input, if there is one, for that rate of the text's length."""
    count, unit = len(_tokens(translator, text)), translator.length_unit
    full = count - 1 if unit in ("pieces", None) else measure(text, str(unit))
    length = max(round(full * rate), 1) if unit else WITHHELD
    return Request(
        sources=sources, weights=weights, max_tokens=count + _SPARE_TOKENS, length=length
    )


def _tokens(translator: Translator, text: str) -> list[int]:
    return translator.target.encode(text)[: MAX_TOKENS - _SPARE_TOKENS]


def find_shorter(
    translator: Translator, requests: Sequence[Request], *, beam: int, batch_size: int, unit: str
) -> list[list[Candidate]]:
    """Searches, and searches again with a wider beam for the requests that found nothing."""
    if any(request.guide for request in requests):
        beam *= _STEERED_WIDTH
    found = translator.search(requests, beam=beam, batch_size=batch_size, unit=unit)
    empty = [index for index, candidates in enumerate(found) if not candidates]
    again = [requests[index] for index in empty]
    pivots = max((len(request.sources) for request in again), default=1)
    if (retry_beam := min(_RETRY_BEAM, _RETRY_DECODERS // pivots)) > beam:
        wider = translator.search(again, beam=retry_beam, batch_size=batch_size, unit=unit)
        for index, candidates in zip(empty, wider, strict=True):
            found[index] = candidates
    return found


def _guide(vocabulary: Vocabulary, tokens: Sequence[int], unit: str) -> GuideRow:
    """Its anchors are the words that occur once in the text, and the closing mark."""
    counts = collections.Counter(tokens)
    anchors = [counts[token] == 1 and vocabulary.wordy[token] for token in tokens]
    anchors[-1] = counts[tokens[-1]] == 1
    costs = vocabulary.costs(unit)[np.minimum(np.arange(len(tokens)), 1), tokens]
    return GuideRow(tokens, anchors, [0, *np.cumsum(costs).tolist()])
