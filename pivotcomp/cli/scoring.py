"""The options that `evaluate`, `tune` and `study` share: which set, and how to score it."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from pivotcomp.evaluation.measures import JUDGED
from pivotcomp.evaluation.sets import EvaluationSet, read_set

if TYPE_CHECKING:
    from pivotcomp.evaluation.overlap import Recipe


def add_set_options(parser: argparse.ArgumentParser, split: str) -> None:
    """Adds SET, --references and --split. `split` says what happens without --split."""
    parser.add_argument(
        "set", metavar="SET", help="JSON lines, a folder of MOSS, or a source sentence a line"
    )
    parser.add_argument(
        "--references",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="for a plain SET: a file for each writer, line for line",
    )
    parser.add_argument("--split", help=f"use only this split, such as test (default: {split})")


def add_set_language_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lang", help="the language to take from MOSS, or of a set that names none (default: en)"
    )


def set_from(args: argparse.Namespace) -> EvaluationSet:
    return read_set(
        args.set,
        references=args.references,
        split=args.split,
        lang=args.lang,
        encoding=args.encoding,
    )


def add_recipe_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("overlap")
    group.add_argument(
        "--bytes",
        type=count,
        metavar="N",
        help="cut outputs and references to N bytes (75 for DUC)",
    )
    group.add_argument("--stem", action="store_true", help="Porter-stem English words")
    group.add_argument(
        "--pooled",
        action="store_true",
        help="sum ROUGE's counts over the references; with --stem, this is like ROUGE-1.5.5 -m",
    )


def recipe_from(args: argparse.Namespace) -> "Recipe":
    from pivotcomp.evaluation.overlap import Recipe

    return Recipe(max_bytes=args.bytes, stem=args.stem, pooled=args.pooled)


def add_judges_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--judges",
        type=_judges,
        default=JUDGED,
        metavar="LIST",
        help=f"the measures that need a model, or none (default: {','.join(JUDGED)})",
    )


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, allow_nan=False))


def rate(text: str) -> float:
    """An argument above 0 and at most 1."""
    value = float(text)
    if not 0 < value <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not a rate above 0 and at most 1")
    return value


def count(text: str) -> int:
    """An argument of 1 or more."""
    value = int(text)
    if value < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return value


def _judges(text: str) -> tuple[str, ...]:
    asked = set(text.lower().replace(",", " ").split()) - {"none"}
    if unknown := sorted(asked - {name.lower() for name in JUDGED}):
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not {', '.join(JUDGED)} or none")
    return tuple(name for name in JUDGED if name.lower() in asked)
