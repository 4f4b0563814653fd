"""Speed and memory of the search, over K, beam and batch.

    python benchmarks/decode_throughput.py [--sizes pack paper] [--pivots 1 10] [--beams 1 5] ...

It times the search that writes a compression from K pivots, encoder included. Sentences are
sorted by length and cut into batches, as `compress` does.

- `pack` is captions-en-fr on real pivots of `--count` `--sentences`, at a hard rate of 0.75.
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
import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from pivotcomp.cli.process import Parser, run_command
from pivotcomp.compression.settings import PRECISIONS
from pivotcomp.compression.shortening import Goal, shortening_request
from pivotcomp.files import read_lines
from pivotcomp.models.cgru import CGRU, Architecture
from pivotcomp.search import beam as beam_search
from pivotcomp.search.limits import Alphabet
from pivotcomp.search.mixture import Model, Tree
from pivotcomp.translators.batching import Request, collate, local_mesh, plan
from pivotcomp.translators.packs import Pack, initial_params
from pivotcomp.translators.vocabulary import END

CAPTIONS = Path(__file__).parents[1] / "examples" / "captions.en.txt"
BASELINE_BATCH = 32


class Workload(NamedTuple):
    network: Model
    variables: Tree
    alphabet: Alphabet
    requests: Sequence[Request]  # with the largest K; smaller ones take the first pivots
    uniform: bool = False  # whether the requests are so alike that one batch speaks for all


def pack_workload(args: argparse.Namespace) -> Workload:
    pack, pivots = Pack("captions-en-fr"), max(args.pivots)
    forward, backward = pack.direction("en", "fr"), pack.direction("fr", "en", args.precision)
    lines = filter(str.strip, read_lines(args.sentences))
    texts = list(itertools.islice(itertools.cycle(lines), max(args.count, *args.batches)))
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


def main() -> int:
    workloads = {"pack": pack_workload, "paper": paper_workload}
    parser = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=workloads, default=list(workloads))
    parser.add_argument("--pivots", nargs="+", type=int, default=[1, 10])
    parser.add_argument("--beams", nargs="+", type=int, default=[1, 5])
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 32])
    parser.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0])
    parser.add_argument("--sentences", default=CAPTIONS, help="English captions, for the pack")
    parser.add_argument("--count", type=int, default=256, help="how many, repeated if need be")
    parser.add_argument("--seconds", type=float, default=3, help="repeat each row for this long")
    parser.add_argument("--json", action="store_true", help="print one object a row")
    args = parser.parse_args()
    jax.config.update("jax_enable_compilation_cache", False)
    print(f"{jax.device_count()} x {jax.devices()[0].device_kind}", file=sys.stderr)
    is_first = True
    for size in args.sizes:
        work = workloads[size](args)
        for beam, batch in itertools.product(args.beams, args.batches):
            speeds = {}
            for pivots in sorted(args.pivots):
                row = {"size": size, "beam": beam, "batch": batch, "K": pivots}
                row |= measure(work, pivots, beam, batch, args.seconds)
                speeds[pivots] = row["sentences/s"]
                row["cost over K = 1"] = (
                    round(speeds[1] / speeds[pivots], 2) if 1 in speeds else None
                )
                if is_first and not args.json:
                    print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
                cells = " | ".join("" if value is None else str(value) for value in row.values())
                print(json.dumps(row) if args.json else f"| {cells} |", flush=True)
                is_first = False
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
