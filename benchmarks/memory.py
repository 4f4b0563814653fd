"""Time and peak memory of `pivotcomp compress` against its input: see docs/performance.md.

    python benchmarks/memory.py captions.tsv --over 0.02

Lines are drawn from the first column of a file of English captions. The share `--over` of them is
longer than the budget, and goes through the pack that ships. Other options go to `compress`.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from pivotcomp.evaluation.tables import table
from pivotcomp.files import read_lines

BUDGET = 60
LONGEST = 80


def peak_mebibytes(path: Path, options: list[str]) -> float:
    command = [sys.executable, "-m", "pivotcomp", "compress", str(path), "-o", f"{path}.out"]
    command += ["--model", "captions-en-fr", "--max-chars", str(BUDGET), *options]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit("pivotcomp compress failed")
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("captions")
    parser.add_argument("--over", type=float, default=0.02)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    args, options = parser.parse_known_args()

    captions = [row.partition("\t")[0] for row in read_lines(args.captions)]
    short = [caption for caption in captions if len(caption) <= BUDGET]
    long = [caption for caption in captions if BUDGET < len(caption) <= LONGEST]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for size in args.sizes:
            rng, path = random.Random(0), Path(folder) / f"{size}.txt"
            lines = (rng.choice(long if rng.random() < args.over else short) for _ in range(size))
            path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            started, peak = time.perf_counter(), peak_mebibytes(path, options)
            rows.append([f"{size:,}", f"{time.perf_counter() - started:.0f}", f"{peak:.0f}"])
    print(table(["lines", "seconds", "peak MiB"], rows))


if __name__ == "__main__":
    main()
