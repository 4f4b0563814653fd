"""Steering a model towards a budget that it is not told.

Left alone, a model fills the beam with beginnings of the full translation, and all of them
run out of budget. But its output is in the language of the sentence being shortened, so each
hypothesis can keep its place in that sentence, and knows how much it has saved by then.
Hypotheses compete only with others that have saved about as much, so that one which has paid for
leaving something out survives until the thrift pays off.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from pivotcomp.search.top_k import top_k

GROUPS = 4
"""Hypotheses have made none, a third, two thirds or all of the saving that the budget needs."""


class Guide(NamedTuple):
    """The sentence being shortened, in the model's output vocabulary."""

    tokens: Array  # [batch, width]; -1 is padding
    anchors: Array  # [batch, width]: tokens so distinctive that writing one shows the place
    passed: Array  # [batch, width + 1]: the sentence's length before each place, and in all


class Choice(NamedTuple):
    """The hypotheses that go on. Each array is [batch, beam]."""

    scores: Array
    parents: Array
    tokens: Array
    places: Array


def choose(
    scores: Array, spent: Array, places: Array, costs: Array, guide: Guide, budget: Array
) -> Choice:
    """Shares the beam between the groups, best first in each.

    Args:
        scores: [batch, beam, vocabulary], of every continuation.
        spent: [batch, beam].
        places: [batch, beam], the index in the guide that each hypothesis has reached.
        costs: [vocabulary].
        guide: see `Guide`.
        budget: [batch].
    """
    batch, beam, _ = scores.shape
    scores, tokens = _shortlist(scores, guide)
    places = _advance(places, tokens, guide)
    passed = guide.passed[jnp.arange(batch)[:, None, None], places]
    saved = passed - (spent[..., None] + costs[tokens])
    needed = jnp.maximum(guide.passed[:, -1] - budget, 1)[:, None, None]
    groups = jnp.clip(saved * (GROUPS - 1) // needed, 0, GROUPS - 1)
    scores, tokens, places, groups = (
        x.reshape(batch, -1) for x in (scores, tokens, places, groups)
    )
    chosen_scores, chosen = _take_in_turns(scores, groups, beam)
    tokens, places = (jnp.take_along_axis(x, chosen, axis=1) for x in (tokens, places))
    return Choice(chosen_scores, chosen // (scores.shape[1] // beam), tokens, places)


def _shortlist(scores: Array, guide: Guide) -> tuple[Array, Array]:
    """Each hypothesis's likeliest tokens and the guide's anchors, once each."""
    batch, beam, vocabulary = scores.shape
    best_scores, best = top_k(scores, min(beam, vocabulary))
    anchors = jnp.broadcast_to(guide.tokens[:, None], (batch, beam, guide.tokens.shape[1]))
    fresh = guide.anchors[:, None] & (anchors[..., None] != best[:, :, None]).all(axis=-1)
    anchors = jnp.maximum(anchors, 0)
    anchor_scores = jnp.where(fresh, jnp.take_along_axis(scores, anchors, axis=-1), -jnp.inf)
    return jnp.concatenate([best_scores, anchor_scores], -1), jnp.concatenate([best, anchors], -1)


def _advance(places: Array, tokens: Array, guide: Guide) -> Array:
    """The place after each of `tokens` [batch, beam, n]. Only an anchor can jump."""
    indices = jnp.arange(guide.tokens.shape[1])[None, None]
    is_next = indices == places[..., None]
    reachable = (guide.anchors[:, None] | is_next)[:, :, None]
    matches = reachable & (tokens[..., None] == guide.tokens[:, None, None])
    after = jnp.where(matches, indices[None] + 1, 0).max(axis=-1)
    return jnp.where(after > 0, after, places[..., None])


def _take_in_turns(scores: Array, groups: Array, beam: int) -> tuple[Array, Array]:
    """The best of each group, then the second best of each, and so on. Thrift goes first."""
    members = groups[:, None] == jnp.arange(GROUPS)[None, ::-1, None]
    ranked = jax.lax.top_k(jnp.where(members, scores[:, None], -jnp.inf), beam)
    queue_scores, queue = (x.swapaxes(1, 2).reshape(len(scores), -1) for x in ranked)
    order = jnp.argsort(jnp.isneginf(queue_scores), axis=1, stable=True)[:, :beam]
    return jnp.take_along_axis(queue_scores, order, 1), jnp.take_along_axis(queue, order, 1)
