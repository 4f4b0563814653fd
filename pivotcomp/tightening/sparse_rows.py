"""Operations on the rows of sparse matrices."""

from typing import TypeAlias

import numpy as np
import scipy.sparse

Matrix: TypeAlias = scipy.sparse.csr_array

_CELLS_AT_ONCE = 1 << 22


def divided(matrix: Matrix, totals: np.ndarray) -> Matrix:
    """Each row over its total."""
    data = matrix.data / np.repeat(totals, np.diff(matrix.indptr)).astype(np.float32)
    return Matrix((data, matrix.indices, matrix.indptr), matrix.shape)


def without_small(matrix: scipy.sparse.sparray, least: float) -> Matrix:
    """The entries that are at least `least`."""
    result = Matrix(matrix, copy=True)
    result.data[result.data < least] = 0
    result.eliminate_zeros()
    return result


def best_in_rows(matrix: Matrix, most: int) -> scipy.sparse.coo_array:
    """The `most` largest entries of each row."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((-matrix.data, rows))
    kept = order[np.arange(len(rows)) - matrix.indptr[rows] < most]
    places = rows[kept], matrix.indices[kept]
    return scipy.sparse.coo_array((matrix.data[kept], places), matrix.shape)


def dot_products(matrix: Matrix, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[pairs] of the rows `first` with the rows `second`."""
    matrix.sum_duplicates()
    sizes = np.diff(matrix.indptr)
    blocks = np.cumsum(sizes[first] + sizes[second], dtype=np.int64) // _CELLS_AT_ONCE
    parts = np.split(np.arange(len(first)), np.flatnonzero(np.diff(blocks)) + 1)
    return np.concatenate([(matrix[first[p]] * matrix[second[p]]).sum(1) for p in parts])
