"""Steering, on a bigram model that can recite one sentence, and leave out one part of it."""

import dataclasses

import jax.numpy as jnp
import numpy as np

from pivotcomp.search.beam import search
from pivotcomp.search.limits import Alphabet
from pivotcomp.translators.batching import GuideRow, Request, Shape, collate

END, LENGTH = 0, 9
SENTENCE = list(range(1, LENGTH + 1))
SIZE = 1 + 4 * LENGTH  # Each word has three synonyms, which the guide does not know.


@dataclasses.dataclass(frozen=True)
class Bigrams:
    def apply(self, table, *args, method):
        if method == "encode":
            return (), jnp.zeros((len(args[0]), args[3]))
        memory, state, tokens, _ = args
        return table[tokens], memory, state


def best_within(budget, guide):
    table = np.full((SIZE, SIZE), -30, np.float32)
    for previous in range(SIZE):
        word = (previous - 1) % LENGTH + 1 if previous else 0
        if word == LENGTH:
            table[previous, END] = 0
        else:
            table[previous, word + 1 :: LENGTH] = [0, -1, -1, -1]
    table[2, 6] = -6  # Words 3 to 5 can go, but that is less likely than any synonym.
    alphabet = Alphabet(np.int32(END), *np.ones((2, SIZE), bool), np.ones((2, SIZE), np.int32))
    request = Request(sources=[[1]], max_tokens=12, budget=budget, end_floor=-2.0, guide=guide)
    problem = collate([request], Shape(1, 1, 1, 12))
    found = search(Bigrams(), table, alphabet, problem, beam=4, steps=12)
    return found.tokens[0, 0, : found.lengths[0, 0]].tolist(), found.scores[0, 0]


def test_a_guide_keeps_the_hypothesis_that_saves_early():
    guide = GuideRow(SENTENCE, [True] * LENGTH, list(range(LENGTH + 1)))
    steered, steered_score = best_within(6, guide)
    assert steered == [1, 2, 6, 7, 8, 9]
    assert best_within(6, None)[1] < steered_score - 1
