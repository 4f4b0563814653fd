"""Decoding speed, against Marian and CTranslate2 on the same weights, sentences and cores.

    python benchmarks/decode_throughput.py --peers --captions dev.en --prose news.en

`--peers` needs the `benchmarks` extra, and downloads the English route. Without it, only our own
search is timed: `ten-pivots`, and a sweep over K, beam and batch. A `ratio` is our speed over the
peer's. docs/performance.md explains each row.
"""

import argparse
import functools
import itertools
import json
import os
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import ctranslate2_peer
import marian_peer
import our_jobs
from race import CORES, Race, Table, measure_peak_flops, require

from pivotcomp.cli.process import Parser, run_command
from pivotcomp.cli.scoring import count
from pivotcomp.compression.settings import BEAM, PRECISIONS
from pivotcomp.errors import PivotcompError
from pivotcomp.files import read_lines
from pivotcomp.translators import routes

EXAMPLES = Path(__file__).parents[1] / "examples"
WORKS = ("cgru-decode", "t5-translate", "compress", "one-sentence", "ten-pivots", "search")
CGRU_BEAM = 5
PAPER_LENGTHS = (14, 28)


def spread(lines: Sequence[str], wanted: int) -> list[str]:
    """So many lines from all through a file, repeated if it has too few."""
    if (distinct := len(set(lines))) < wanted:
        print(f"only {distinct} sentences, and repeats flatter a batch", file=sys.stderr)
    return list(itertools.islice(itertools.cycle(lines[:: max(len(lines) // wanted, 1)]), wanted))


def sentences(path: Path) -> list[str]:
    """A file's lines, the first column of a bitext, or the sources of an evaluation set."""
    lines = [line for line in read_lines(path) if line.strip()]
    if not lines:
        raise PivotcompError(f"{path}: no sentences")
    if ".jsonl" in path.suffixes:
        return [json.loads(line)["source"] for line in lines]
    return [line.split("\t")[0] for line in lines]


def cgru_races(folder: Path, sizes: Sequence[str], captions: Sequence[str]) -> Iterator[Race]:
    pack, paper, words = our_jobs.export_models(folder)
    choose = random.Random(0).choices
    # Each length fills whole batches, since Marian limits an output by its batch's longest source.
    made_up = [" ".join(choose(words, k=length)) for length in PAPER_LENGTHS for _ in range(32)]
    for size in sizes:
        is_paper = size == "paper"
        model, texts, growth = (paper, made_up, 1) if is_paper else (pack, captions, 3)
        marian = functools.partial(marian_peer.decoding, model, texts, CGRU_BEAM, growth=growth)
        name = str(model) if is_paper else our_jobs.PACK
        yield Race(
            work="cgru-decode",
            case=f"{size} size",
            ours=functools.partial(
                our_jobs.translating, name, "float32", texts, CGRU_BEAM, is_paper
            ),
            peers={
                f"batch {n}": functools.partial(marian, n)
                for n in ((16, 32) if is_paper else (4, 16, 64))
            },
            amount=len(texts),
            flops=functools.partial(our_jobs.decoding_flops, str(model), CGRU_BEAM, texts),
            comparable=not is_paper,
        )


def ctranslate2_peers(
    folder: Path, precision: str, texts: Sequence[str], *pairs: tuple[str, str]
) -> dict:
    legs = [
        (ctranslate2_peer.convert(routes.default_checkpoint(*pair), folder), *pair)
        for pair in pairs
    ]
    job = functools.partial(ctranslate2_peer.translating, legs, precision, texts, BEAM)
    settings = [(CORES, 1, 16), (CORES, 1, 32), (1, CORES, 32)]
    return {"{} x {} threads, batch {}".format(*s): functools.partial(job, *s) for s in settings}


def races(args: argparse.Namespace, folder: Path) -> Iterator[Race]:
    captions, prose = sentences(args.captions), sentences(args.prose)
    if args.peers and "cgru-decode" in args.work:
        yield from cgru_races(folder, args.sizes, spread(captions, 2 * args.count))
    if args.peers and "t5-translate" in args.work:
        name, texts = routes.default_checkpoint("en", "fr"), spread(prose, args.count // 2 or 1)
        for precision in ("float32", "int8"):
            yield Race(
                work="t5-translate",
                case=precision,
                ours=functools.partial(our_jobs.translating, name, precision, texts, BEAM),
                peers=ctranslate2_peers(folder, precision, texts, ("en", "fr")),
                amount=len(texts),
                flops=functools.partial(our_jobs.decoding_flops, name, BEAM, texts),
            )
    if args.peers and "compress" in args.work:
        texts = spread(prose, args.count // 8 or 1)
        yield Race(
            work="compress",
            case="against a round trip",
            ours=functools.partial(our_jobs.compressing, texts),
            peers=ctranslate2_peers(folder, "float32", texts, ("en", "fr"), ("fr", "en")),
            amount=len(texts),
            comparable=False,
        )
    if args.peers and "one-sentence" in args.work:
        yield Race(
            work="one-sentence",
            case="from the command line",
            ours=functools.partial(our_jobs.starting, folder, spread(prose, 1)[0]),
            peers={"imports and weights": our_jobs.importing},
            amount=1,
            comparable=False,
            peer_compiles=True,
        )
    if "ten-pivots" in args.work:
        texts = spread(captions, args.count // 2 or 1)
        yield Race(
            work="ten-pivots",
            case="pack size",
            ours=functools.partial(our_jobs.pivoting, texts, 10),
            peers={"K = 1": functools.partial(our_jobs.pivoting, texts, 1)},
            amount=len(texts),
            comparable=False,
            peer_compiles=True,
        )


def main() -> int:
    parser = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--peers", action="store_true", help="race Marian and CTranslate2")
    add(
        "--work",
        nargs="+",
        choices=WORKS,
        help="(default: the races with --peers, else the last two)",
    )
    add("--sizes", nargs="+", choices=("pack", "paper"), default=["pack", "paper"])
    add(
        "--captions",
        "--sentences",
        type=Path,
        default=EXAMPLES / "captions.en.txt",
        help="in English, for the pack",
    )
    add(
        "--prose",
        type=Path,
        default=EXAMPLES / "evaluation" / "labelled.jsonl",
        help="in English, for T5",
    )
    add(
        "--count", type=count, default=256, help="the sweep's sentences; each race takes a multiple"
    )
    add("--turns", type=count, default=3)
    add("--json", action="store_true", help="print one object a row")
    add = parser.add_argument_group("the sweep").add_argument
    add("--pivots", nargs="+", type=count, default=[1, 10])
    add("--beams", nargs="+", type=count, default=[1, 5])
    add("--batches", nargs="+", type=count, default=[1, 32])
    add("--precision", choices=PRECISIONS[:2], default=PRECISIONS[0])
    add("--seconds", type=float, default=3, help="repeat each row for this long")
    args = parser.parse_args()
    args.work = args.work or (WORKS[:-1] if args.peers else WORKS[-2:])
    if not args.peers and not set(args.work) <= set(WORKS[-2:]):
        parser.error("that work needs --peers")
    if args.peers:
        require("pymarian", "ctranslate2", "transformers", "torch")
    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"
    table, peak = Table(args.json), measure_peak_flops()
    with tempfile.TemporaryDirectory() as folder:
        for race in races(args, Path(folder)):
            table.add(race.run(args.turns, peak))
    if "search" in args.work:
        import search_sweep

        for row in search_sweep.rows(args, sentences(args.captions)):
            table.add(row)
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
