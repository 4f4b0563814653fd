"""Multi-head attention for the Transformer, and its cache of keys and values."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from pivotcomp.models.linear import Linear

MASKED = -1e9
BLOCK = 16
"""Positions in a block of the cache. A step reads only the blocks that are in use."""


class KeysAndValues(NamedTuple):
    """Each laid out as the right operand of its product. A cache has blocks as its second axis."""

    keys: Array  # [rows, heads, head size, positions]
    values: Array  # [rows, heads, positions, head size]


class Attention(nn.Module):
    """Attention from inputs [rows, queries, width]. A `bias` is added to the energies."""

    heads: int
    head_size: int
    width: int
    use_bias: bool
    scaled: bool
    int8: bool

    def setup(self) -> None:
        inner = self.heads * self.head_size
        self.query = Linear(inner, self.use_bias, self.int8)
        self.key = Linear(inner, self.use_bias, self.int8)
        self.value = Linear(inner, self.use_bias, self.int8)
        self.output = Linear(self.width, self.use_bias, self.int8)

    def project(self, inputs: Array) -> KeysAndValues:
        keys, values = self._split(self.key(inputs)), self._split(self.value(inputs))
        return KeysAndValues(keys.swapaxes(2, 3), values)

    def __call__(self, inputs: Array, memory: KeysAndValues, bias: Array) -> Array:
        weights = nn.softmax(_energies(self._queries(inputs), memory.keys) + bias)
        return self._merge(weights.astype(inputs.dtype) @ memory.values)

    def extend(
        self, inputs: Array, cache: KeysAndValues, bias: Array, position: Array
    ) -> tuple[Array, KeysAndValues]:
        """Self-attention for one position of a beam: `inputs` is [rows, beam, width].

        A block of the cache has BLOCK * beam positions, and holds what each slot of the
        beam wrote at each position. It is never reordered, which would copy all of it at every
        step. Instead `bias`, [blocks, rows, heads, beam, BLOCK * beam], hides from each hypothesis
        all but its ancestors.
        """
        block, offset = jnp.divmod(position, BLOCK)
        place, (keys, values) = offset * inputs.shape[1], self.project(inputs)
        cache = KeysAndValues(
            jax.lax.dynamic_update_slice(cache.keys, keys[:, None], (0, block, 0, 0, place)),
            jax.lax.dynamic_update_slice(cache.values, values[:, None], (0, block, 0, place, 0)),
        )
        context = _attend_in_blocks(self._queries(inputs), cache, bias, block + 1)
        return self._merge(context.astype(inputs.dtype)), cache

    def _queries(self, inputs: Array) -> Array:
        queries = self._split(self.query(inputs))
        return queries * self.head_size**-0.5 if self.scaled else queries

    def _split(self, inputs: Array) -> Array:
        return inputs.reshape(*inputs.shape[:2], self.heads, self.head_size).swapaxes(1, 2)

    def _merge(self, context: Array) -> Array:
        context = context.swapaxes(1, 2)
        return self.output(context.reshape(*context.shape[:2], -1))


def _energies(queries: Array, keys: Array) -> Array:
    return jnp.einsum("rhqd,rhdk->rhqk", queries, keys, preferred_element_type=jnp.float32)


def _attend_in_blocks(queries: Array, cache: KeysAndValues, bias: Array, blocks: Array) -> Array:
    """Softmax attention over the first `blocks` blocks, with a running maximum and sum."""

    def add_block(index: Array, running: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        old_peak, total, context = running
        energies = _energies(queries, cache.keys[:, index]) + bias[index]
        peak = jnp.maximum(old_peak, energies.max(axis=-1, keepdims=True))
        weights, decay = jnp.exp(energies - peak), jnp.exp(old_peak - peak)
        added = weights.astype(queries.dtype) @ cache.values[:, index]
        return peak, decay * total + weights.sum(axis=-1, keepdims=True), decay * context + added

    zeros = jnp.zeros((*queries.shape[:-1], 1), jnp.float32)
    start = (zeros + MASKED, zeros, jnp.zeros(queries.shape, jnp.float32))
    _, total, context = jax.lax.fori_loop(0, blocks, add_block, start)
    return context / total
