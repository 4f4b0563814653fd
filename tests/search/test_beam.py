"""The search against exhaustive and plain Python searches, on a toy model."""

import dataclasses
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import softmax

from pivotcomp.search.beam import search
from pivotcomp.search.compaction import search_in_stages
from pivotcomp.search.limits import Alphabet
from pivotcomp.translators.batching import GuideRow, Request, Shape, collate, local_mesh

PAD, END, WORDS, MARK, STATES, STEPS = 0, 1, (2, 3, 4), 4, 13, 8
COSTS = np.array([[0, 0, 1, 2, 3], [0, 0, 2, 3, 4]])
ALPHABET = Alphabet(np.int32(END), np.arange(5) != PAD, np.arange(5) != MARK, COSTS)


@dataclasses.dataclass(frozen=True)
class Toy:
    """Logits are a row of a table, chosen by a hash of the source and of all tokens so far."""

    def apply(self, table, *args, method):
        return getattr(self, method)(table, *args)

    def encode(self, table, source, mask, length, beam, steps):
        return (), ((source * mask).sum(axis=1) + length)[:, None].repeat(beam, 1) % STATES

    def step(self, table, memory, state, tokens, position):
        state = jnp.where(position == 0, state, (3 * state + tokens) % STATES)
        return table[state], memory, state


def random_table(seed):
    return np.random.default_rng(seed).normal(0, 1.5, (STATES, 5)).astype(np.float32)


def next_log_probs(table, request, prefix):
    """Equation 10."""
    mixed = 0
    for source, weight in zip(request.sources, request.weights, strict=True):
        state = (sum(source) + request.length) % STATES
        for token in prefix:
            state = (3 * state + token) % STATES
        mixed += weight * softmax(table[state].astype(float))
    return np.log(mixed)


def cost(tokens):
    return sum(COSTS[min(index, 1), token] for index, token in enumerate(tokens))


def may_end(table, request, tokens):
    closing, rest = 0, tokens
    while rest and rest[-1] == MARK:
        rest = rest[:-1]
        closing += next_log_probs(table, request, rest)[MARK]
    ending = next_log_probs(table, request, tokens)[END]
    return tokens and ending >= request.end_floor and closing >= request.closing_floor


def exhaustive(table, request):
    found = {}
    for length in range(1, request.max_tokens):
        for tokens in itertools.product(WORDS, repeat=length):
            path = [*tokens, END]
            steps = [next_log_probs(table, request, path[:i])[t] for i, t in enumerate(path)]
            if cost(tokens) <= request.budget and may_end(table, request, tokens):
                found[tokens] = np.mean(steps)
    return found


def plain_beam_search(table, request, beam):
    live, finished = [(0.0, ())], []
    for position in range(request.max_tokens):
        if request.hasty and len(finished) == beam:
            break
        grown, ends = [], []
        for total, tokens in live:
            log_probs = next_log_probs(table, request, tokens)
            if may_end(table, request, tokens):
                ends.append((total + log_probs[END], tokens))
            for word in WORDS if position + 1 < request.max_tokens else ():
                if cost((*tokens, word)) <= request.budget:
                    grown.append((total + log_probs[word], (*tokens, word)))
        live = sorted(grown, reverse=True)[:beam]
        worst = live[-1][0] if len(live) == beam else -np.inf
        finished += [(total / (position + 1), tokens) for total, tokens in ends if total >= worst]
        finished = sorted(finished, reverse=True)[:beam]
        if not live or (len(finished) == beam and live[0][0] / (position + 1) <= finished[-1][0]):
            break
    return {tokens: score for score, tokens in finished}


def compiled(table, requests, beam, *, rows=None, width=4, steps=STEPS, mesh=None):
    pivots = max(len(request.sources) for request in requests)
    problem = collate(requests, Shape(rows or len(requests), pivots, width, steps))
    found = jax.device_get(
        search(Toy(), table, ALPHABET, problem, beam=beam, steps=steps, mesh=mesh)
    )
    assert np.all(found.scores[:, :-1] >= found.scores[:, 1:]), "best first"
    return [
        {tuple(t[:n].tolist()): s for t, n, _, s in zip(*row, strict=True) if np.isfinite(s)}
        for row in list(zip(*found, strict=True))[: len(requests)]
    ]


