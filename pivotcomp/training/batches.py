"""Training batches. Each follows from the seed and its step alone, so a resumed run is exact."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import grain
import numpy as np
from ml_collections import ConfigDict

from pivotcomp.training.corpus import Corpus
from pivotcomp.training.lengthening import Lengthener
from pivotcomp.translators.vocabulary import PAD

_BATCHES_SORTED_TOGETHER = 100
_DONORS = 3000


class Example(NamedTuple):
    """One pair's tokens, each side with its end token."""

    source: Sequence[int] | np.ndarray
    target: Sequence[int] | np.ndarray
    lengthened: bool = False

    @property
    def length(self) -> int:
        return max(len(self.source), len(self.target))


class Batch(NamedTuple):
    """Source and target are padded alike, so that each bucket compiles once."""

    source: np.ndarray  # [batch, length]
    target: np.ndarray  # [batch, length]
    lengthened: np.ndarray  # [batch]: rows that cannot be translated without their length


def pad(examples: Sequence[Example], rows: Sequence[int], buckets: Sequence[int]) -> Batch:
    """One host's rows of a batch, padded to the shortest bucket that holds every host's.

    A corpus is mapped from its file, so the other hosts' tokens are never read.
    """
    longest = max(example.length for example in examples)
    shape = 2, len(rows), min(bucket for bucket in buckets if bucket >= longest)
    (source, target), lengthened = np.full(shape, PAD, np.int32), np.zeros(len(rows), bool)
    for row, example in enumerate(examples[rows[0] : rows[-1] + 1]):
        source[row, : len(example.source)] = example.source
        target[row, : len(example.target)] = example.target
        lengthened[row] = example.lengthened
    return Batch(source, target, lengthened)


def training_batches(
    corpus: Corpus, config: ConfigDict, *, backward: bool, rows: Sequence[int], step: int
) -> Iterator[Batch]:
    """Batches without end, from `step` on. The corpus is reshuffled for every epoch.

    A window of the shuffled pairs is sorted by length and cut into batches, and these are
    shuffled in turn: little padding, and no drift from short to long.
    """
    shuffled = grain.MapDataset.range(len(corpus)).shuffle(config.seed).repeat()
    size, order = config.batch_size, -1 if backward else 1
    count = min(max(len(corpus) // size, 1), _BATCHES_SORTED_TOGETHER)
    first_window, skip = divmod(step, count)
    for window in itertools.count(first_window):
        random = np.random.default_rng([config.seed, window])
        starts = random.permutation(count)[skip:] * size
        indices = range(window * count * size, (window + 1) * count * size)
        pairs = (corpus[shuffled[index]][::order] for index in indices)
        examples = [Example(source, target) for source, target in pairs]
        if config.lengthen:
            examples = _lengthen_some(examples, config, random)
        examples.sort(key=lambda example: example.length)
        for start in starts:
            yield pad(examples[start : start + size], rows, config.data.buckets)
        skip = 0


def _lengthen_some(
    examples: list[Example], config: ConfigDict, random: np.random.Generator
) -> list[Example]:
    donors = (np.asarray(example.source) for example in examples[:_DONORS])
    lengthener = Lengthener(donors, max(config.data.buckets))
    return [
        Example(lengthener.lengthen(example.source, random), example.target, lengthened=True)
        if random.random() < config.lengthen
        else example
        for example in examples
    ]
