"""One encoder-decoder Transformer for published weights: T5, Flan-T5 and Marian (OPUS-MT)."""

import dataclasses
import functools
from collections.abc import Callable
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

from pivotcomp.models import positions
from pivotcomp.models.attention import BLOCK, MASKED, Attention, KeysAndValues
from pivotcomp.models.length import WITHHELD, LengthAdapter, countdown
from pivotcomp.models.linear import Linear

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": nn.relu,
    "swish": nn.silu,
    "silu": nn.silu,
    "gelu": functools.partial(nn.gelu, approximate=False),
    "gelu_new": functools.partial(nn.gelu, approximate=True),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class TransformerConfig:
    """Sizes, and what sets the families apart.

    Attributes:
        t5: RMS norm before each sublayer and after each stack, no biases, unscaled attention and
            relative positions. Otherwise Marian's way: layer norm after each residual, biases,
            scaled attention and sinusoids.
        start: the token that the decoder reads first.
        int8: whether the layers and the output multiply in 8-bit integers.
    """

    t5: bool
    source_vocabulary: int
    target_vocabulary: int
    width: int
    heads: int
    head_size: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int
    activation: str
    epsilon: float
    start: int
    gated: bool = False
    embedding_scale: float = 1.0
    output_scale: float = 1.0
    buckets: int = 32
    farthest: int = 128
    int8: bool = False

    def attention(self) -> Attention:
        marian = not self.t5
        return Attention(
            self.heads, self.head_size, self.width, use_bias=marian, scaled=marian, int8=self.int8
        )

    def norm(self) -> nn.Module:
        return nn.RMSNorm(self.epsilon) if self.t5 else nn.LayerNorm(self.epsilon)


class Memory(NamedTuple):
    """What a row's hypotheses share. The tuples have an item for each decoder layer."""

    source: tuple[KeysAndValues, ...]
    source_bias: Array  # [rows, 1, 1, source]
    cache: tuple[KeysAndValues, ...]
    length: Array  # [rows], as asked for
    source_length: Array  # [rows]


class State(NamedTuple):
    """What one hypothesis carries from step to step."""

    ancestors: Array  # [rows, beam, steps]: the slot that it descends from at each position
    remaining: Array  # [rows, beam]


def _ancestry(parents: Array) -> Array:
    """[rows, node, other]: whether the other is the node or above it. Each turn doubles."""
    nodes = parents.shape[1]
    visible = jnp.broadcast_to(jnp.eye(nodes, dtype=bool), (*parents.shape, nodes))
    for _ in range(nodes.bit_length()):
        visible |= jnp.take_along_axis(visible, parents[..., None], axis=1)
        parents = jnp.take_along_axis(parents, parents, axis=1)
    return visible


class FeedForward(nn.Module):
    config: TransformerConfig

    @nn.compact
    def __call__(self, inputs: Array) -> Array:
        config = self.config
        linear = functools.partial(Linear, use_bias=not config.t5, int8=config.int8)
        hidden = ACTIVATIONS[config.activation](linear(config.feed_forward, name="inner")(inputs))
        if config.gated:
            hidden *= linear(config.feed_forward, name="gate")(inputs)
        return linear(config.width, name="outer")(hidden)


class Layer(nn.Module):
    """A layer of either stack. The encoder's never uses its source attention."""

    config: TransformerConfig

    def setup(self) -> None:
        config = self.config
        self.self_attention, self.self_norm = config.attention(), config.norm()
        self.source_attention, self.source_norm = config.attention(), config.norm()
        self.feed_forward, self.feed_forward_norm = FeedForward(config), config.norm()

    def encode(self, hidden: Array, bias: Array) -> tuple[Array, None]:
        return self._feed_forward(self._attend(hidden, bias)), None

    def read_source(self, encoded: Array) -> KeysAndValues:
        return self.source_attention.project(encoded)

    def decode(
        self, hidden: Array, memory: Memory, index: int, bias: Array, position: Array
    ) -> tuple[Array, KeysAndValues]:
        inputs = self._before(self.self_norm, hidden)
        attended, cache = self.self_attention.extend(inputs, memory.cache[index], bias, position)
        hidden = self._after(self.self_norm, hidden + attended)
        return self._consult(hidden, memory.source[index], memory.source_bias), cache

    def decode_all(self, hidden: Array, encoded: Array, source_bias: Array, bias: Array) -> Array:
        return self._consult(self._attend(hidden, bias), self.read_source(encoded), source_bias)

    def _attend(self, hidden: Array, bias: Array) -> Array:
        inputs = self._before(self.self_norm, hidden)
        attended = self.self_attention(inputs, self.self_attention.project(inputs), bias)
        return self._after(self.self_norm, hidden + attended)

    def _consult(self, hidden: Array, source: KeysAndValues, bias: Array) -> Array:
        attended = self.source_attention(self._before(self.source_norm, hidden), source, bias)
        return self._feed_forward(self._after(self.source_norm, hidden + attended))

    def _feed_forward(self, hidden: Array) -> Array:
        added = self.feed_forward(self._before(self.feed_forward_norm, hidden))
        return self._after(self.feed_forward_norm, hidden + added)

    def _before(self, norm: nn.Module, hidden: Array) -> Array:
        return norm(hidden) if self.config.t5 else hidden

    def _after(self, norm: nn.Module, hidden: Array) -> Array:
        return hidden if self.config.t5 else norm(hidden)


