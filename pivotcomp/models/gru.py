"""The layer-normalised GRU of Nematus (Sennrich et al. 2017), and the bidirectional encoder."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

LAYER_NORM_EPSILON = 1e-5


class Projection(nn.Module):
    """LN(x W + b), for one or more blocks of outputs that are normalised apart.

    The blocks share one matrix product. Square blocks start orthogonal, as in Nematus; the others
    start at a scale that follows their size, where Nematus has a fixed 0.01.
    """

    blocks: tuple[int, ...]
    use_bias: bool = True
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, inputs: Array) -> list[Array]:
        product = nn.Dense(
            sum(self.blocks),
            use_bias=self.use_bias,
            dtype=self.dtype,
            kernel_init=_orthogonal_where_square,
            name="dense",
        )(inputs)
        outputs, start = [], 0
        for index, size in enumerate(self.blocks):
            norm = nn.LayerNorm(LAYER_NORM_EPSILON, dtype=self.dtype, name=f"norm_{index}")
            outputs.append(norm(product[..., start : start + size]))
            start += size
        return outputs


def _orthogonal_where_square(key: Array, shape: tuple[int, int], dtype: DTypeLike) -> Array:
    rows, columns = shape
    if columns % rows:
        return nn.initializers.glorot_uniform()(key, shape, dtype)
    # One at a time: on a CPU, several batched QR factorisations can deadlock jaxlib's thread pool.
    keys = jax.random.split(key, columns // rows)
    return jnp.hstack([jax.random.orthogonal(block, rows, dtype=dtype) for block in keys])


class GRUCell(nn.Module):
    """One GRU transition. The reset gate acts after the recurrent product.

    `project` is apart from the transition so that a known input can be projected for all
    positions at once, outside the scan.
    """

    size: int
    bias_on_state: bool = False
    dtype: DTypeLike = jnp.float32

    def setup(self) -> None:
        blocks = (2 * self.size, self.size)
        self.input = Projection(blocks, not self.bias_on_state, self.dtype)
        self.state = Projection(blocks, self.bias_on_state, self.dtype)

    def project(self, inputs: Array) -> list[Array]:
        """[..., features] to the input's share of the gates and of the candidate."""
        return self.input(inputs)

    def __call__(self, projected: list[Array], state: Array) -> Array:
        input_gates, input_candidate = projected
        state_gates, state_candidate = self.state(state)
        reset, update = jnp.split(nn.sigmoid(input_gates + state_gates), 2, axis=-1)
        candidate = jnp.tanh(input_candidate + reset * state_candidate)
        return update * state + (1 - update) * candidate


class BidirectionalEncoder(nn.Module):
    """Embeddings [batch, source, e] to annotations [batch, source, 2 * size]."""

    size: int
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, embedded: Array, mask: Array) -> Array:
        def advance(cell: GRUCell, state: Array, inputs: tuple) -> tuple[Array, Array]:
            projected, present = inputs
            # Zero on padding, so that the backward pass starts afresh at the last real piece.
            state = jnp.where(present[:, None], cell(projected, state), 0)
            return state, state

        start = jnp.zeros((len(embedded), self.size), self.dtype)
        by_position = embedded.swapaxes(0, 1)
        halves = []
        for name, reverse in (("forward", False), ("backward", True)):
            cell = GRUCell(self.size, dtype=self.dtype, name=name)
            scan = nn.scan(
                advance, variable_broadcast="params", split_rngs={"params": False}, reverse=reverse
            )
            halves.append(scan(cell, start, (cell.project(by_position), mask.T))[1])
        return jnp.concatenate(halves, axis=-1).swapaxes(0, 1)
