"""The paper's translator: a conditional GRU with attention and a length input (section 2)."""

import dataclasses
import functools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

from pivotcomp.models.gru import BidirectionalEncoder, GRUCell, Projection
from pivotcomp.models.length import WITHHELD, LengthVector, RemainingLength, stretched

LENGTH_INPUTS = ("initial", "remaining", "none")
TYPICAL_LENGTHS = {"pieces": 20.0, "words": 16.0, "chars": 80.0}

_CPU_CACHE_FLOATS = 2_000_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class Architecture:
    """What a set of weights needs to be read.

    Attributes:
        length_input: `initial` is equation 7; `remaining` also gives the decoder the length that
            is left at every step; `none` is the paper's vanilla system.
        length_unit: `pieces`, `words` or `chars`.
        tied: whether one table embeds the source and the target, and scores the output.
    """

    vocabulary_size: int
    embedding_size: int
    hidden_size: int
    length_input: str
    length_unit: str
    tied: bool

    def __post_init__(self) -> None:
        if self.length_input not in LENGTH_INPUTS or self.length_unit not in TYPICAL_LENGTHS:
            raise ValueError(f"length_input {self.length_input}, in {self.length_unit}")


class Memory(NamedTuple):
    """What the decoder reads of a source. All of that source's hypotheses share it."""

    annotations: Array  # [batch, source, 2d]
    keys: Array  # [batch, source, 2d], as `_energies` takes them
    mask: Array  # [batch, source]
    length_given: Array  # [batch]


class State(NamedTuple):
    """What one hypothesis carries from step to step."""

    hidden: Array  # [batch, beam, d]
    remaining: Array  # [batch, beam]


def _exp_twice(inputs: Array) -> Array:
    """e^2x in float32, clipped far beyond where tanh saturates, so that it stays finite."""
    return jnp.exp(2 * jnp.clip(inputs.astype(jnp.float32), -30, 30))


