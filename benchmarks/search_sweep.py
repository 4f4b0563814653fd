"""Speed and memory of the search, over K, beam and batch, for `decode_throughput.py`.

It times the search that writes a compression from K pivots, encoder included. Sentences are
sorted by length and cut into batches, as `compress` does.

- `pack` is captions-en-fr on real pivots of `--count` `--captions`, at a hard rate of 0.75.
- `paper` is the paper's size (1,000 hidden, 512 embedding, 32,000 pieces) with random weights,
  on one batch of random sources of 25 pieces, and made to write 20.

At K = 1 and batches of 32, the same step is also jitted alone and driven from Python one sentence
at a time, in turns with the compiled search. Memory is the peak that XLA plans for the program,
weights included. Nothing is downloaded.
"""

import argparse
import dataclasses
import functools
import itertools
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from pivotcomp.compression.shortening import Goal, shortening_request
from pivotcomp.models.cgru import CGRU, Architecture
from pivotcomp.search import beam as beam_search
from pivotcomp.search.limits import Alphabet
from pivotcomp.search.mixture import Model, Tree
from pivotcomp.translators.batching import Request, collate, local_mesh, plan
from pivotcomp.translators.packs import Pack, initial_params
from pivotcomp.translators.vocabulary import END

BASELINE_BATCH = 32


class Workload(NamedTuple):
    network: Model
    variables: Tree
    alphabet: Alphabet
    requests: Sequence[Request]  # with the largest K; smaller ones take the first pivots
    uniform: bool = False  # whether the requests are so alike that one batch speaks for all


def pack_workload(args: argparse.Namespace, captions: Sequence[str]) -> Workload:
    pack, pivots = Pack("captions-en-fr"), max(args.pivots)
    forward, backward = pack.direction("en", "fr"), pack.direction("fr", "en", args.precision)
    texts = list(itertools.islice(itertools.cycle(captions), max(args.count, *args.batches)))
    found = forward.translator.search(list(map(forward.request, texts)), beam=pivots, batch_size=32)
    translator, requests = backward.translator, []
    for text, candidates in zip(texts, found, strict=True):
        sources = [backward.encode(candidate.text) for candidate in candidates]
        weights = [np.exp(c.log_prob - candidates[0].log_prob) for c in candidates]
        goal = Goal(text, int(0.75 * len(text)), "chars")
        requests.append(shortening_request(translator, sources, weights, goal, soft=False))
    return Workload(
        translator.network, translator.variables, translator.alphabet("chars"), requests
    )


def paper_workload(args: argparse.Namespace) -> Workload:
    size, pivots = 32_000, max(args.pivots)
    architecture = Architecture(
        vocabulary_size=size,
        embedding_size=512,
        hidden_size=1000,
        length_input="initial",
        length_unit="pieces",
        tied=False,
    )
    random = np.random.default_rng(0)
    shapes = jax.eval_shape(lambda: initial_params(architecture, jax.random.key(0)))
    params = jax.tree.map(lambda x: 0.1 * random.standard_normal(x.shape, np.float32), shapes)
    params["output_bias"][END] = -30  # It ends only when it must.
    words, costs = jnp.arange(size) > END, np.ones((2, size), np.int32)
    sources = random.integers(END + 1, size, (max(args.batches), pivots, 25)).tolist()
    return Workload(
        CGRU(architecture, dtype=jnp.dtype(args.precision)),
        jax.device_put({"params": params, "constants": {"piece_lengths": costs}}),
        Alphabet(jnp.int32(END), words, words, jnp.asarray(costs)),
        [Request(sources=row, weights=[1] * pivots, length=19, max_tokens=20) for row in sources],
        uniform=True,
    )


def with_pivots(request: Request, pivots: int) -> Request:
    weights = np.array(request.weights[:pivots])
    return dataclasses.replace(
        request, sources=request.sources[:pivots], weights=list(weights / weights.sum())
    )


