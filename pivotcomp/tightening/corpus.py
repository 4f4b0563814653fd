"""Text as one array of word ids."""

import array
import collections
import dataclasses
import functools
from collections.abc import Iterable

import numpy as np

from pivotcomp.tightening.tokens import OPENERS, tokenize

BOUNDARY = 0


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Sentences end to end, with a boundary before and after each.

    Attributes:
        words: the vocabulary, commonest first after the boundary, which is the empty word.
        ids: [positions] each token's word.
    """

    words: list[str]
    ids: np.ndarray

    @functools.cached_property
    def starts(self) -> np.ndarray:
        """[sentences + 1] the position of each sentence's first token."""
        return np.flatnonzero(self.ids == BOUNDARY) + 1

    @property
    def lengths(self) -> np.ndarray:
        """[sentences] in tokens."""
        return np.diff(self.starts) - 1

    def sentences(self, first: int, count: int) -> "Corpus":
        """A run of sentences, with the same vocabulary."""
        return Corpus(self.words, self.ids[self.starts[first] - 1 : self.starts[first + count]])


class CorpusBuilder:
    """Collects sentences one at a time."""

    def __init__(self, sentences: Iterable[str] = ()) -> None:
        self._index: dict[str, int] = collections.defaultdict(lambda: len(self._index))
        self._ids = array.array("i", [self._index[""]])
        for sentence in sentences:
            self.add(sentence)

    def add(self, sentence: str) -> None:
        self._ids.extend(map(self._index.__getitem__, tokenize(sentence)))
        self._ids.append(BOUNDARY)

    @property
    def tokens(self) -> int:
        """How many positions the sentences so far take, each with its boundary."""
        return len(self._ids) - 1

    def finish(self) -> Corpus:
        """The corpus, in which a sentence's first word has the case that it has elsewhere."""
        words, ids = list(self._index), np.array(self._ids, np.int32)
        lower = np.array([self._index.get(word.lower(), i) for i, word in enumerate(words)])
        first = np.roll(np.array([word in OPENERS for word in words])[ids], 1)
        inside = np.bincount(ids[~first], minlength=len(words))
        usual = np.where(inside[lower] >= inside, lower, np.arange(len(words)))
        ids[first] = usual[ids[first]]

        counts = np.bincount(ids, minlength=len(words))
        counts[BOUNDARY] = len(ids) + 1
        order = np.argsort(-counts, kind="stable")
        kept = [words[i] for i in order[: np.count_nonzero(counts)]]
        return Corpus(kept, np.argsort(order).astype(np.int32)[ids])
