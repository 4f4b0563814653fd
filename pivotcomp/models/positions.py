"""How the Transformers know order: Marian's sinusoids, and T5's buckets of relative distance."""

import jax.numpy as jnp
import numpy as np
from jax import Array


def sinusoids(count: int, width: int) -> Array:
    """[count, width]: all the sines, and then all the cosines."""
    angles = np.outer(np.arange(count), 10_000.0 ** (-np.arange(0, width, 2) / width))
    return jnp.asarray(np.concatenate([np.sin(angles), np.cos(angles)], axis=1), jnp.float32)


def distance_buckets(count: int, buckets: int, farthest: int) -> np.ndarray:
    """The bucket of each distance below `count`: exact when near, logarithmic up to `farthest`."""
    distances, exact = np.arange(count), buckets // 2
    share = np.log(np.maximum(distances, exact) / exact) / np.log(farthest / exact)
    # The margin keeps a distance that lies exactly on a boundary from rounding down.
    far = exact + (share * (buckets - exact) + 1e-9).astype(int)
    return np.where(distances < exact, distances, np.minimum(far, buckets - 1))


def two_sided_buckets(count: int, buckets: int, farthest: int) -> np.ndarray:
    """[query, key]: half of the buckets look back, and half ahead."""
    offsets = np.arange(count)[None] - np.arange(count)[:, None]
    half = buckets // 2
    return distance_buckets(count, half, farthest)[np.abs(offsets)] + half * (offsets > 0)
