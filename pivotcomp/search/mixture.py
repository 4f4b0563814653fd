"""Decoding from K pivots at once: the token-wise mixture of the paper's equation 10."""

from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
from jax import Array

Tree = Any


class Model(Protocol):
    """A hashable model, such as a Flax module, with methods that `apply` can name.

    `encode(source, mask, length, beam, steps)` reads sources [rows, source] and returns
    `(memory, state)` for `beam` hypotheses a row, of at most `steps` tokens each.

    `step(memory, state, tokens, position)` takes each hypothesis's latest token, [rows, beam]
    (meaningless at position 0), and returns `(logits [rows, beam, vocabulary], memory, state)`.

    The arrays of `state` start with [rows, beam] and follow their hypotheses when the beam is
    reordered. Those of `memory` start with [rows], and are never reordered with the beam.

    `read_tree(source, mask, length, tokens, parents)` returns the logits [rows, nodes, vocabulary]
    that `step` would give after each prefix in a tree of them. Only `score_branches` calls it.
    """

    def apply(self, variables: Tree, *args: Any, method: Any) -> Any: ...


class Sources(NamedTuple):
    """K weighted sources for each sentence. Plain translation is K = 1."""

    tokens: Array  # [batch, K, source]
    mask: Array  # [batch, K, source]
    weights: Array  # [batch, K], summing to 1; 0 for a pivot that is only padding
    length: Array  # [batch], for the model's length input


class Mixture(NamedTuple):
    """One decoder for each pivot. The K decoders of a hypothesis read the same tokens."""

    memory: Tree
    state: Tree  # [batch * K, beam, ...]


def start(model: Model, variables: Tree, sources: Sources, beam: int, steps: int) -> Mixture:
    """Encodes every pivot once."""
    batch, pivots, width = sources.tokens.shape
    tokens, mask = (x.reshape(batch * pivots, width) for x in (sources.tokens, sources.mask))
    length = sources.length.repeat(pivots)
    return Mixture(*model.apply(variables, tokens, mask, length, beam, steps, method="encode"))


def predict(
    model: Model, variables: Tree, mixture: Mixture, weights: Array, tokens: Array, position: Array
) -> tuple[Array, Mixture]:
    """Log probabilities [batch, beam, vocabulary] of the token after `tokens` [batch, beam]."""
    batch, pivots = weights.shape
    logits, memory, state = model.apply(
        variables, mixture.memory, mixture.state, tokens.repeat(pivots, 0), position, method="step"
    )
    if pivots == 1:
        return jax.nn.log_softmax(logits), Mixture(memory, state)
    # Summing probabilities takes one exponential where log space takes two. In float32 it loses
    # only tokens below e^-87, which no beam would keep.
    logits = logits.reshape(batch, pivots, *logits.shape[1:])
    offsets = jnp.log(weights)[:, :, None] - jax.nn.logsumexp(logits, axis=-1)
    # Written out term by term, the sum is one pass that stores nothing K times the result's size.
    mixed = sum(jnp.exp(logits[:, k] + offsets[:, k, :, None]) for k in range(pivots))
    return jnp.log(mixed), Mixture(memory, state)


def reorder(mixture: Mixture, parents: Array, pivots: int) -> Mixture:
    """Gives each hypothesis the decoder states of its parent, [batch, beam]."""
    return mixture._replace(state=take_hypotheses(mixture.state, parents.repeat(pivots, 0)))


def take_hypotheses(tree: Tree, indices: Array) -> Tree:
    """Picks `indices` [rows, n] along the second axis of every array [rows, hypotheses, ...]."""
    rows = jnp.arange(len(indices))[:, None]
    return jax.tree.map(lambda array: array[rows, indices], tree)
