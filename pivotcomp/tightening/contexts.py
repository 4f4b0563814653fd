"""How alike two phrases' neighbours are: the paper's monolingual score."""

import numpy as np
from tqdm import tqdm

from pivotcomp.tightening.corpus import Corpus
from pivotcomp.tightening.ngrams import ABSENT, Ngrams
from pivotcomp.tightening.sparse_rows import Matrix, divided, dot_products

BITS = 1024

_FRAME_WORDS = 120


def count_contexts(corpus: Corpus, ngrams: Ngrams, phrases: np.ndarray) -> tuple[Matrix, Matrix]:
    """Two [phrases, words] counts: of the token before each phrase, and of the token after."""
    row_of = np.full(len(ngrams.counts) + 1, ABSENT, np.int32)  # ABSENT reads the last one.
    row_of[phrases] = np.arange(len(phrases))
    shape = len(phrases), len(corpus.words)
    sides = [Matrix(shape, dtype=np.float32), Matrix(shape, dtype=np.float32)]
    for size, at in enumerate(ngrams.at, 1):
        rows = row_of[at]
        places = np.flatnonzero(rows != ABSENT)
        ones = np.ones(len(places), np.float32)
        for side, offset in enumerate((-1, size)):
            sides[side] += Matrix((ones, (rows[places], corpus.ids[places + offset])), shape)
    return sides[0], sides[1]


def hashed_cosines(vectors: Matrix, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[pairs] cosines of rows, by locality-sensitive hashing (Van Durme and Lall 2010).

    Each bit of a row's signature says on which side of a random plane it lies, and two rows
    differ in a bit with probability angle / pi. So the angle's standard error is at most
    pi / (2 sqrt(BITS)), or 0.049, and that of the cosine is no greater.
    """
    rng = np.random.default_rng(0)
    differing = np.zeros(len(first))
    for _ in tqdm(range(BITS // 64), desc="hashing contexts", disable=None):
        planes = rng.standard_normal((vectors.shape[1], 64), np.float32)
        signatures = np.packbits(vectors @ planes > 0, axis=1).view(np.uint64)[:, 0]
        differing += np.bitwise_count(signatures[first] ^ signatures[second])
    return np.cos(np.pi * differing / BITS)


def frame_overlap(contexts: Matrix, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[pairs] the Bhattacharyya coefficient of two phrases' neighbours, on one side.

    Only the commonest words are told apart. They are the articles, prepositions and auxiliaries,
    so a change of word class, number or gender shows here more than it does in the cosine.
    """
    columns = np.minimum(contexts.indices, _FRAME_WORDS)
    shape = contexts.shape[0], _FRAME_WORDS + 1
    frames = Matrix((contexts.data, columns, contexts.indptr), shape, copy=True)
    frames.sum_duplicates()
    return dot_products(divided(frames, frames.sum(1)).sqrt(), first, second)
