"""`pivotcomp compress`: lines, documents and string tables."""

import argparse
import functools
import logging
from collections.abc import Callable, Iterable

from pivotcomp.cli import options
from pivotcomp.cli.jobs import run_jobs
from pivotcomp.cli.outputs import add_output_options
from pivotcomp.files import TextFile, plain_suffix
from pivotcomp.formats import lines, markdown, plain_text, string_tables
from pivotcomp.formats.jobs import Job

logger = logging.getLogger(__name__)

_FORMATS = ("lines", "text", "markdown", "jsonl")
_BY_SUFFIX = {".md": "markdown", ".markdown": "markdown"}
_BY_SUFFIX |= dict.fromkeys(string_tables.SUFFIXES, "jsonl")


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "compress",
        help="shorten sentences, documents or string tables to a budget",
        description="Shorten each line, paragraph or record to a budget. Those that fit come back "
        "unchanged.",
    )
    add_output_options(parser)
    parser.add_argument(
        "--as",
        dest="format",
        type=str.lower,
        choices=_FORMATS,
        help="what FILE holds (default: markdown for .md, jsonl for .jsonl, otherwise lines)",
    )
    options.add_budget_options(parser)
    options.add_model_options(parser)
    options.add_method_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    suffix = plain_suffix(args.file)
    read = _reader(args.format or _BY_SUFFIX.get(suffix, "lines"), args)
    if suffix in (".srt", ".vtt") and not args.format:
        logger.warning(f"{args.file} is read line by line; `pivotcomp subtitles` reads its cues")
    return run_jobs(args, read)


def _reader(name: str, args: argparse.Namespace) -> Callable[[TextFile], Iterable[Job | str]]:
    if name != "jsonl":
        read = {"lines": lines.read, "text": plain_text.read, "markdown": markdown.read}[name]
        return functools.partial(read, budget=options.budget_from(args))
    budget, settings = options.budget_from(args, optional=True), options.check_settings(args)
    return functools.partial(string_tables.read, budget=budget, needs_budget=settings.needs_budget)
