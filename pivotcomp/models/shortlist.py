"""A Transformer that scores only a language's common pieces, and those of its source.

Its tokens are columns: first the shortlist's, then one for each place in the source.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from pivotcomp.models.linear import Linear
from pivotcomp.models.transformer import Memory, State, Transformer


class Columns(NamedTuple):
    """A row's memory, with what its source adds to the shortlist."""

    memory: Memory
    pieces: Array  # [rows, columns]
    weights: Array  # [rows, width, source]
    is_new: Array  # [rows, source]: neither padding, nor a piece that has an earlier column


class ShortlistedTransformer(Transformer):
    """For a T5, whose two sides share a vocabulary and whose output has no bias.

    It also reads `constants/shortlist`, [size], and those rows of the output layer, `listed`.
    """

    size: int = 0

    def setup(self) -> None:
        super().setup()
        self.listed = Linear(self.size, int8=self.config.int8)

    def encode(
        self, source: Array, mask: Array, length: Array, beam: int, steps: int
    ) -> tuple[Any, State]:
        memory, state = super().encode(source, mask, length, beam, steps)
        shortlist: Array = self.get_variable("constants", "shortlist")
        output: dict[str, Array] = self.get_variable("params", "output")
        weights = output["weight"][source].astype(self.dtype)
        if self.config.int8:
            weights *= output["steps"][source][..., None]
        is_listed = jnp.zeros(self.config.target_vocabulary, bool).at[shortlist].set(True)
        repeats = jnp.tril(source[:, :, None] == source[:, None], -1).any(axis=-1)
        pieces = jnp.concatenate([shortlist[None].repeat(len(source), 0), source], axis=1)
        is_new = mask & ~is_listed[source] & ~repeats
        return Columns(memory, pieces, weights.swapaxes(1, 2), is_new), state

    def step(
        self, memory: Any, state: State, tokens: Array, position: Array
    ) -> tuple[Array, Any, State]:
        pieces = jnp.take_along_axis(memory.pieces, tokens, axis=1)
        hidden, inner, state = self._advance(memory.memory, state, pieces, position)
        own = jnp.where(memory.is_new[:, None], hidden @ memory.weights, -jnp.inf)
        logits = jnp.concatenate([self.listed(hidden), own], axis=-1).astype(jnp.float32)
        return logits, memory._replace(memory=inner), state