def python_loop(work: Workload, requests: Sequence[Request], beam: int) -> Callable[[], list[int]]:
    """The baseline, compiled and warm. It returns the lengths of its best outputs."""
    one_device = jax.sharding.Mesh(jax.devices()[:1], ("data",))
    batches = [
        (collate([request], shape), shape.steps)
        for request in requests
        for _, shape in plan([request], 1, lambda _: 1, one_device)
    ]
    begin = jax.jit(functools.partial(beam_search.begin, work.network), static_argnums=(2, 3))

    @functools.partial(jax.jit, donate_argnums=3)
    def step(variables: Tree, alphabet: Alphabet, problem: Any, state: Any) -> tuple[Any, Any]:
        state = beam_search.advance(work.network, variables, alphabet, problem, state)
        return state, beam_search.unfinished(state)

    def decode(problem: beam_search.Problem, steps: int) -> int:
        state, going = begin(work.variables, problem, beam, steps), True
        while going:
            state, going = step(work.variables, work.alphabet, problem, state)
        return int(np.asarray(state.finished.lengths)[0, 0])

    for batch in {(p.sources.tokens.shape, steps): (p, steps) for p, steps in batches}.values():
        decode(*batch)
    return lambda: list(itertools.starmap(decode, batches))


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = run()
    return time.perf_counter() - started, result


class Compiled(NamedTuple):
    run: Callable[[], np.ndarray]  # returns the lengths of the best outputs
    seconds: float  # to compile one shape, on average
    peak_bytes: int


def compiled_search(work: Workload, requests: Sequence[Request], beam: int, batch: int) -> Compiled:
    programs, calls, seconds = {}, [], 0.0
    for indices, shape in plan(requests, batch, lambda _: 1, local_mesh()):
        arrays = work.variables, work.alphabet, collate([requests[i] for i in indices], shape)
        if shape not in programs:
            started, sizes = time.perf_counter(), {"beam": beam, "steps": shape.steps}
            lowered = beam_search.search.lower(work.network, *arrays, **sizes, mesh=local_mesh())
            programs[shape] = lowered.compile()
            seconds += time.perf_counter() - started
        calls.append((indices, programs[shape], arrays))

    def run() -> np.ndarray:
        lengths = np.zeros(len(requests), int)
        for indices, program, arrays in calls:
            lengths[indices] = np.asarray(program(*arrays).lengths)[: len(indices), 0]
        return lengths

    plans: list[Any] = [program.memory_analysis() for program in programs.values()]
    peak = max(
        p.argument_size_in_bytes + p.temp_size_in_bytes + p.output_size_in_bytes for p in plans
    )
    return Compiled(run, seconds / len(programs), peak)


def measure(work: Workload, pivots: int, beam: int, batch: int, seconds: float) -> dict[str, Any]:
    requests = [with_pivots(r, pivots) for r in work.requests[: batch if work.uniform else None]]
    search = compiled_search(work, requests, beam, batch)
    has_baseline = pivots == 1 and batch == BASELINE_BATCH
    baseline = python_loop(work, requests, beam) if has_baseline else None
    ours: list[float] = []
    ratios, deadline = [], time.perf_counter() + seconds
    while not ours or time.perf_counter() < deadline:
        elapsed, lengths = timed(search.run)
        ours.append(elapsed)
        if baseline:
            slower, same_lengths = timed(baseline)
            ratios.append(slower / elapsed)
            assert np.mean(lengths == same_lengths) > 0.9, "the baseline did other work"
    median = statistics.median(ours)
    return {
        "sentences/s": round(len(requests) / median, 2),
        "tokens/s": round(float((lengths + 1).sum()) / median),
        "compile s": round(search.seconds, 1),
        "peak MiB": round(search.peak_bytes / 2**20),
        "runs": len(ours),
        "times the Python loop": round(statistics.median(ratios), 2) if ratios else None,
    }


def rows(args: argparse.Namespace, captions: Sequence[str]) -> Iterator[dict[str, Any]]:
    """One for each size, beam, batch and K. The `ratio` is to the speed at K = 1."""
    for size in args.sizes:
        work = pack_workload(args, captions) if size == "pack" else paper_workload(args)
        for beam, batch in itertools.product(args.beams, args.batches):
            speeds = {}
            for pivots in sorted(args.pivots):
                row = {"work": "search", "size": size, "beam": beam, "batch": batch, "K": pivots}
                measured = measure(work, pivots, beam, batch, args.seconds)
                speeds[pivots] = measured["sentences/s"]
                cost = speeds[1] / speeds[pivots] if 1 in speeds else None
                yield (
                    row
                    | measured
                    | {
                        "cost over K = 1": cost and round(cost, 2),
                        "ratio": cost and round(1 / cost, 2),
                    }
                )
