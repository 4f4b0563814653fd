"""`compress` with its default options, against a plain round trip through CTranslate2.

    python benchmarks/round_trip.py moss.en.jsonl --lang en

Both get the same checkpoints, sentences and cores, in float32, and take turns. The peer has beam 4,
and the best of several batch sizes. Our first turn compiles, and is not counted.
"""

import functools
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ctranslate2_peer import Peer

from pivotcomp import Budget, Compressor
from pivotcomp.cli import options, scoring
from pivotcomp.cli.process import Parser, cache_compilations, run_command
from pivotcomp.evaluation.sets import read_set
from pivotcomp.evaluation.tables import table
from pivotcomp.translators.loading import load_routes

BEAM = 4


def seconds(run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    elapsed = time.perf_counter() - started
    print(f"{elapsed:.1f} s", file=sys.stderr)
    return elapsed


def main() -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("set", type=Path, help="its dev split is used")
    parser.add_argument("--lang", type=options.language, default="en")
    parser.add_argument("--every", type=scoring.count, default=2, help="take each Nth sentence")
    parser.add_argument("--turns", type=scoring.count, default=2)
    parser.add_argument("--peer-batches", type=scoring.count, nargs="+", default=[8, 32])
    args = parser.parse_args()
    cache_compilations()
    items = read_set(args.set, split="dev", lang=args.lang).items
    sources = [item.source for item in items[:: args.every]]
    (route,) = load_routes(args.lang, [], None, None, "float32")
    there, back = Peer(route.forward), Peer(route.backward)
    ours = functools.partial(Compressor(args.lang).compress, sources, Budget(rate=0.75))

    def peer(size: int) -> None:
        back.translate(there.translate(sources, BEAM, size), BEAM, size)

    ours()
    turns = [
        (seconds(ours), min(seconds(functools.partial(peer, n)) for n in args.peer_batches))
        for _ in range(args.turns)
    ]
    speeds = [len(sources) / statistics.median(times) for times in zip(*turns, strict=True)]
    ratios = sorted(own / peers for own, peers in turns)
    row = [args.lang, str(len(sources)), *(f"{speed:.2f}" for speed in speeds)]
    header = ["", "sentences", "ours a second", "the peer's", "our time over the peer's"]
    print(table(header, [[*row, f"{ratios[0]:.2f} to {ratios[-1]:.2f}"]]))
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
