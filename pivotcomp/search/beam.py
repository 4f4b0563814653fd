"""Beam search over [batch, K, beam], as one `lax.while_loop`."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.sharding import Mesh

from pivotcomp.search import mixture, steering
from pivotcomp.search.limits import Alphabet, Limits, constrain, token_costs
from pivotcomp.search.mixture import Mixture, Model, Sources, Tree, take_hypotheses
from pivotcomp.search.sharding import over_batch
from pivotcomp.search.steering import Choice, Guide
from pivotcomp.search.top_k import top_k


class Problem(NamedTuple):
    """A batch of sentences to search for. Every array starts with the batch axis."""

    sources: Sources
    limits: Limits
    guide: Guide | None = None


class Hypotheses(NamedTuple):
    """Finished outputs, best first. Unused slots score -inf."""

    tokens: Array  # [batch, beam, steps]
    lengths: Array  # [batch, beam], without the end token
    log_probs: Array  # [batch, beam], with the end token
    scores: Array  # [batch, beam]: log probability per token, by which they are ranked


class Live(NamedTuple):
    """Unfinished hypotheses. Unused slots have a log probability of -inf."""

    tokens: Array  # [batch, beam, steps]
    log_probs: Array  # [batch, beam]
    closing: Array  # [batch, beam]: the share of `log_probs` since the last word
    spent: Array  # [batch, beam]
    places: Array  # [batch, beam], in the guide


class Beam(NamedTuple):
    """All the state of the loop."""

    position: Array
    live: Live
    finished: Hypotheses
    decoders: Mixture


@functools.partial(jax.jit, static_argnames=("model", "beam", "steps", "mesh"))
def search(
    model: Model,
    variables: Tree,
    alphabet: Alphabet,
    problem: Problem,
    *,
    beam: int,
    steps: int,
    mesh: Mesh | None = None,
) -> Hypotheses:
    """The `beam` best outputs for each sentence, of at most `steps` tokens with the end token.

    A hypothesis that never ends is not returned. With a mesh, the batch is split over its devices.
    """

    def run(shared: tuple[Tree, Alphabet], problem: Problem) -> Hypotheses:
        variables, alphabet = shared
        return jax.lax.while_loop(
            unfinished,
            functools.partial(advance, model, variables, alphabet, problem),
            begin(model, variables, problem, beam, steps),
        ).finished

    return over_batch(run, mesh)((variables, alphabet), problem)


def begin(model: Model, variables: Tree, problem: Problem, beam: int, steps: int) -> Beam:
    """One empty hypothesis for each sentence."""
    batch = len(problem.limits.budget)
    tokens = jnp.zeros((batch, beam, steps), jnp.int32)
    zeros = jnp.zeros((batch, beam), jnp.int32)
    unused = jnp.full((batch, beam), -jnp.inf, jnp.float32)
    return Beam(
        position=jnp.int32(0),
        live=Live(tokens, unused.at[:, 0].set(0), jnp.zeros_like(unused), zeros, zeros),
        finished=Hypotheses(tokens, zeros, unused, unused),
        decoders=mixture.start(model, variables, problem.sources, beam, steps),
    )


def unfinished(state: Beam) -> Array:
    """Whether any sentence has a live hypothesis, and room for it."""
    return (state.position < state.live.tokens.shape[-1]) & jnp.isfinite(state.live.log_probs).any()


def advance(
    model: Model, variables: Tree, alphabet: Alphabet, problem: Problem, state: Beam
) -> Beam:
    """Extends or ends every live hypothesis by one token."""
    position, live = state.position, state.live
    weights = problem.sources.weights
    latest = live.tokens[:, :, jnp.maximum(position - 1, 0)]
    log_probs, decoders = mixture.predict(
        model, variables, state.decoders, weights, latest, position
    )
    going_on, ending = constrain(
        log_probs, live.spent, live.closing, position, alphabet, problem.limits
    )
    costs = token_costs(alphabet, position)
    scores = live.log_probs[..., None] + going_on
    if problem.guide is None:
        choice = _choose_best(scores, live.places)
    else:
        choice = steering.choose(
            scores, live.spent, live.places, costs, problem.guide, problem.limits.budget
        )

    # An end counts only if it would have earned a place in the beam, so beam 1 is greedy search.
    ended = live.log_probs + ending
    ended = jnp.where(ended >= choice.scores.min(axis=1, keepdims=True), ended, -jnp.inf)
    finished = _keep_best(state.finished, live.tokens, ended, position)

    # A sentence is done when no live hypothesis beats, per token, the worst of a full list. Its
    # hypotheses are then dropped, so that slower neighbours in the batch cannot change its result.
    done = choice.scores.max(axis=1) / (position + 1) <= finished.scores[:, -1]
    if problem.limits.hasty is not None:
        done |= problem.limits.hasty & jnp.isfinite(finished.scores[:, -1])
    parents = take_hypotheses(live, choice.parents)
    latest_log_probs = log_probs[jnp.arange(len(weights))[:, None], choice.parents, choice.tokens]
    live = Live(
        tokens=parents.tokens.at[:, :, position].set(choice.tokens),
        log_probs=jnp.where(done[:, None], -jnp.inf, choice.scores),
        closing=jnp.where(alphabet.wordy[choice.tokens], 0, parents.closing + latest_log_probs),
        spent=parents.spent + costs[choice.tokens],
        places=choice.places,
    )
    decoders = mixture.reorder(decoders, choice.parents, weights.shape[1])
    return Beam(position + 1, live, finished, decoders)


def _choose_best(scores: Array, places: Array) -> Choice:
    batch, beam, vocabulary = scores.shape
    best, indices = top_k(scores.reshape(batch, beam * vocabulary), beam)
    return Choice(best, indices // vocabulary, indices % vocabulary, places)


def _keep_best(finished: Hypotheses, tokens: Array, log_probs: Array, length: Array) -> Hypotheses:
    new = Hypotheses(
        tokens, jnp.full_like(finished.lengths, length), log_probs, log_probs / (length + 1)
    )
    both = jax.tree.map(lambda *arrays: jnp.concatenate(arrays, axis=1), finished, new)
    return take_hypotheses(both, jax.lax.top_k(both.scores, log_probs.shape[1])[1])
