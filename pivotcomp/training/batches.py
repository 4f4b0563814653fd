"""Training batches. Each follows from the seed and its step alone, so a resumed run is exact."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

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
    told: bool = False

    @property
    def length(self) -> int:
        return max(len(self.source), len(self.target))


class Batch(NamedTuple):
    """Each shape compiles once."""

    source: Any  # [batch, source]
    target: Any  # [batch, target]
    told: Any  # [batch]: rows that must be told their length, as the target leaves something out


def pad(
    examples: Sequence[Example],
    rows: Sequence[int],
    buckets: Sequence[int],
    padding: int = PAD,
    alike: bool = True,
) -> Batch:
    """One host's rows of a batch, padded to the shortest bucket that holds every host's.

    A corpus is mapped from its file, so the other hosts' tokens are never read. Padding the two
    sides `alike` makes fewer shapes.
    """
    longest = np.max([(len(example.source), len(example.target)) for example in examples], axis=0)
    source, target = (
        np.full(
            (len(rows), min(bucket for bucket in buckets if bucket >= length)), padding, np.int32
        )
        for length in (longest.max().repeat(2) if alike else longest)
    )
    told = np.zeros(len(rows), bool)
    for row, example in enumerate(examples[rows[0] : rows[-1] + 1]):
        source[row, : len(example.source)] = example.source
        target[row, : len(example.target)] = example.target
        told[row] = example.told
    return Batch(source, target, told)


def training_batches(
    corpus: Corpus,
    config: ConfigDict,
    *,
    backward: bool,
    rows: Sequence[int],
    step: int,
    padding: int = PAD,
) -> Iterator[Batch]:
    """Batches without end, from `step` on. The corpus is reshuffled for every epoch.

    A window of the shuffled pairs is sorted by length and cut into batches, and these are
    shuffled in turn: little padding, and no drift from short to long.
    """
    shuffled = grain.MapDataset.range(len(corpus)).shuffle(config.seed).repeat()
    edited = corpus.edited.get(backward, ())
    shuffled_edited = grain.MapDataset.range(len(edited) or 1).shuffle(config.seed).repeat()
    size, order = config.batch_size, -1 if backward else 1
    count = min(max(len(corpus) // size, 1), _BATCHES_SORTED_TOGETHER)

    def by_bucket(example: Example) -> tuple[int, int]:
        """A compression's length does not follow from its source's."""
        return bisect.bisect_left(buckets, len(example.source)), len(example.target)

    buckets = sorted(config.data.buckets)
    first_window, skip = divmod(step, count)
    for window in itertools.count(first_window):
        random = np.random.default_rng([config.seed, window])
        starts = random.permutation(count)[skip:] * size
        indices = range(window * count * size, (window + 1) * count * size)
        pairs = (corpus[shuffled[index]][::order] for index in indices)
        examples = [Example(source, target) for source, target in pairs]
        if config.lengthen:
            examples = _lengthen_some(examples, config, random)
        # The first of a window give way, so that the edited pairs too are read in epochs.
        places = int(config.shorten * len(examples)) if len(edited) else 0
        for place in range(places):
            source, target = edited[shuffled_edited[window * places + place]]
            examples[place] = Example(source, target, told=True)
        examples.sort(key=by_bucket if config.supervised else lambda example: example.length)
        for start in starts:
            yield pad(
                examples[start : start + size],
                rows,
                buckets,
                padding,
                not (config.checkpoint or config.supervised),
            )
        skip = 0


def _lengthen_some(
    examples: list[Example], config: ConfigDict, random: np.random.Generator
) -> list[Example]:
    donors = (np.asarray(example.source) for example in examples[:_DONORS])
    lengthener = Lengthener(donors, max(config.data.buckets))
    return [
        Example(lengthener.lengthen(example.source, random), example.target, told=True)
        if random.random() < config.lengthen
        else example
        for example in examples
    ]
