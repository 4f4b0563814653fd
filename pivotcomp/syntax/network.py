"""A small BiLSTM that scores arcs (Dozat and Manning 2017), and knows what a word expects."""

import dataclasses
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from pivotcomp.syntax.trees import RELATIONS, TAGS

_COMMON = 256
_NEIGHBOUR_SIZE = 64
_FARTHEST = 12
_BARRED = -1e9


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sizes:
    """What a set of weights needs to be read."""

    words: int
    slots: int
    affixes: int = 5000
    embedding: int = 64
    hidden: int = 128
    layers: int = 2


class Encoded(NamedTuple):
    """Each array starts with [batch, words]."""

    embedded: Array
    tags: Array  # logits
    arcs: Array  # logits over heads; a word that heads itself is the root
    as_dependant: Array
    as_head: Array
    sides: Array  # what the first layer has read up to the word, and then back to it


class BiLSTM(nn.Module):
    """[words, batch, features] to [words, batch, 2 * size]."""

    size: int

    @nn.compact
    def __call__(self, inputs: Array, mask: Array) -> Array:
        return jnp.concatenate(
            [self._read(inputs, mask, "forward"), self._read(inputs, mask, "backward")], axis=-1
        )

    def _read(self, inputs: Array, mask: Array, way: str) -> Array:
        recurrent = self.param(way, nn.initializers.lecun_normal(), (self.size, 4 * self.size))

        def advance(state: tuple[Array, Array], step: tuple[Array, Array]) -> tuple[tuple, Array]:
            (hidden, cell), (projected, present) = state, step
            write, keep, show, new = jnp.split(projected + hidden @ recurrent, 4, axis=-1)
            cell = (_gate(keep + 1) * cell + _gate(write) * jnp.tanh(new)) * present[:, None]
            hidden = _gate(show) * jnp.tanh(cell)
            return (hidden, cell), hidden

        zeros = jnp.zeros((inputs.shape[1], self.size))
        steps = _dense(4 * self.size, inputs, f"{way}_input"), mask
        return jax.lax.scan(advance, (zeros, zeros), steps, reverse=way == "backward")[1]


def _gate(inputs: Array) -> Array:
    """The sigmoid, by the tanh that a CPU computes faster."""
    return 0.5 * jnp.tanh(0.5 * inputs) + 0.5


def _dense(size: int, inputs: Array, name: str) -> Array:
    """As one plain matrix product, which is the only kind that a CPU runs at full speed."""
    flat = nn.Dense(size, name=name)(inputs.reshape(-1, inputs.shape[-1]))
    return flat.reshape(*inputs.shape[:-1], size)


class Network(nn.Module):
    """Reads the ids of `Lexicon.encode`, [batch, words, features]."""

    sizes: Sizes

    def __call__(self, ids: Array, mask: Array) -> tuple[Array, Array]:
        """It reads every weight, so `init` can call it."""
        encoded, labels = self.encode(ids, mask, mask), ids[..., 0]
        return (
            self.relations(encoded.as_dependant, encoded.as_head),
            self.valency(encoded.embedded, labels, labels),
        )

    @nn.compact
    def encode(
        self, ids: Array, mask: Array, may_head: Array, kept: Array | None = None
    ) -> Encoded:
        """`kept`, [layers + 1, batch, 2 * hidden], is dropout's scaled mask for each sentence."""
        sizes, start = self.sizes, nn.initializers.normal(0.1)
        words = nn.Embed(sizes.words, sizes.embedding, embedding_init=start, name="words")
        affixes = nn.Embed(sizes.affixes, sizes.embedding, embedding_init=start, name="affixes")
        embedded = jnp.concatenate([2 * words(ids[..., 0]), affixes(ids[..., 1:]).sum(-2)], -1)
        hidden = sides = embedded.swapaxes(0, 1)
        for layer in range(sizes.layers + 1):
            if kept is not None:
                hidden *= kept[layer, None, :, : hidden.shape[-1]]
            if layer < sizes.layers:
                read = BiLSTM(sizes.hidden, name=f"layer_{layer}")(hidden, mask.T)
                sides = sides if layer else read.swapaxes(0, 1)
                hidden = read + hidden if read.shape == hidden.shape else read
        roles = nn.leaky_relu(_dense(3 * sizes.hidden, hidden.swapaxes(0, 1), "roles"), 0.1)
        dependant, head, as_dependant, as_head = jnp.split(
            roles, [sizes.hidden, 2 * sizes.hidden, 5 * sizes.hidden // 2], axis=-1
        )
        places = jnp.arange(ids.shape[1])
        offsets = jnp.clip(places[None] - places[:, None], -_FARTHEST, _FARTHEST) + _FARTHEST
        reach = _dense(2 * _FARTHEST + 1, dependant, "reach")
        arcs = jnp.einsum("bdf,bhf->bdh", _dense(sizes.hidden, dependant, "arcs"), head) / 4
        arcs += jnp.einsum("bdo,dho->bdh", reach, jax.nn.one_hot(offsets, reach.shape[-1]))
        tags = _dense(len(TAGS), hidden.swapaxes(0, 1), "tags")
        arcs = jnp.where(may_head[:, None], arcs, _BARRED)
        return Encoded(embedded, tags, arcs, as_dependant, as_head, sides)

    @nn.compact
    def relations(self, as_dependant: Array, as_head: Array) -> Array:
        """Logits for the label of each arc. The arguments have one shape."""
        both = jnp.concatenate([as_dependant, as_head, as_dependant * as_head], axis=-1)
        return _dense(len(RELATIONS), both, "relations")

    @nn.compact
    def valency(self, embedded: Array, tags: Array, relations: Array) -> Array:
        """Logits that a word has a dependant of each relation, and then in each slot.

        It sees no context, so it tells what the word needs, not what this sentence gave it.
        """
        labels = jax.nn.one_hot(tags, len(TAGS)), jax.nn.one_hot(relations, len(RELATIONS))
        inputs = jnp.concatenate([embedded, *labels], axis=-1)
        hidden = nn.relu(_dense(self.sizes.hidden, inputs, "valency_hidden"))
        return _dense(len(RELATIONS) + self.sizes.slots, hidden, "valency") - 4


class Neighbours(nn.Module):
    """A second task for training only: to predict each word's neighbours from one side of it."""

    @nn.compact
    def __call__(self, encoded: Encoded, words: Array, tags: Array, mask: Array) -> Array:
        """[batch, words, 2]: the log probability of the word after each, and of the one before.

        It tells the commonest words apart, and the others by their tags. Class 0 is the edge.
        """
        classes = jnp.where((words > 0) & (words < _COMMON), words, _COMMON + tags) * mask
        padded = jnp.pad(classes, ((0, 0), (1, 1)))
        targets = {"next": padded[:, 2:], "previous": padded[:, :-2]}
        log_probs = []
        for (way, target), side in zip(
            targets.items(), jnp.split(encoded.sides, 2, -1), strict=True
        ):
            inputs = jnp.concatenate([side, encoded.embedded], axis=-1)
            hidden = nn.relu(_dense(_NEIGHBOUR_SIZE, inputs, f"{way}_hidden"))
            odds = jax.nn.log_softmax(_dense(_COMMON + len(TAGS), hidden, way))
            log_probs.append(jnp.take_along_axis(odds, target[..., None], axis=-1))
        return jnp.concatenate(log_probs, axis=-1)
