"""Adding words to a source that its translation lacks, to teach the length input to leave some out.

In plain bitext the source already says how long its translation is, so a model learns to follow
the source and to overrun a short target.
"""

import collections
from collections.abc import Iterable, Sequence

import numpy as np

_LONGEST_SPAN = 8
_GROWTH = (1.1, 1.7)
_ATTEMPTS = 24


class Lengthener:
    """Inserts spans that other sentences have between the same two tokens.

    Given "a man in a red hat is", it can turn "a man is" into the same. Such joins mostly read
    well, so only the length tells the model that something must go.
    """

    def __init__(self, donors: Iterable[np.ndarray], longest: int) -> None:
        self._longest = longest
        self._spans: dict[tuple[int, int], list[list[int]]] = collections.defaultdict(list)
        for donor in donors:
            tokens = donor.tolist()
            for left in range(len(tokens)):
                for right in range(left + 2, min(left + 2 + _LONGEST_SPAN, len(tokens) - 1)):
                    self._spans[tokens[left], tokens[right]].append(tokens[left + 1 : right])

    def lengthen(
        self, source: Sequence[int] | np.ndarray, random: np.random.Generator
    ) -> list[int]:
        """The source with its tokens in order and more between them, if any fit."""
        gaps: dict[int, list[int]] = {}
        length, wanted = len(source), len(source) * random.uniform(*_GROWTH)
        for gap in random.permutation(len(source) - 1)[:_ATTEMPTS]:
            spans = self._spans.get((source[gap], source[gap + 1]))
            span = spans[random.integers(len(spans))] if spans else []
            if length < wanted and length + len(span) <= self._longest:
                gaps[gap] = span
                length += len(span)
        return [new for gap, old in enumerate(source) for new in (old, *gaps.get(gap, ()))]
