"""Training batches. Each follows from the seed and its step alone, so a resumed run is exact."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import grain
import numpy as np

from pivotcomp.training.corpus import Corpus
from pivotcomp.translators.vocabulary import PAD

_BATCHES_SORTED_TOGETHER = 100

TokenPair = Sequence[Sequence[int] | np.ndarray]


class Batch(NamedTuple):
    """Two arrays [batch, length], padded alike so that each bucket compiles once."""

    source: np.ndarray
    target: np.ndarray

    def swapped(self) -> "Batch":
        return Batch(self.target, self.source)


def pad(pairs: Sequence[TokenPair], rows: int, buckets: Sequence[int]) -> Batch:
    """Pads to `rows` rows, and to the shortest bucket that holds every pair."""
    longest = max(map(_length, pairs))
    sides = np.full((2, rows, min(b for b in buckets if b >= longest)), PAD, np.int32)
    for row, pair in enumerate(pairs):
        for side, tokens in zip(sides, pair, strict=True):
            side[row, : len(tokens)] = tokens
    return Batch(*sides)


def training_batches(
    corpus: Corpus, *, batch_size: int, rows: int, buckets: Sequence[int], seed: int, step: int
) -> Iterator[Batch]:
    """Batches without end, from `step` on. The corpus is reshuffled for every epoch.

    A window of the shuffled pairs is sorted by length and cut into batches, and these are
    shuffled in turn: little padding, and no drift from short to long.
    """
    shuffled = grain.MapDataset.range(len(corpus)).shuffle(seed).repeat()
    count = min(max(len(corpus) // batch_size, 1), _BATCHES_SORTED_TOGETHER)
    first_window, skip = divmod(step, count)
    size = count * batch_size
    for window in itertools.count(first_window):
        pairs = [corpus[shuffled[index]] for index in range(window * size, (window + 1) * size)]
        pairs.sort(key=_length)
        for start in np.random.default_rng([seed, window]).permutation(count)[skip:] * batch_size:
            yield pad(pairs[start : start + batch_size], rows, buckets)
        skip = 0


def _length(pair: TokenPair) -> int:
    return max(map(len, pair))
