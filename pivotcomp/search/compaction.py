"""The search in stages, which drop finished sentences from the batch between them.

A CPU pays for every row, and a batch's longest output is often half as long again as its mean.
"""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from pivotcomp.search.beam import Beam, Hypotheses, Problem, advance, begin, unfinished
from pivotcomp.search.limits import Alphabet
from pivotcomp.search.mixture import Model, Tree

_begin = jax.jit(begin, static_argnums=(0, 3, 4))


def search_in_stages(
    model: Model,
    variables: Tree,
    alphabet: Alphabet,
    problem: Problem,
    *,
    beam: int,
    steps: int,
    sizes: Sequence[int],
) -> Hypotheses:
    """What `search` finds, on one device. The batch shrinks to each of the `sizes` in turn."""
    state = _begin(model, variables, problem, beam, steps)
    found = jax.tree.map(np.array, state.finished)
    places = np.arange(len(found.scores))
    for size in (*sizes, 0):
        state = _resume(model, variables, alphabet, problem, state, size)
        for whole, part in zip(found, jax.device_get(state.finished), strict=True):
            whole[places] = part
        done = ~np.isfinite(np.asarray(state.live.log_probs)).any(axis=1)
        if done.all() or int(state.position) == steps:
            break
        kept = np.argsort(done, kind="stable")[:size]
        places, (problem, state) = places[kept], _keep(problem, state, kept)
    return found


@functools.partial(jax.jit, static_argnums=0, donate_argnums=4)
def _resume(
    model: Model, variables: Tree, alphabet: Alphabet, problem: Problem, state: Beam, until: Array
) -> Beam:
    def is_crowded(state: Beam) -> Array:
        return unfinished(state) & (jnp.isfinite(state.live.log_probs).any(axis=1).sum() > until)

    step = functools.partial(advance, model, variables, alphabet, problem)
    return jax.lax.while_loop(is_crowded, step, state)


@jax.jit
def _keep(problem: Problem, state: Beam, kept: Array) -> tuple[Problem, Beam]:
    batch = len(problem.limits.budget)

    def take(array: Array) -> Array:
        if not array.ndim:
            return array
        by_sentence = array.reshape(batch, -1, *array.shape[1:])  # A decoder has K rows for each.
        return by_sentence[kept].reshape(-1, *array.shape[1:])

    return jax.tree.map(take, (problem, state))
