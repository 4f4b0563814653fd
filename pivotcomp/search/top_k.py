"""The best few of a long row, without sorting the row."""

import jax
import jax.numpy as jnp
from jax import Array

_BLOCK = 32


def top_k(scores: Array, k: int) -> tuple[Array, Array]:
    """Like `lax.top_k`, up to ties, along the last axis. It is exact, and several times as fast.

    The k best scores lie in the k blocks with the highest maxima, and maxima are cheap.
    """
    *rest, size = scores.shape
    if size < 4 * k * _BLOCK:
        return jax.lax.top_k(scores, k)
    padding = [(0, 0)] * len(rest) + [(0, -size % _BLOCK)]
    blocks = jnp.pad(scores, padding, constant_values=-jnp.inf).reshape(*rest, -1, _BLOCK)
    _, chosen = jax.lax.top_k(blocks.max(axis=-1), k)
    shortlist = jnp.take_along_axis(blocks, chosen[..., None], axis=-2)
    best, places = jax.lax.top_k(shortlist.reshape(*rest, k * _BLOCK), k)
    indices = jnp.take_along_axis(chosen, places // _BLOCK, axis=-1) * _BLOCK + places % _BLOCK
    return best, jnp.minimum(indices, size - 1)  # Only a score of -inf can come from the padding.
