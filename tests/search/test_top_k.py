import jax
import numpy as np
import pytest

from pivotcomp.search.top_k import top_k


@pytest.mark.parametrize("size", [7, 1024, 1001])
def test_it_finds_what_a_sort_finds(size):
    scores = np.random.default_rng(0).standard_normal((2, 3, size), np.float32)
    scores[0, 0, -5:] += 9  # all in the last block
    scores[0, 1, :-2] = -np.inf  # fewer than k are possible
    best, indices = jax.jit(top_k, static_argnums=1)(scores, 5)
    np.testing.assert_array_equal(best, -np.sort(-scores)[..., :5])
    possible = np.isfinite(best)
    np.testing.assert_array_equal(np.take_along_axis(scores, indices, -1)[possible], best[possible])
