"""Scoring a lattice's arcs through the K pivots, all in one pass.

An arc is a branch off the source's own path, a few tokens long, so the arcs of a sentence make a
tree. Nothing is chosen here, so no token waits for another, as it would in a beam.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.sharding import Mesh

from pivotcomp.search.mixture import Model, Sources, Tree
from pivotcomp.search.sharding import over_batch


class Branches(NamedTuple):
    """Trees of prefixes. Node 0 is the empty one, and a node comes after its parent."""

    tokens: Array  # [batch, nodes]: the last token of each prefix
    parents: Array  # [batch, nodes]
    asked_nodes: Array  # [batch, questions]: after this prefix,
    asked_tokens: Array  # [batch, questions]: how likely is this token?


@functools.partial(jax.jit, static_argnames=("model", "mesh"))
def score_branches(
    model: Model, variables: Tree, sources: Sources, branches: Branches, *, mesh: Mesh | None = None
) -> Array:
    """The log probability of each token that is asked about, [batch, questions]."""

    def run(variables: Tree, problem: tuple[Sources, Branches]) -> Array:
        sources, branches = problem
        batch, pivots, width = sources.tokens.shape
        source, mask = (x.reshape(batch * pivots, width) for x in (sources.tokens, sources.mask))
        tokens, parents, nodes, asked = (x.repeat(pivots, 0) for x in branches)
        length = sources.length.repeat(pivots)
        logits = model.apply(variables, source, mask, length, tokens, parents, method="read_tree")
        rows = jnp.arange(batch * pivots)[:, None]
        log_probs = logits[rows, nodes, asked] - jax.nn.logsumexp(logits, axis=-1)[rows, nodes]
        weights = jnp.log(sources.weights)[..., None]
        return jax.nn.logsumexp(log_probs.reshape(batch, pivots, -1) + weights, axis=1)

    return over_batch(run, mesh)(variables, (sources, branches))
