"""`pivotcomp study`: exports a rating sheet, and reports on the ratings."""

import argparse
import os
from pathlib import Path

from pivotcomp.cli import options, scoring
from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.evaluation import study
from pivotcomp.evaluation.sheets import read_sheet
from pivotcomp.files import atomic_write

_BUILT_IN = ("prefix", "reference")


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "study",
        help="run a human study: export a rating sheet, report on the ratings",
        description="A human study as the papers ran it, on five-point scales.",
    )
    steps = parser.add_subparsers(dest="step", required=True)
    _add_export(steps.add_parser("export", help="write a blind, shuffled sheet and its key"))
    _add_report(steps.add_parser("report", help="read the sheets; print means and t-tests"))
    parser.set_defaults(run=run)


def _add_export(parser: argparse.ArgumentParser) -> None:
    scoring.add_set_options(parser, split="all")
    parser.add_argument(
        "systems", metavar="HYP", nargs="+", help="each system's outputs, as FILE or NAME=FILE"
    )
    parser.add_argument("-o", "--output", required=True, metavar="SHEET.csv", help="for raters")
    parser.add_argument("--key", required=True, metavar="KEY.json", help="keep it from raters")
    parser.add_argument(
        "--sentences", type=scoring.count, default=100, metavar="N", help="default: 100"
    )
    parser.add_argument(
        "--criterion",
        choices=("importance", "meaning"),
        default="importance",
        help="what is rated beside grammaticality (default: importance)",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the sample and order (default: 0)")
    scoring.add_set_language_option(parser)
    options.add_encoding_option(parser)


def _add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY.json")
    parser.add_argument("sheets", metavar="SHEET.csv", nargs="+", help="one for each rater")
    options.add_encoding_option(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    (_export if args.step == "export" else _report)(args)
    return 0


def _export(args: argparse.Namespace) -> None:
    paths = _system_paths(args.systems)
    if os.path.realpath(args.output) == os.path.realpath(args.key):
        raise UsageError("the sheet and the key must be two files")
    for path in (args.output, args.key):
        # Ratings cannot be made again, and are of no use without their key.
        if Path(path).is_file():
            raise PivotcompError(f"{path} exists already: delete it, or choose another name")
    chosen = scoring.set_from(args)
    systems = {name: chosen.read_outputs(path, args.encoding) for name, path in paths.items()}
    criteria = ("grammaticality", args.criterion)
    design = study.design_study(chosen.items, systems, criteria, args.sentences, args.seed)
    with atomic_write(args.key) as key, atomic_write(args.output) as sheet:
        study.write_key(design, key)
        study.write_sheet(design, sheet)


def _system_paths(arguments: list[str]) -> dict[str, str]:
    paths: dict[str, str] = {}
    for argument in arguments:
        name, _, path = argument.partition("=")
        if not name or not path or Path(argument).exists():
            name, path = Path(argument).stem, argument
        if name in paths or name in _BUILT_IN:
            raise UsageError(f"there is a system called {name!r} already: use NAME={path}")
        paths[name] = path
    return paths


def _report(args: argparse.Namespace) -> None:
    if len(set(map(os.path.realpath, args.sheets))) < len(args.sheets):
        raise UsageError("a sheet is named twice; give one for each rater")
    design = study.read_key(args.key)
    sheets = [read_sheet(path, design, args.encoding) for path in args.sheets]

    from pivotcomp.evaluation.ratings import format_summary, summarize

    summary = summarize(design, sheets)
    if args.json:
        scoring.print_json(summary)
    else:
        print(format_summary(summary))
