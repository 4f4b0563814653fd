"""Runs a system over MOSS, DUC-2004 and Google, and prints the table for the docs.

    python benchmarks/quality.py DATA --out runs/quality/default
    python benchmarks/quality.py DATA --out runs/quality/edit --method edit --sets moss.en

DATA, or DATA/eval, holds duc2004.jsonl, google.jsonl, and the moss folder or moss.LANG.jsonl. For
each set, the --out folder keeps every result (SET.results.json), the last run's outputs (SET.txt)
and their report (SET.report.json). Run the same command again to resume, or to score the kept
outputs with other judges. --lang keeps only the sets of that language.
"""

import argparse
import dataclasses
import functools
import re
import sys
from pathlib import Path
from typing import Any

from pivotcomp import Budget
from pivotcomp.cli import options, scoring
from pivotcomp.cli.process import Parser, run_command
from pivotcomp.errors import UsageError
from pivotcomp.evaluation import runs
from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.report import Report, evaluate
from pivotcomp.evaluation.sets import Item, read_set
from pivotcomp.evaluation.tables import figure, format_left_out, table
from pivotcomp.files import atomic_write, write_json


@dataclasses.dataclass(frozen=True)
class Task:
    lang: str
    budget: dict[str, Any]
    recipe: Recipe = dataclasses.field(default_factory=Recipe)


# Each rate is about that of the set's references.
TASKS = {
    "moss.en": Task("en", {"rate": 0.72}),
    "moss.fr": Task("fr", {"rate": 0.8}),
    "moss.de": Task("de", {"rate": 0.72}),
    "duc2004": Task("en", {"max_bytes": 75}, Recipe(max_bytes=75)),
    "google": Task("en", {"rate": 0.45}),
}
COLUMNS = ["char-CR", "RS-R", "D2-R", "R2-F1", "rouge1-R", "rouge2-R", "rouge2-F", "rougeL-R"]
COLUMNS += ["token-F1", "whole", "entailed", "unchanged", "missed", "shortened", "prefixes"]
COLUMNS += ["landed"]  # under --soft: within 15% of the target
# Options that do not change what the system writes, and so may differ when a run is resumed.
NOT_SETTINGS = {"data", "out", "sets", "split", "limit", "judges", "rate", "lang", "batch_size"}
NOT_SETTINGS |= {"words"}


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder of the sets")
    parser.add_argument("--out", type=Path, required=True, help="a folder for this system")
    parser.add_argument("--sets", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--split", default="test", help="default: test; only MOSS has a dev")
    parser.add_argument("--limit", type=scoring.count, help="use this many sentences of each set")
    parser.add_argument("--rate", type=scoring.rate, help="instead of each set's own budget")
    parser.add_argument(
        "--words",
        type=scoring.count,
        default=10,
        help="`shortened` counts the sentences of this many words or more (default: 10)",
    )
    scoring.add_judges_option(parser)
    options.add_model_options(parser)
    options.add_method_options(parser)
    parser.set_defaults(lang=None)
    return parser.parse_args(argv)


def read_items(data: Path, name: str, split: str | None, limit: int | None) -> list[Item]:
    """The split, or `limit` sentences spread evenly over it, so that every domain has its share."""
    folder = data / "eval" if (data / "eval").is_dir() else data
    path = folder / f"{name}.jsonl"
    if name.startswith("moss.") and not path.exists() and (folder / "moss").is_dir():
        path = folder / "moss"
    items = read_set(path, split=split, lang=TASKS[name].lang).items
    count = min(limit or len(items), len(items))
    return [items[i * len(items) // count] for i in range(count)]


def run_set(args: argparse.Namespace, name: str, items: list[Item]) -> Report:
    budget = TASKS[name].budget if args.rate is None else {"rate": args.rate}
    settings = {key: str(value) for key, value in vars(args).items() if key not in NOT_SETTINGS}
    # Built on first use, so that scoring a finished run loads no translator.
    compressor = functools.cache(lambda: options.compressor_from(args, lang=TASKS[name].lang))

    def compress(sources: list[str]) -> list[runs.Record]:
        return [result.to_dict() for result in compressor().compress(sources, Budget(**budget))]

    sources = [item.source for item in items]
    path = args.out / f"{name}.results.json"
    results = runs.resume(path, settings | {"budget": budget}, sources, compress)
    outputs = [result["text"] for result in results]
    with atomic_write(args.out / f"{name}.txt") as stream:
        stream.writelines(f"{output}\n" for output in outputs)
    report = evaluate(items, outputs, recipe=TASKS[name].recipe, judges=args.judges)
    report["missed"] = _percent([result["status"] == "missed" for result in results])
    long = [r for s, r in zip(sources, results, strict=True) if len(s.split()) >= args.words]
    report["shortened"] = _percent([result["status"] == "shortened" for result in long])
    aimed = long if args.soft else []
    report["landed"] = _percent(
        [abs(r["length"] - r["budget"]) <= 0.15 * r["budget"] for r in aimed]
    )
    report["prefixes"] = _percent(list(map(_is_prefix, sources, outputs)))
    write_json(args.out / f"{name}.report.json", report)
    return report


def _is_prefix(source: str, output: str) -> bool:
    """Whether it is the source's first words, and not all of them, whatever its punctuation."""
    old, new = (re.findall(r"\w+", text.lower()) for text in (source, output))
    return old[: len(new)] == new != old


def _percent(verdicts: list[bool]) -> float | None:
    return 100 * sum(verdicts) / len(verdicts) if verdicts else None


def format_table(reports: dict[str, Report]) -> str:
    names = [n for n in COLUMNS if any(report[n] is not None for report in reports.values())]
    rows = [
        [name, label, str(report["n"]), *(figure(n, scores.get(n)) for n in names)]
        for name, report in reports.items()
        for label in ("system", "prefix", "human")
        if (scores := report.get(label, report))
    ]
    notes = [
        f"{name}: {line}"
        for name, report in reports.items()
        for line in format_left_out(report["left_out"]).splitlines()
    ]
    return "\n".join([table(["set", "", "n", *names], rows, labels=2), "", *notes]).strip()


def run(args: argparse.Namespace) -> int:
    names = [name for name in args.sets if args.lang in (None, TASKS[name].lang)]
    if not names:
        raise UsageError(f"none of {', '.join(args.sets)} is in {args.lang}")
    sets = {name: read_items(args.data, name, args.split, args.limit) for name in names}
    args.out.mkdir(parents=True, exist_ok=True)
    print(format_table({name: run_set(args, name, items) for name, items in sets.items()}))
    return 0


def main(argv: list[str] | None = None) -> int:
    return run_command(lambda: run(parse_arguments(argv)))


if __name__ == "__main__":
    sys.exit(main())
