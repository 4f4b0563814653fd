"""Where a hypothesis may go: the hard budget, and when it may end."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

UNLIMITED = 2**30


class Alphabet(NamedTuple):
    """What the search needs to know of a vocabulary."""

    end: Array  # []: the end token
    allowed: Array  # [vocabulary]: false for padding and other control tokens
    wordy: Array  # [vocabulary]: false for blanks, punctuation and lone letters
    costs: Array  # [2, vocabulary]: each token's length when it comes first, and later


class Limits(NamedTuple):
    """Each sentence's limits. They are arrays, so new ones compile nothing."""

    budget: Array  # [batch], in the unit of `Alphabet.costs`
    max_tokens: Array  # [batch], with the end token; 0 for a row that is only padding
    end_floor: Array  # [batch]: the least log probability at which the end token counts
    closing_floor: Array  # [batch]: the same for all the punctuation between it and the last word
    hasty: Array | None = None  # [batch]: whether a full list of finished outputs ends the search


def token_costs(alphabet: Alphabet, position: Array) -> Array:
    """[vocabulary]: what each token would spend at `position`."""
    return alphabet.costs[jnp.minimum(position, 1)]


def constrain(
    log_probs: Array,
    spent: Array,
    closing: Array,
    position: Array,
    alphabet: Alphabet,
    limits: Limits,
) -> tuple[Array, Array]:
    """Splits log probabilities into those of going on, [batch, beam, vocabulary], and of ending.

    What is barred gets -inf. The rest is not renormalised: a hypothesis that has used up its
    budget must still pay the model's price for ending there, and cannot end below the floors.
    `spent` and `closing`, the log probability of the tokens since the last word, are [batch, beam].
    """
    tokens = jnp.arange(log_probs.shape[-1])
    left = limits.budget[:, None] - spent
    left = jnp.where(position + 1 < limits.max_tokens[:, None], left, -1)
    affordable = token_costs(alphabet, position)[None, None] <= left[..., None]
    continues = (alphabet.allowed & (tokens != alphabet.end))[None, None]
    ending = log_probs[..., alphabet.end]
    may_end = (spent > 0) & (ending >= limits.end_floor[:, None])
    may_end &= closing >= limits.closing_floor[:, None]
    return (
        jnp.where(affordable & continues, log_probs, -jnp.inf),
        jnp.where(may_end, ending, -jnp.inf),
    )
