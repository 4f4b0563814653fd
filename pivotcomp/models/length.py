"""The inputs that tell a decoder how long its output should be."""

import flax.linen as nn
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

WITHHELD = 0
"""The length that asks for a free translation."""

_FREQUENCIES = 16
_SLOWEST_FREQUENCY = 1 / 400


class LengthVector(nn.Module):
    """LV * T of equation 7: lengths [batch] to [batch, size].

    A withheld length gets a learnt vector of its own, since LV * 0 would mean "very short".
    """

    size: int
    typical_length: float
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, length: Array) -> Array:
        # Dividing by a typical length only rescales LV, so that every unit trains alike.
        vector = self.param("vector", nn.initializers.normal(1.0), (self.size,))
        withheld = self.param("withheld", nn.initializers.normal(1.0), (self.size,))
        scaled = vector[None] * (length[:, None] / self.typical_length)
        return jnp.where(length[:, None] == WITHHELD, withheld[None], scaled).astype(self.dtype)


class RemainingLength(nn.Module):
    """Sinusoids of the length still to write (Takase and Okazaki 2019): [...] to [..., size]."""

    size: int
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, remaining: Array, given: Array) -> Array:
        frequencies = _SLOWEST_FREQUENCY ** jnp.linspace(0, 1, _FREQUENCIES)
        # Training never overruns, so a hypothesis that has is simply told to end.
        angles = jnp.einsum("...,f->...f", jnp.maximum(remaining, 0), frequencies)
        features = jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1)
        dense = nn.Dense(
            self.size, dtype=self.dtype, kernel_init=nn.initializers.normal(0.02), name="dense"
        )
        return jnp.where(given[..., None], dense(features), 0)
