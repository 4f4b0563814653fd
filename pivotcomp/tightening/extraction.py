"""Phrase pairs that agree with an alignment (Koehn et al. 2003), and paraphrases through them."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from pivotcomp.tightening.corpus import BOUNDARY, Corpus
from pivotcomp.tightening.ngrams import ABSENT, Ngrams, count_ngrams
from pivotcomp.tightening.sparse_rows import Matrix, best_in_rows, divided, without_small
from pivotcomp.tightening.tokens import MAX_WORDS

_LOOSE_WORDS = 60  # Only this many of the commonest words may be unaligned at a phrase's edge.
_MIN_PROBABILITY = 0.002
_MAX_PARAPHRASES = 20
_ROWS_AT_ONCE = 20_000


class Translations(NamedTuple):
    """What the phrases were aligned with in one pivot language.

    Attributes:
        counts: [phrases, foreign phrases]
        totals: [phrases] each row's sum, and the foreign phrases that are too rare for a column.
        capitals: [phrases] how many of those begin with a capital.
    """

    counts: Matrix
    totals: np.ndarray
    capitals: np.ndarray


def extract(
    own: np.ndarray, at: np.ndarray, wanted: np.ndarray, foreign: Corpus, links: np.ndarray
) -> Translations:
    """Counts the phrase pairs in which no word is linked to one outside the pair.

    Args:
        own: [positions] the word ids of the side to paraphrase.
        at: [MAX_WORDS, positions] its n-grams, as in `Ngrams`.
        wanted: [ngrams] which of them may be phrases.
        foreign: the other side.
        links: [links, 2] positions in `own` and in `foreign`.
    """
    others: Ngrams = count_ngrams(foreign, MAX_WORDS, min_count=2)
    low, high = _reach(links[:, 0], links[:, 1], len(own))
    back_low, back_high = _reach(links[:, 1], links[:, 0], len(foreign.ids))
    may_end = (high >= 0) | ((own != BOUNDARY) & (own <= _LOOSE_WORDS))
    has_capital = np.array([word[:1].isupper() for word in foreign.words])
    shape = len(wanted), len(others.counts)
    counts = scipy.sparse.csr_array(shape, dtype=np.float32)
    totals, capitals = np.zeros((2, len(wanted)))
    for n in range(MAX_WORDS):
        starts = np.flatnonzero((at[n] != ABSENT) & wanted[at[n]] & may_end)
        starts = starts[may_end[starts + n]].astype(np.int32)
        first = np.min([low[starts + k] for k in range(n + 1)], axis=0)
        last = np.max([high[starts + k] for k in range(n + 1)], axis=0)
        narrow = (last >= 0) & (last - first < MAX_WORDS)
        starts, first, last = starts[narrow], first[narrow], last[narrow]
        closed = np.ones(len(starts), bool)
        for k in range(MAX_WORDS):
            place = np.minimum(first + k, last)
            closed &= (back_low[place] >= starts) & (back_high[place] <= starts + n)
        rows, first, last = at[n, starts[closed]], first[closed], last[closed]
        totals += np.bincount(rows, minlength=len(wanted))
        capitals += np.bincount(rows, has_capital[foreign.ids[first]], len(wanted))
        columns = others.at[last - first, first]
        places = rows[columns != ABSENT], columns[columns != ABSENT]
        counts += scipy.sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape)
    return Translations(counts, totals, capitals)


def _reach(places: np.ndarray, partners: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and last partner of each position. With none, the first is past the last."""
    low, high = np.full(size, np.iinfo(np.int32).max, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(low, places, partners.astype(np.int32))
    np.maximum.at(high, places, partners.astype(np.int32))
    return low, high


def pivot(counts: Matrix, totals: np.ndarray) -> scipy.sparse.coo_array:
    """p(e2 | e1), the sum over f of p(e2 | f) p(f | e1), for each phrase's likeliest paraphrases.

    Terms in which either factor is tiny are left out, which keeps the product sparse.
    """
    there = without_small(divided(counts, totals), _MIN_PROBABILITY)
    transposed = counts.T.tocsr()
    back = without_small(divided(transposed, transposed.sum(1)), _MIN_PROBABILITY)
    blocks = []
    for start in range(0, len(totals), _ROWS_AT_ONCE):
        block = (there[start : start + _ROWS_AT_ONCE] @ back).tocoo()
        block.data[block.row + start == block.col] = 0
        blocks.append(best_in_rows(without_small(block, _MIN_PROBABILITY), _MAX_PARAPHRASES))
    return scipy.sparse.vstack(blocks, format="coo")