def random_requests(seed, pivots, max_tokens, count=6):
    random = np.random.default_rng(seed)
    return [
        Request(
            sources=[random.integers(2, 5, random.integers(1, 5)).tolist() for _ in range(pivots)],
            weights=random.dirichlet(np.ones(pivots)),
            length=int(random.integers(3)),
            max_tokens=int(random.integers(3, max_tokens + 1)),
            budget=int(random.integers(2, 4 * max_tokens)),
            end_floor=random.choice([-np.inf, -2.0]),
            closing_floor=random.choice([-np.inf, -2.5]),
        )
        for _ in range(count)
    ]


def assert_same(found, expected):
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("pivots", [1, 3])
def test_a_wide_beam_finds_every_output_with_its_exact_score(pivots, guided):
    guide = GuideRow([2, 3, 2, 4], [False, True, False, True], [0, 1, 4, 6, 10]) if guided else None
    for seed in range(4):
        table = random_table(seed)
        requests = [dataclasses.replace(r, guide=guide) for r in random_requests(seed, pivots, 5)]
        expected = [exhaustive(table, request) for request in requests]
        assert any(expected)
        assert_same(compiled(table, requests, beam=128), expected)


@pytest.mark.parametrize(("pivots", "beam"), [(1, 1), (1, 3), (3, 3)])
def test_a_narrow_beam_agrees_with_plain_python(pivots, beam):
    for seed in range(8):
        table, requests = random_table(seed), random_requests(seed, pivots, STEPS)
        requests[::2] = [dataclasses.replace(request, hasty=True) for request in requests[::2]]
        expected = [plain_beam_search(table, request, beam) for request in requests]
        assert_same(compiled(table, requests, beam), expected)


def test_padding_neighbours_and_devices_change_nothing():
    table = random_table(9)
    requests = random_requests(1, 3, STEPS, count=3) + random_requests(2, 1, STEPS, count=2)
    alone = [compiled(table, [request], beam=3)[0] for request in requests]
    assert local_mesh().size == 2
    assert_same(compiled(table, requests, beam=3, rows=8, width=9, steps=20), alone)
    assert_same(compiled(table, requests[::-1], beam=3, rows=6, mesh=local_mesh()), alone[::-1])


def test_the_budget_cannot_force_an_end_and_nothing_ends_empty():
    table = np.tile(np.log([1e-9, 0.01, 0.97, 0.01, 0.01], dtype=np.float32), (STATES, 1))
    request = Request(sources=[[2]], max_tokens=STEPS, budget=5, end_floor=np.log(0.1))
    assert compiled(table, [request], beam=3) == [{}]
    table[:, END] = 9
    (found,) = compiled(table, [request], beam=3)
    assert found and () not in found


def test_a_new_budget_compiles_nothing():
    table, (request,) = random_table(0), random_requests(0, 1, STEPS, count=1)
    compiled(table, [request], beam=2)
    before = search._cache_size()
    compiled(table, [dataclasses.replace(request, budget=3, length=2, end_floor=-1.0)], beam=2)
    assert search._cache_size() == before


def test_dropping_finished_sentences_changes_nothing():
    for seed in range(6):
        table, requests = random_table(seed), random_requests(seed, 3, STEPS, count=7)
        arguments = Toy(), table, ALPHABET, collate(requests, Shape(8, 3, 4, STEPS))
        whole = search(*arguments, beam=3, steps=STEPS)
        staged = search_in_stages(*arguments, beam=3, steps=STEPS, sizes=[4, 1])
        found = np.isfinite(whole.scores)
        np.testing.assert_allclose(staged.scores, whole.scores, atol=1e-5)
        np.testing.assert_array_equal(staged.tokens[found], whole.tokens[found])
