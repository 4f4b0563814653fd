"""The n-grams that recur in a corpus, and where."""

import dataclasses

import numpy as np

from pivotcomp.tightening.corpus import BOUNDARY, Corpus

ABSENT = -1


@dataclasses.dataclass(frozen=True)
class Ngrams:
    """A trie, numbered by length and then by (parent, word). A word is its own number.

    Attributes:
        parents: [ngrams] the n-gram without its last word; ABSENT for a single word.
        last: [ngrams] its last word.
        counts: [ngrams]
        sizes: [ngrams] in words.
        at: [longest, positions] the n-gram of each length that starts at a position, or ABSENT.
    """

    parents: np.ndarray
    last: np.ndarray
    counts: np.ndarray
    sizes: np.ndarray
    at: np.ndarray

    def all_words(self, passes: np.ndarray) -> np.ndarray:
        """[ngrams] whether every word of an n-gram passes, given [words] whether each does."""
        result = passes[self.last]
        for size in range(2, len(self.at) + 1):
            level = self.sizes == size
            result[level] &= result[self.parents[level]]
        return result

    def word_ids(self, chosen: np.ndarray) -> np.ndarray:
        """[chosen, longest] the words of some n-grams, padded at the end with boundaries."""
        ids = np.full((len(chosen), len(self.at)), BOUNDARY, np.int32)
        rows = np.arange(len(chosen))
        while len(rows):
            ids[rows, self.sizes[chosen] - 1] = self.last[chosen]
            more = self.parents[chosen] != ABSENT
            rows, chosen = rows[more], self.parents[chosen][more]
        return ids


def count_ngrams(corpus: Corpus, longest: int, min_count: int) -> Ngrams:
    """Every word, and each longer n-gram seen `min_count` times. A boundary is only at an end."""
    vocabulary, ids = len(corpus.words), corpus.ids
    parents, last = [np.full(vocabulary, ABSENT)], [np.arange(vocabulary)]
    counts = [np.bincount(ids, minlength=vocabulary)]
    at = np.full((longest, len(ids)), ABSENT, np.int32)
    at[0] = ids
    for n in range(1, longest):
        # An n-gram can only recur if both of the shorter ones in it do.
        possible = (at[n - 1, :-1] != ABSENT) & (at[n - 1, 1:] != ABSENT)
        places = np.flatnonzero(possible).astype(np.int32)
        if n > 1:
            places = places[ids[places + n - 1] != BOUNDARY]
        keys = at[n - 1, places].astype(np.int64) * vocabulary + ids[places + n]
        keys, inverse, seen = np.unique(keys, return_inverse=True, return_counts=True)
        kept = seen >= min_count
        numbers = sum(map(len, counts)) + np.cumsum(kept) - 1
        at[n, places] = np.where(kept, numbers, ABSENT).astype(np.int32)[inverse]
        parents.append(keys[kept] // vocabulary)
        last.append(keys[kept] % vocabulary)
        counts.append(seen[kept])
    sizes = np.repeat(np.arange(1, longest + 1), [len(level) for level in counts])
    return Ngrams(np.concatenate(parents), np.concatenate(last), np.concatenate(counts), sizes, at)