class Transformer(nn.Module):
    """What the search needs of a model. It computes in `dtype`, which its weights must have.

    The encoder's layers are scanned, to keep compilation short. The decoder's are not: on a CPU
    a scan copies each layer's weights out of the stack, at every step.

    Attributes:
        length_rank: the width of the length input's adapters, or 0 for none. With them, it also
            reads `constants`: `piece_lengths`, [2, target vocabulary], as the cGRU does;
            `source_lengths`, [source vocabulary]; and `prompt_length`, all in characters.
    """

    config: TransformerConfig
    dtype: DTypeLike = jnp.float32
    length_rank: int = 0

    @property
    def token_bytes(self) -> int:
        """The size of a hypothesis's cache at each position."""
        inner = self.config.heads * self.config.head_size
        return 2 * self.config.decoder_layers * inner * jnp.dtype(self.dtype).itemsize

    def setup(self) -> None:
        config = self.config
        self.source_embedding = nn.Embed(config.source_vocabulary, config.width)
        self.target_embedding = nn.Embed(config.target_vocabulary, config.width)
        self.encoder = nn.scan(
            Layer,
            variable_axes={"params": 0},
            split_rngs={"params": True},
            in_axes=nn.broadcast,
            length=config.encoder_layers,
            methods=["encode"],
        )(config)
        self.decoder = [Layer(config) for _ in range(config.decoder_layers)]
        self.output = Linear(config.target_vocabulary, not config.t5, config.int8)
        if config.t5:
            self.encoder_norm, self.decoder_norm = config.norm(), config.norm()
            self.encoder_positions = nn.Embed(config.buckets, config.heads)
            self.decoder_positions = nn.Embed(config.buckets, config.heads)
        if self.length_rank:
            self.length = [LengthAdapter(self.length_rank) for _ in range(len(self.decoder) + 1)]

    def __call__(self, source: Array) -> Array:
        """The first logits. It reads every weight, so `init` can call it."""
        memory, state = self.encode(source, source >= 0, source[:, 0], 1, BLOCK)
        return self.step(memory, state, source[:, :1], jnp.int32(0))[0]

    def adapters(self) -> None:
        """Reads the length input's weights and no others, for `init`."""
        hidden, one = jnp.zeros((1, self.config.width)), jnp.ones(1)
        for adapter in self.length:
            adapter(hidden, hidden, countdown(one, one, one))

    def encode(
        self, source: Array, mask: Array, length: Array, beam: int, steps: int
    ) -> tuple[Memory, State]:
        """Reads sources [rows, source], and starts `beam` hypotheses for each."""
        config, rows = self.config, len(source)
        hidden, source_bias = self._read(source, mask)
        blocks = -(-steps // BLOCK)
        empty = jnp.zeros((rows, blocks, config.heads, BLOCK * beam, config.head_size), self.dtype)
        memory = Memory(
            source=tuple(layer.read_source(hidden) for layer in self.decoder),
            source_bias=source_bias,
            cache=tuple(KeysAndValues(empty.swapaxes(3, 4), empty) for _ in self.decoder),
            length=length,
            source_length=self._source_length(source, mask),
        )
        ancestors = jnp.full((rows, beam, blocks * BLOCK), -1, jnp.int32)
        return memory, State(ancestors, length[:, None].repeat(beam, 1))

    def step(
        self, memory: Memory, state: State, tokens: Array, position: Array
    ) -> tuple[Array, Memory, State]:
        """Logits [rows, beam, vocabulary] at `position`, after `tokens` [rows, beam]."""
        hidden, memory, state = self._advance(memory, state, tokens, position)
        return self.output(hidden).astype(jnp.float32), memory, state

    def _advance(
        self, memory: Memory, state: State, tokens: Array, position: Array
    ) -> tuple[Array, Memory, State]:
        """A step, up to the input of the output layer."""
        config, (_, beam, steps) = self.config, state.ancestors.shape
        ancestors = state.ancestors.at[:, :, position].set(jnp.arange(beam, dtype=jnp.int32)[None])
        remaining = state.remaining - self._written(tokens, position)
        nudged = self._length_input(remaining, memory.length, memory.source_length)
        hidden = self.target_embedding(jnp.where(position == 0, config.start, tokens))
        hidden *= config.embedding_scale
        if not config.t5:
            signal = positions.sinusoids(steps, config.width)[position]
            hidden += signal.astype(self.dtype)[None, None]
        bias, caches = self._self_bias(ancestors, position), []
        for index, layer in enumerate(self.decoder):
            hidden, cache = layer.decode(nudged(hidden, index), memory, index, bias, position)
            caches.append(cache)
        hidden = self._finish(nudged(hidden, len(caches)))
        return hidden, memory._replace(cache=tuple(caches)), State(ancestors, remaining)

    def read_tree(
        self, source: Array, mask: Array, length: Array, tokens: Array, parents: Array
    ) -> Array:
        """Logits [rows, nodes, vocabulary] after each prefix of a tree, all at once."""
        config, nodes = self.config, tokens.shape[1]
        encoded, source_bias = self._read(source, mask)
        visible = _ancestry(parents)
        depths = visible.sum(axis=-1) - 1
        hidden = self.target_embedding(tokens.at[:, 0].set(config.start)) * config.embedding_scale
        bias = jnp.where(visible, 0, MASKED).astype(jnp.float32)[:, None]
        if config.t5:
            table = jnp.asarray(positions.distance_buckets(nodes, config.buckets, config.farthest))
            buckets = table[jnp.maximum(depths[:, :, None] - depths[:, None], 0)]
            bias += self.decoder_positions(buckets).transpose(0, 3, 1, 2)
        else:
            hidden += positions.sinusoids(nodes, config.width)[depths].astype(self.dtype)
        remaining = length[:, None] - (visible * self._written(tokens, depths)[:, None]).sum(-1)
        nudged = self._length_input(remaining, length, self._source_length(source, mask))
        for index, layer in enumerate(self.decoder):
            hidden = layer.decode_all(nudged(hidden, index), encoded, source_bias, bias)
        return self.output(self._finish(nudged(hidden, len(self.decoder)))).astype(jnp.float32)

    def _source_length(self, source: Array, mask: Array) -> Array:
        if not self.length_rank:
            return jnp.zeros(len(source), jnp.int32)
        lengths = self.get_variable("constants", "source_lengths")[source] * mask
        return lengths.sum(axis=1) - self.get_variable("constants", "prompt_length")

    def _written(self, tokens: Array, counts: Array) -> Array:
        """What each token adds to the length, if it is the last of so many."""
        if not self.length_rank:
            return jnp.zeros_like(tokens)
        lengths: Array = self.get_variable("constants", "piece_lengths")
        return jnp.where(counts == 0, 0, lengths[jnp.clip(counts - 1, 0, 1), tokens])

    def _length_input(
        self, remaining: Array, length: Array, source_length: Array
    ) -> Callable[[Array, int], Array]:
        """Applies the adapter before a layer, or after the last. A withheld length adds nothing."""
        if not self.length_rank:
            return lambda hidden, _: hidden
        told = countdown(remaining, length[:, None], source_length[:, None])
        given = (length != WITHHELD)[:, None, None]

        def nudged(hidden: Array, index: int) -> Array:
            normalised = hidden  # Marian's layers end with a norm.
            if self.config.t5:
                norms = [*(layer.source_norm for layer in self.decoder), self.decoder_norm]
                normalised = norms[index](hidden)
            return jnp.where(given, hidden + self.length[index](hidden, normalised, told), hidden)

        return nudged

    def _read(self, source: Array, mask: Array) -> tuple[Array, Array]:
        """The encoder's output, and the bias that hides its padding."""
        config, width = self.config, source.shape[1]
        hidden = self.source_embedding(source) * config.embedding_scale
        bias = source_bias = jnp.where(mask, 0, MASKED).astype(jnp.float32)[:, None, None]
        if config.t5:
            buckets = positions.two_sided_buckets(width, config.buckets, config.farthest)
            bias += self.encoder_positions(jnp.asarray(buckets)).transpose(2, 0, 1)[None]
        else:
            hidden += positions.sinusoids(width, config.width).astype(self.dtype)[None]
        hidden, _ = self.encoder.encode(hidden, bias)
        return self.encoder_norm(hidden) if config.t5 else hidden, source_bias

    def _finish(self, hidden: Array) -> Array:
        if self.config.t5:
            hidden = self.decoder_norm(hidden)
        return hidden * self.config.output_scale

    def _self_bias(self, ancestors: Array, position: Array) -> Array:
        """[blocks, rows, heads or 1, beam, BLOCK * beam], as `Attention.extend` takes it."""
        config, (rows, beam, steps) = self.config, ancestors.shape
        is_ancestor = ancestors[..., None] == jnp.arange(beam)[None, None, None]
        bias = jnp.where(is_ancestor, 0, MASKED).astype(jnp.float32)[:, None]
        if config.t5:
            table = jnp.asarray(positions.distance_buckets(steps, config.buckets, config.farthest))
            buckets = table[jnp.maximum(position - jnp.arange(steps), 0)]
            bias += self.decoder_positions(buckets).T[None, :, None, :, None]
        return jnp.moveaxis(bias.reshape(rows, -1, beam, steps // BLOCK, BLOCK * beam), 3, 0)