@jax.custom_vjp
def _energies(keys: Array, queries: Array, vector: Array) -> Array:
    """tanh(k + q) v, less a constant that the softmax ignores, from e^2k and e^2q.

    This is the decoder's largest array, [batch, beam, source, 2d]. As tanh(k + q) is
    1 - 2 / (1 + e^2k e^2q), it takes a division for each element and no tanh.
    """

    def of_one_source(pair: tuple[Array, Array]) -> Array:
        keys, queries = pair
        return -2 * jnp.sum(vector[None, None] / (1 + keys[None] * queries[:, None]), axis=-1)

    def in_pieces(pairs: tuple[Array, Array]) -> Array:
        """A CPU is several times slower on a whole that does not fit in its cache."""
        rows = max(_CPU_CACHE_FLOATS // (keys[0].size * queries.shape[1]), 1)
        return jax.lax.map(of_one_source, pairs, batch_size=min(rows, len(keys)))

    return jax.lax.platform_dependent(
        (keys, queries), cpu=in_pieces, default=jax.vmap(of_one_source)
    )


def _energies_gradient(inputs: tuple[Array, Array, Array], upstream: Array) -> tuple[Array, ...]:
    """It computes the large array again, which is cheaper than storing it at every step.

    The sums over the source are products, since a CPU is many times slower at reducing that axis.
    """
    keys, queries, vector = inputs
    shares = 1 / (1 + keys[:, None] * queries[:, :, None])
    slopes, vector = shares * (1 - shares), 2 * vector[None, None]
    by_query = functools.partial(jnp.einsum, "nbs,nbsd->nbd", upstream)
    return (
        (upstream[..., None] * slopes).sum(axis=1) * vector / keys,
        by_query(slopes) * vector / queries,
        -2 * by_query(shares).sum(axis=(0, 1)),
    )


_energies.defvjp(lambda *inputs: (_energies(*inputs), inputs), _energies_gradient)


class Attention(nn.Module):
    """Additive attention, equations 3 to 5."""

    size: int
    dtype: DTypeLike = jnp.float32

    def setup(self) -> None:
        self.key = Projection((self.size,), dtype=self.dtype)
        self.query = Projection((self.size,), use_bias=False, dtype=self.dtype)
        self.energy = self.param("energy", nn.initializers.normal(self.size**-0.5), (self.size,))

    def keys(self, annotations: Array) -> Array:
        return _exp_twice(self.key(annotations)[0])

    def __call__(self, hidden: Array, memory: Memory) -> Array:
        """States [batch, beam, d] to contexts [batch, beam, 2d]."""
        (query,) = self.query(hidden)
        energies = _energies(memory.keys, _exp_twice(query), self.energy)
        weights = nn.softmax(jnp.where(memory.mask[:, None], energies, -1e9))
        return weights.astype(self.dtype) @ memory.annotations


class CGRU(nn.Module):
    """Encoder and decoder. Call it to train; `encode` and `step` serve the search.

    Beside `params` it reads the variable `constants/piece_lengths`, [2, vocabulary]: what each
    piece adds to the length when it comes first, and when it comes later.

    Attributes:
        first_row: where these rows start in the whole batch. Dropout is drawn by row number, so
            it does not depend on how a batch is split among devices.
    """

    architecture: Architecture
    dropout: float = 0.0
    dtype: DTypeLike = jnp.float32
    first_row: Array | int = 0

    @property
    def token_bytes(self) -> int:
        """About how much working memory a hypothesis takes for each position."""
        return 2 * self.architecture.hidden_size * jnp.dtype(self.dtype).itemsize

    def setup(self) -> None:
        shape, dtype = self.architecture, self.dtype
        e, d, v = shape.embedding_size, shape.hidden_size, shape.vocabulary_size
        self.target_embedding = nn.Embed(v, e, dtype=dtype)
        if not shape.tied:
            self.source_embedding = nn.Embed(v, e, dtype=dtype)
            self.output_embedding = nn.Embed(v, e, dtype=dtype)
        self.output_bias = self.param("output_bias", nn.initializers.zeros, (v,))
        self.piece_lengths = self.variable(
            "constants", "piece_lengths", jnp.ones, (2, v), jnp.int32
        )
        self.encoder = BidirectionalEncoder(d, dtype)
        self.length_vector = LengthVector(e, TYPICAL_LENGTHS[shape.length_unit], dtype)
        self.remaining_length = RemainingLength(e, dtype)
        self.initial = Projection((d,), dtype=dtype)
        self.first_cell = GRUCell(d, dtype=dtype)
        self.attention = Attention(2 * d, dtype)
        self.second_cell = GRUCell(d, bias_on_state=True, dtype=dtype)
        self.read_hidden = Projection((e,), dtype=dtype)
        self.read_previous = Projection((e,), dtype=dtype)
        self.read_context = Projection((e,), dtype=dtype)
        self.drop = nn.Dropout(self.dropout, deterministic=False)

    def __call__(self, source: Array, mask: Array, target: Array, stretch: Array) -> Array:
        """Logits [batch, target, vocabulary] for each target piece, given those before it.

        Each row is told its target's length times its `stretch`, or nothing if that is 0. Padding
        must count 0.
        """
        positions = jnp.arange(target.shape[1])[:, None]
        target = target.T  # [target, batch], as the scan wants it
        lengths = self.piece_lengths.value[jnp.minimum(positions, 1), target]
        length = stretched(lengths.sum(axis=0), stretch)
        remaining = length[None] - (jnp.cumsum(lengths, axis=0) - lengths)
        memory, state = self.encode(source, mask, length, 1, len(target))
        previous = self._embed_previous(
            jnp.roll(target, 1, axis=0), positions == 0, remaining, memory.length_given[None]
        )[:, :, None]

        def advance(model: CGRU, hidden: Array, projected: list[Array]) -> tuple[Array, tuple]:
            hidden, context = model._transition(projected, hidden, memory)
            return hidden, (hidden, context)

        scan = nn.scan(
            advance, variable_broadcast=("params", "constants"), split_rngs={"params": False}
        )
        _, (hidden, context) = scan(self, state.hidden, self.first_cell.project(previous))
        hidden, previous, context = (x[:, :, 0].swapaxes(0, 1) for x in (hidden, previous, context))
        return self._logits(hidden, previous, context)

    def encode(
        self, source: Array, mask: Array, length: Array, beam: int, steps: int
    ) -> tuple[Memory, State]:
        """Reads sources [batch, source] and starts `beam` hypotheses for each (equation 7)."""
        del steps  # The state does not grow.
        table = self.target_embedding if self.architecture.tied else self.source_embedding
        annotations = self.encoder(self._drop(table(source)), mask)
        count = jnp.maximum(mask.sum(axis=1, keepdims=True), 1)
        summary = (annotations.sum(axis=1, dtype=jnp.float32) / count).astype(self.dtype)
        if self.architecture.length_input != "none":
            summary = jnp.concatenate([summary, self.length_vector(length)], axis=-1)
        hidden = jnp.tanh(self.initial(summary)[0])
        memory = Memory(annotations, self.attention.keys(annotations), mask, length != WITHHELD)
        return memory, State(hidden[:, None].repeat(beam, 1), length[:, None].repeat(beam, 1))

    def step(
        self, memory: Memory, state: State, tokens: Array, position: Array
    ) -> tuple[Array, Memory, State]:
        """Logits [batch, beam, vocabulary] at `position`, after `tokens` [batch, beam]."""
        written = self.piece_lengths.value[jnp.clip(position - 1, 0, 1), tokens]
        remaining = state.remaining - jnp.where(position == 0, 0, written)
        previous = self._embed_previous(
            tokens, position == 0, remaining, memory.length_given[:, None]
        )
        hidden, context = self._transition(self.first_cell.project(previous), state.hidden, memory)
        return self._logits(hidden, previous, context), memory, State(hidden, remaining)

    def read_tree(
        self, source: Array, mask: Array, length: Array, tokens: Array, parents: Array
    ) -> Array:
        """Logits [batch, nodes, vocabulary] after each prefix of a tree. No length is counted."""
        batch, nodes = tokens.shape
        memory, state = self.encode(source, mask, jnp.full_like(length, WITHHELD), 1, nodes)
        places, rows = jnp.arange(nodes)[:, None], jnp.arange(batch)
        remaining = jnp.broadcast_to(state.remaining.T, (nodes, batch))
        previous = self._embed_previous(tokens.T, places == 0, remaining, memory.length_given[None])

        def advance(model: CGRU, states: Array, inputs: tuple) -> tuple[Array, Array]:
            place, above, projected = inputs
            hidden, context = model._transition(projected, states[above, rows], memory)
            return states.at[place[0]].set(hidden), context

        scan = nn.scan(
            advance, variable_broadcast=("params", "constants"), split_rngs={"params": False}
        )
        inputs = places, parents.T, self.first_cell.project(previous[:, :, None])
        states, contexts = scan(self, state.hidden[None].repeat(nodes, 0), inputs)
        hidden, context = (x[:, :, 0].swapaxes(0, 1) for x in (states, contexts))
        return self._logits(hidden, previous.swapaxes(0, 1), context)

    def _embed_previous(
        self, tokens: Array, first: Array, remaining: Array, length_given: Array
    ) -> Array:
        first = jnp.broadcast_to(first, tokens.shape)
        embedded = jnp.where(first[..., None], 0, self.target_embedding(tokens))
        embedded = self._drop(embedded, row_axis=1)  # Training has them as [target, batch].
        if self.architecture.length_input == "remaining":
            embedded += self.remaining_length(remaining, length_given)
        return embedded

    def _transition(
        self, projected: list[Array], hidden: Array, memory: Memory
    ) -> tuple[Array, Array]:
        """Equation 2: the next state, and the context that it read."""
        intermediate = self.first_cell(projected, hidden)
        context = self.attention(intermediate, memory)
        return self.second_cell(self.second_cell.project(context), intermediate), context

    def _logits(self, hidden: Array, previous: Array, context: Array) -> Array:
        readout = jnp.tanh(
            self.read_hidden(hidden)[0]
            + self.read_previous(previous)[0]
            + self.read_context(context)[0]
        )
        table = self.target_embedding if self.architecture.tied else self.output_embedding
        return table.attend(self._drop(readout)).astype(jnp.float32) + self.output_bias[None, None]

    def _drop(self, inputs: Array, row_axis: int = 0) -> Array:
        if not self.dropout:
            return inputs
        key = self.make_rng("dropout")

        def of_one_row(row: Array, values: Array) -> Array:
            return self.drop(values, rng=jax.random.fold_in(key, row))

        rows = self.first_row + jnp.arange(inputs.shape[row_axis])
        return jax.vmap(of_one_row, (0, row_axis), row_axis)(rows, inputs)
