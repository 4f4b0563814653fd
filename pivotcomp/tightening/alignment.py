"""Word alignment: an HMM in each direction, the two trained to agree (Liang et al. 2006).

Both directions share one table of expected counts. Sentences of the same two lengths are aligned
together, as one dense [sentences, length, other length] array.
"""

import functools
from collections.abc import Iterator

import numpy as np
import scipy.sparse
from tqdm import tqdm

from pivotcomp.tightening.corpus import BOUNDARY, Corpus

MAX_TOKENS = 80  # The cost of a pair grows with the cube of its length.

_STEM_LETTERS = 6  # Inflected forms pool their counts.
_BAG_PASSES, _HMM_PASSES = 1, 3
_UNALIGNED = 0.2
_SMOOTHING = 0.5
_NEGLIGIBLE = 1e-3
_LINK = 0.45  # of the two directions' mean posterior: one that is sure suffices
_BATCH_CELLS = 1 << 18


class _Counts:
    """Expected counts of stem pairs, in a hash table that whole arrays are looked up in.

    Of two pairs that want one slot the likelier gets it, and the other counts as never seen.
    """

    def __init__(self, counts: scipy.sparse.coo_array) -> None:
        order = np.argsort(counts.data, kind="stable")
        self.shape = counts.shape
        # Entry 0 stands for every pair that is not in the table.
        self.rows = np.append(np.int32(-1), counts.row[order].astype(np.int32))
        self.columns = np.append(np.int32(-1), counts.col[order].astype(np.int32))
        self.values = np.append(np.float32(1e-7), counts.data[order].astype(np.float32))
        self.totals = [(counts.sum(axis) + _SMOOTHING).astype(np.float32) for axis in (1, 0)]
        size = 1 << int(max(4 * counts.nnz, *self.shape, 1 << 20)).bit_length()
        self._mask = size - 1
        self._offsets = np.random.default_rng(0).integers(size, size=self.shape[0])
        self._slots = np.zeros(size, np.int32)
        slots = (self._offsets[self.rows[1:]] + self.columns[1:]) & self._mask
        np.maximum.at(self._slots, slots, np.arange(1, len(self.rows), dtype=np.int32))

    def find(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """[B, M] and [B, N] stems give [B, M, N] entries."""
        slots = (self._offsets[first][:, :, None] + second[:, None, :]) & self._mask
        entries = self._slots.take(slots)
        return entries * (self.rows.take(entries) == first[:, :, None])

    def replaced(self, values: np.ndarray) -> "_Counts":
        kept = np.flatnonzero(values[1:] > _NEGLIGIBLE) + 1
        places = self.rows[kept], self.columns[kept]
        return _Counts(scipy.sparse.coo_array((values[kept], places), shape=self.shape))


def align(first: Corpus, second: Corpus) -> np.ndarray:
    """[links, 2] positions in the two corpora, whose sentences translate each other in order."""
    stems = _stems(first), _stems(second)
    shares = [(np.bincount(ids) / len(ids)).astype(np.float32) for ids in stems]
    longest = np.maximum(first.lengths, second.lengths)
    usable = np.flatnonzero((longest <= MAX_TOKENS) & (first.lengths * second.lengths > 0))
    counts = _Counts(_associations(first, second, stems, usable))
    links = [np.zeros((0, 2), np.int64)]
    passes = _BAG_PASSES + _HMM_PASSES
    with tqdm(total=passes * len(usable), desc="aligning", unit=" pairs", disable=None) as bar:
        for step in range(passes):
            expected = np.zeros(len(counts.values), np.float32)
            for here, there in _batches(first, second, usable):
                e, f = stems[0][here], stems[1][there]
                entries = counts.find(e, f)
                joint, ordered = counts.values.take(entries), step >= _BAG_PASSES
                forward = _posteriors(
                    joint.transpose(2, 0, 1) / counts.totals[0][e], shares[1][f.T], ordered
                ).transpose(1, 2, 0)
                backward = _posteriors(
                    joint.transpose(1, 0, 2) / counts.totals[1][f], shares[0][e.T], ordered
                ).transpose(1, 0, 2)
                if step < passes - 1:
                    agreed = np.sqrt(forward * backward)
                    worth = agreed > _NEGLIGIBLE
                    np.add.at(expected, entries[worth], agreed[worth])
                else:
                    row, i, j = np.nonzero(forward + backward > 2 * _LINK)
                    links.append(np.stack([here[row, i], there[row, j]], axis=1))
                bar.update(len(here))
            if step < passes - 1:
                counts = counts.replaced(expected)
    return np.concatenate(links)


def _stems(corpus: Corpus) -> np.ndarray:
    """[positions] numbered in a way that does not depend on the rest of the vocabulary."""
    used = np.flatnonzero(np.bincount(corpus.ids))
    stems = np.zeros(len(corpus.words), np.int32)
    letters = [corpus.words[i].lower()[:_STEM_LETTERS] for i in used]
    stems[used] = np.unique(letters, return_inverse=True)[1]
    return stems[corpus.ids]


def _associations(
    first: Corpus, second: Corpus, stems: tuple[np.ndarray, np.ndarray], usable: np.ndarray
) -> scipy.sparse.coo_array:
    """The counts to start from: sentences that two stems share, times their Dice coefficient."""
    present = []
    for corpus, ids in zip((first, second), stems, strict=True):
        words = (corpus.ids[1:] != BOUNDARY).astype(np.float32)
        matrix = scipy.sparse.csr_array((words, ids[1:], corpus.starts - 1))[usable]
        matrix.sum_duplicates()
        present.append(matrix.sign())
    shared = (present[0].T.tocsr() @ present[1]).tocoo()
    sizes = present[0].sum(0)[shared.row] + present[1].sum(0)[shared.col]
    shared.data *= 2 * shared.data / sizes
    shared.data[shared.data < _NEGLIGIBLE / 2] = 0
    shared.eliminate_zeros()
    return shared


def _batches(
    first: Corpus, second: Corpus, usable: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """[B, M] and [B, N] positions of sentences that have the same lengths."""
    shapes = (first.lengths * (MAX_TOKENS + 1) + second.lengths)[usable]
    order = np.argsort(shapes, kind="stable")
    distinct, starts = np.unique(shapes[order], return_index=True)
    for shape, group in zip(distinct, np.split(usable[order], starts[1:]), strict=False):
        m, n = divmod(int(shape), MAX_TOKENS + 1)
        for batch in np.array_split(group, -(-len(group) * m * n // _BATCH_CELLS)):
            yield (
                first.starts[batch, None] + np.arange(m),
                second.starts[batch, None] + np.arange(n),
            )


@functools.cache
def _jumps(states: int) -> np.ndarray:
    """[states + 1, states + 1]: from the start or a position, to a position or the end."""
    width = np.arange(states + 1)[None, :] - np.arange(states + 1)[:, None]
    weights = (1.0 + np.abs(width)) ** -2.0 * np.where(width < 0, 0.7, 1.0) + 0.003
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def _posteriors(translations: np.ndarray, shares: np.ndarray, ordered: bool) -> np.ndarray:
    """The chance that each word comes from each word of the other sentence.

    Args:
        translations: [words, B, states] the probability of a word given each state's word.
        shares: [words, B] its probability given nothing, which is how it stays unaligned.
        ordered: whether word order counts, as in the HMM, or not, as in IBM Model 1.
    """
    translations = np.ascontiguousarray(translations)
    emissions = translations + _UNALIGNED * shares[:, :, None]
    if not ordered:
        return translations / emissions.sum(-1, keepdims=True)
    jumps = _jumps(emissions.shape[-1])
    moves = np.ascontiguousarray(jumps[1:, :-1])
    chances = np.empty_like(emissions)  # of each state, given all the other words
    before, after = jumps[0, :-1], jumps[1:, -1]
    for t in range(len(emissions)):
        chances[t] = before
        seen = before * emissions[t]
        before = (seen / seen.sum(-1, keepdims=True)) @ moves
    for t in reversed(range(len(emissions))):
        chances[t] *= after
        seen = after * emissions[t]
        after = (seen / seen.sum(-1, keepdims=True)) @ moves.T
    return chances * translations / (chances * emissions).sum(-1, keepdims=True)
