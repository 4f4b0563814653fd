"""The inputs that tell a decoder how long its output should be."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

WITHHELD = 0
"""The length that asks for a free translation."""

_FREQUENCIES = 16
_SLOWEST_FREQUENCY = 1 / 400


def stretched(length: Array, stretch: Array) -> Array:
    """The length that training tells a row. A `stretch` of 0 makes it `WITHHELD`."""
    return jnp.round(length * stretch.astype(jnp.float32)).astype(length.dtype)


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


def countdown(remaining: Array, length: Array, source_length: Array) -> Array:
    """What an adapter is told, [..., 36], from arrays of characters that broadcast together.

    Bumps over what is left, over its share of the whole, and over how hard the source is squeezed.
    """

    def bumps(values: Array, low: float, high: float, count: int) -> Array:
        places = (jnp.clip(values, low, high) - low) / (high - low) * (count - 1)
        return jnp.exp(-jnp.square(places[..., None] - jnp.expand_dims(jnp.arange(count), axes)))

    remaining, length, source_length = jnp.broadcast_arrays(remaining, length, source_length)
    axes, length = range(remaining.ndim), jnp.maximum(length, 1)
    parts = (
        bumps(jnp.log1p(jnp.maximum(remaining, 0) / 3), 0, 4.5, 18),
        bumps(remaining / length, 0, 1, 8),
        bumps(jnp.log(length / jnp.maximum(source_length, 1)), -1.2, 0.4, 10),
    )
    return jnp.concatenate(parts, axis=-1)


class LengthAdapter(nn.Module):
    """A narrow layer that nudges a frozen decoder's state by the `countdown`. It starts silent."""

    rank: int

    @nn.compact
    def __call__(self, hidden: Array, normalised: Array, told: Array) -> Array:
        """What to add to `hidden`. It is scaled to it, since T5's states grow with each layer."""
        inner = nn.Dense(self.rank, name="state")(normalised)
        inner += nn.Dense(
            self.rank, use_bias=False, kernel_init=nn.initializers.normal(0.7), name="countdown"
        )(told)
        nudge = nn.Dense(
            hidden.shape[-1], use_bias=False, kernel_init=nn.initializers.zeros, name="nudge"
        )(nn.gelu(inner))
        size = jnp.abs(jax.lax.stop_gradient(hidden)).mean(-1, jnp.float32, keepdims=True)
        return (nudge * size * self.rank**-0.5).astype(hidden.dtype)
