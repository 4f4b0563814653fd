"""A trigram language model that is small enough to travel in a table."""

import dataclasses
import functools
import math
from collections.abc import Sequence

import numpy as np

from pivotcomp.tightening.corpus import BOUNDARY, Corpus
from pivotcomp.tightening.ngrams import ABSENT, Ngrams

ORDER = 3

_DISCOUNT = 0.9
_TRIGRAM_WORTH = 0.35  # When the model is pruned, a trigram's count is worth this much less.


@dataclasses.dataclass(frozen=True)
class LanguageModel:
    """Interpolated absolute discounting. What pruned n-grams had goes to the shorter history.

    Attributes:
        words: the vocabulary. The first, the empty word, is both ends of a sentence.
        keys: sorted; for each n-gram of two words or more, parent * len(words) + last word.
        counts: of the words, and then of those n-grams. A parent is an index into these.
    """

    words: list[str]
    keys: np.ndarray
    counts: np.ndarray

    @classmethod
    def train(cls, corpus: Corpus, ngrams: Ngrams, most: int) -> "LanguageModel":
        """The model of the `most` commonest n-grams, words included."""
        worth = ngrams.counts * np.where(ngrams.sizes == ORDER, _TRIGRAM_WORTH, 1.0)
        worth[ngrams.sizes > ORDER] = 0
        floor = np.partition(worth, -most - 1)[-most - 1] if len(worth) > most else 0
        kept = worth > floor
        kept[BOUNDARY] = True
        size = np.count_nonzero(kept[: len(corpus.words)])  # The vocabulary is sorted by count.
        longer = kept & (ngrams.sizes > 1)
        keys = (np.cumsum(kept) - 1)[ngrams.parents[longer]] * size + ngrams.last[longer]
        return cls(corpus.words[:size], keys, ngrams.counts[kept])

    def count(self, word: str) -> int:
        """How often the word was seen; 0 if it is not in the vocabulary."""
        return int(self.counts[self._index[word]]) if word in self._index else 0

    def usual(self, word: str) -> str:
        """The word in the letter case that it most often has."""
        return max((word, word.lower(), word.capitalize()), key=self.count)

    @functools.cached_property
    def total(self) -> int:
        """The tokens counted, and one for every word outside the vocabulary together."""
        return int(self.counts[: len(self.words)].sum()) + 1

    def log_probability(self, word: str, history: Sequence[str] = ()) -> float:
        """The natural logarithm of P(word | history). Only the last two words are read."""
        probability = max(self.count(word), 1) / self.total
        for size in range(1, min(len(history), ORDER - 1) + 1):
            parent = self._find(history[-size:])
            if parent == ABSENT:
                break
            child = self._child(parent, word)
            seen = 0.0 if child == ABSENT else self.counts[child] - _DISCOUNT
            probability = (seen + self._spare[parent] * probability) / self.counts[parent]
        return math.log(probability)

    def score(self, tokens: Sequence[str], history: Sequence[str] = ()) -> float:
        """The log probability of several tokens in a row."""
        both = [*history, *tokens]
        places = range(len(history), len(both))
        return sum(self.log_probability(both[i], both[max(0, i - ORDER + 1) : i]) for i in places)

    def _find(self, words: Sequence[str]) -> int:
        node = self._index.get(words[0], ABSENT)
        for word in words[1:]:
            node = ABSENT if node == ABSENT else self._child(node, word)
        return node

    def _child(self, parent: int, word: str) -> int:
        if word not in self._index:
            return ABSENT
        key = parent * len(self.words) + self._index[word]
        place = int(self.keys.searchsorted(key))
        found = place < len(self.keys) and self.keys[place] == key
        return len(self.words) + place if found else ABSENT

    @functools.cached_property
    def _index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    @functools.cached_property
    def _spare(self) -> np.ndarray:
        """For each history, the part of its count that its own n-grams do not take."""
        taken = self.counts[len(self.words) :] - _DISCOUNT
        return self.counts - np.bincount(self.keys // len(self.words), taken, len(self.counts))
