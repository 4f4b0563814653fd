"""The Transformer's products with its weights, in floating point or in 8-bit integers."""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

_LARGEST = 127


class Linear(nn.Module):
    """x W^T + b, with W stored as published checkpoints store it, [outputs, inputs].

    In `int8` it holds what `quantise` gives, and rounds each row of its inputs in the same way.
    """

    features: int
    use_bias: bool = False
    int8: bool = False

    @nn.compact
    def __call__(self, inputs: Array) -> Array:
        size = inputs.shape[-1]
        rows, shape = inputs.reshape(-1, size), (self.features, size)
        product = functools.partial(jax.lax.platform_dependent, cpu=_weights_first, default=_plain)
        if self.int8:
            weight = self.param("weight", nn.initializers.zeros, shape, jnp.int8)
            steps = self.param("steps", nn.initializers.ones, (self.features,))
            own = jnp.maximum(jnp.abs(rows).max(axis=1, keepdims=True), 1e-30) / _LARGEST
            whole = product(weight, jnp.round(rows / own).astype(jnp.int8))
            # Fused with the scaling, the product's transpose is three times as slow on a CPU.
            outputs = jax.lax.optimization_barrier(whole) * own * steps[None]
        else:
            outputs = product(self.param("weight", nn.initializers.normal(size**-0.5), shape), rows)
        if self.use_bias:
            outputs += self.param("bias", nn.initializers.zeros, (self.features,))[None]
        return outputs.reshape(*inputs.shape[:-1], self.features)


def quantise(weight: np.ndarray) -> dict[str, np.ndarray]:
    """Weights [..., outputs, inputs] as whole numbers, and each output's step between them."""
    steps = np.maximum(np.abs(weight).max(axis=-1), 1e-30) / _LARGEST
    return {"weight": np.rint(weight / steps[..., None]).astype(np.int8), "steps": steps}


def _dot(left: Array, right: Array) -> Array:
    return jnp.dot(
        left, right, preferred_element_type=jnp.int32 if left.dtype == jnp.int8 else None
    )


def _plain(weight: Array, rows: Array) -> Array:
    return _dot(rows, weight.T)


def _weights_first(weight: Array, rows: Array) -> Array:
    """XLA's CPU product repacks its right operand on every call, so that should be the small one.

    This is about twice as fast for a few rows. The barriers keep XLA from undoing the transposes.
    The first is on a flat array, to fix the layout too: in any other, int8 is ten times as slow.
    """
    if len(rows) > len(weight) // 4 and rows.dtype != jnp.int8:
        return _plain(weight, rows)
    columns = jax.lax.optimization_barrier(rows.T.ravel()).reshape(-1, len(rows))
    return jax.lax.optimization_barrier(_dot(weight, columns)).T
