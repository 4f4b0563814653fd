"""The figures in docs/tightening.md.

python benchmarks/tightening.py thresholds SET     the 2011 paper's Table 2
python benchmarks/tightening.py savings SET        what the safe substitutions save
python benchmarks/tightening.py building BITEXT    time and memory, at several sizes
"""

import argparse
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pivotcomp.compression.baselines import WINDOW, shorten_without_translators
from pivotcomp.errors import PivotcompError
from pivotcomp.evaluation.entailment import EntailmentJudge
from pivotcomp.evaluation.prefix import kept
from pivotcomp.evaluation.pretrained import Unavailable
from pivotcomp.evaluation.sets import read_set
from pivotcomp.evaluation.tables import table
from pivotcomp.evaluation.whole import WholeJudge
from pivotcomp.text import tidy
from pivotcomp.tightening.paraphraser import Paraphraser
from pivotcomp.training.bitext import read_bitext

THRESHOLDS = (0.95, 0.85, 0.75, 0.65, 0.0)
SLACK = WINDOW["chars"] // 2


def thresholds(args: argparse.Namespace) -> str:
    """Each row's deletions are within 5 characters of its substitutions, sentence by sentence."""
    from pivotcomp.syntax.parser import load_parser

    sources, parser = _sources(args), load_parser(args.lang)
    sample = sources[: args.judged]
    judges = WholeJudge(args.lang), EntailmentJudge(args.lang)
    rows = []
    for threshold in (None, *THRESHOLDS):
        paraphraser = Paraphraser(args.lang, args.paraphrases, threshold)
        texts = _tighten(sources, paraphraser)
        tight = texts[: args.judged]
        # Where the window reaches the source, `delete` must still drop something.
        limits = [
            len(source) if text == source else min(len(text) + SLACK, len(source) - 1)
            for source, text in zip(sample, tight, strict=True)
        ]
        deleted = shorten_without_translators(
            "delete", sample, limits, "chars", [()] * len(sample), paraphraser, parser
        )
        near = [abs(len(a) - len(b)) <= SLACK for a, b in zip(tight, deleted, strict=True)]
        row = ["safe" if threshold is None else f"{threshold:.2f}", _rate(sources, texts)]
        for outputs in (tight, deleted):
            row += [_rate(sample, outputs), *(_percent(judge(sample, outputs)) for judge in judges)]
        rows.append([*row, _percent(near)])
    scores = ("rate", "whole", "entailed")
    header = [f"{method} {score}" for method in ("tighten", "delete") for score in scores]
    return table(["threshold", "rate, all", *header, "within 5"], rows)


def savings(args: argparse.Namespace) -> str:
    sources = _sources(args)
    texts = _tighten(sources, Paraphraser(args.lang, args.paraphrases))
    changed = [text != source for source, text in zip(sources, texts, strict=True)]
    return table(
        ["sentences", "changed", "rate"],
        [[str(len(sources)), _percent(changed), _rate(sources, texts)]],
    )


def building(args: argparse.Namespace) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for size in args.pairs:
            path = Path(folder, "bitext.tsv")
            pairs = itertools.islice(read_bitext(args.bitext), size)
            path.write_text("".join(f"{a}\t{b}\n" for a, b in pairs), encoding="utf-8")
            options = [str(path), "--lang", args.lang, "-o", str(Path(folder, "table"))]
            child = subprocess.Popen([sys.executable, "-m", "pivotcomp", "paraphrases", *options])
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                raise PivotcompError("the build failed")
            seconds, gib = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20  # on Linux
            rows.append(
                [f"{size:,}", f"{seconds:.0f}", f"{1e3 * seconds / size:.2f}", f"{gib:.2f}"]
            )
    return table(["pairs", "CPU seconds", "ms a pair", "peak GiB"], rows)


def _sources(args: argparse.Namespace) -> list[str]:
    """In a fixed random order, so that the first are a sample."""
    sources = [tidy(item.source) for item in read_set(args.set, lang=args.lang).items]
    return random.Random(0).sample(sources, len(sources))[: args.sentences]


def _tighten(sources: Sequence[str], paraphraser: Paraphraser) -> list[str]:
    count = len(sources)
    return shorten_without_translators(
        "tighten", sources, [None] * count, "chars", [()] * count, paraphraser, None
    )


def _rate(sources: Sequence[str], outputs: Sequence[str]) -> str:
    return f"{statistics.fmean(map(kept, sources, outputs)):.3f}"


def _percent(verdicts: Sequence[bool]) -> str:
    return f"{100 * statistics.fmean(verdicts):.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    checks = parser.add_subparsers(dest="check", required=True)
    for run in (thresholds, savings, building):
        check = checks.add_parser(run.__name__)
        check.add_argument("--lang", default="en")
        check.set_defaults(run=run)
        if run is building:
            check.add_argument("bitext")
            check.add_argument("--pairs", type=int, nargs="+", default=[20_000, 60_000, 200_000])
        else:
            check.add_argument("set", type=Path)
            check.add_argument("--sentences", type=int, help="a random sample (default: all)")
            check.add_argument("--paraphrases", action="append", default=[])
        if run is thresholds:
            check.add_argument("--judged", type=int, default=50, help="how many the judges see")
    args = parser.parse_args()
    try:
        print(args.run(args))
    except (PivotcompError, Unavailable) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
