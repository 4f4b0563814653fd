"""The groups of options that commands share."""

import argparse
import dataclasses
from typing import TYPE_CHECKING, Any

from pivotcomp import languages
from pivotcomp.cli.process import cache_compilations
from pivotcomp.compression.budget import Budget
from pivotcomp.compression.settings import BATCH_SIZE, BEAM, METHODS, PRECISIONS, Settings
from pivotcomp.errors import UsageError
from pivotcomp.files import STANDARD_STREAM

if TYPE_CHECKING:
    from pivotcomp.compression.compressor import Compressor

_MODEL_OPTIONS = ("lang", "pivot", "model", "forward", "backward")
_SETTINGS = tuple(field.name for field in dataclasses.fields(Settings))


def language(text: str) -> str:
    """A language code, as the type of an option."""
    try:
        return languages.code(text)
    except UsageError as error:
        raise argparse.ArgumentTypeError(error) from None


def add_file_options(parser: argparse.ArgumentParser) -> None:
    """FILE, --output and --encoding."""
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs="?",
        default=STANDARD_STREAM,
        help="one sentence a line (default: standard input)",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        default=STANDARD_STREAM,
        help="written in UTF-8 (default: standard output)",
    )
    add_encoding_option(parser)


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    """--encoding."""
    parser.add_argument(
        "--encoding",
        metavar="E",
        default="utf-8",
        help="of the input, unless it has a byte order mark (default: utf-8)",
    )


def add_budget_options(parser: argparse.ArgumentParser) -> None:
    """One of the four limits, and --unit."""
    group = parser.add_argument_group("budget (all but --method tighten and --no-delete need one)")
    limits = group.add_mutually_exclusive_group()
    limits.add_argument("--rate", metavar="R", type=float, help="the share to keep, such as 0.75")
    limits.add_argument("--max-chars", metavar="N", type=int, help="characters, blanks included")
    limits.add_argument("--max-words", metavar="N", type=int, help="blank-separated words")
    limits.add_argument("--max-bytes", metavar="N", type=int, help="bytes of UTF-8")
    group.add_argument(
        "--unit",
        type=str.lower,
        choices=("chars", "words"),
        default="",
        help="what --rate counts (default: chars)",
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """The languages and the translators."""
    add = parser.add_argument_group("model").add_argument
    add("--lang", type=language, default="en", help="the input's language (default: en)")
    add("--pivot", metavar="LANG", help="the language to go through, or several with commas")
    add("--model", metavar="PACK", help="a pack's folder or name, or a work directory")
    add("--forward", metavar="M", help="the translator into the pivot: a hub name or a folder")
    add("--backward", metavar="M", help="the translator back")
    add_device_options(parser)


def add_direction_options(parser: argparse.ArgumentParser) -> None:
    for flag, name in (("--from", "source"), ("--to", "target")):
        parser.add_argument(flag, dest=name, metavar="LANG", type=language, required=True)


def add_device_options(parser: argparse.ArgumentParser) -> None:
    """--precision and --batch-size."""
    add = parser.add_argument_group("device").add_argument
    add("--precision", type=str.lower, choices=PRECISIONS, default=PRECISIONS[0])
    add(
        "--batch-size",
        metavar="N",
        type=int,
        default=BATCH_SIZE,
        help="the most sentences searched at once (default: %(default)s)",
    )


def add_method_options(parser: argparse.ArgumentParser) -> None:
    """How to search."""
    add = parser.add_argument_group("method").add_argument
    add("--method", type=str.lower, choices=METHODS, default="auto", help="(default: auto)")
    add("--pivots", metavar="K", type=int, default=1, help="translations to mix (default: 1)")
    add("--beam", metavar="B", type=int, default=BEAM, help="search width (default: %(default)s)")
    add("--dual", action="store_true", help="shorten the pivots too")
    add(
        "--pivot-rate", metavar="R", type=float, help="for --dual (default: the rate's square root)"
    )
    add("--soft", action="store_true", help="make the budget only a target, as the paper does")
    add("--nbest", metavar="N", type=int, default=1, help="alternatives to give (default: 1)")
    add("--keep", metavar="TERM", action="append", default=[], help="must survive; may be repeated")
    add("--syntax", metavar="MODEL", help="from `pivotcomp syntax`, or none (default: ours)")
    add(
        "--paraphrases",
        metavar="TABLE",
        action="append",
        default=[],
        help="from `pivotcomp paraphrases`, a file of two columns, or none; may be repeated",
    )
    add("--threshold", metavar="T", type=float, help="the least likeness of a mined paraphrase")
    add("--no-delete", action="store_true", help="allow substitutions only")


def budget_from(args: argparse.Namespace, optional: bool = False) -> Budget | None:
    """The budget that the options describe. Some methods need none, and some input has its own."""
    fields = {field.name: getattr(args, field.name) for field in dataclasses.fields(Budget)}
    if any(value not in (None, "") for value in fields.values()):
        return Budget(**fields)
    if check_settings(args).needs_budget and not optional:
        raise UsageError(
            "one of the arguments --rate --max-chars --max-words --max-bytes is required"
        )
    return None


def check_settings(args: argparse.Namespace) -> Settings:
    """Refuses wrong method and device options, without importing JAX."""
    return Settings(**{name: getattr(args, name) for name in _SETTINGS})


def compressor_from(args: argparse.Namespace, **overrides: Any) -> "Compressor":
    """The compressor that the options describe."""
    from pivotcomp.compression.compressor import Compressor

    cache_compilations()
    return Compressor(
        **{name: getattr(args, name) for name in _MODEL_OPTIONS + _SETTINGS} | overrides
    )
