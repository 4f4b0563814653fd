"""`pivotcomp subtitles`: cues within a reading speed and line limits."""

import argparse
import functools
import logging

from pivotcomp.cli import options
from pivotcomp.cli.jobs import run_jobs
from pivotcomp.cli.lines import check_input
from pivotcomp.cli.outputs import SOMETHING_MISSED, add_output_options
from pivotcomp.errors import UsageError
from pivotcomp.files import TextFile
from pivotcomp.formats.changes import printable
from pivotcomp.formats.jobs import json_line
from pivotcomp.formats.subtitles import scenes
from pivotcomp.formats.subtitles.cues import Cue, read_cues
from pivotcomp.formats.subtitles.layout import Limits
from pivotcomp.formats.subtitles.turns import read_markup, shown_lines

logger = logging.getLogger(__name__)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "subtitles",
        help="fit SRT or WebVTT cues to a reading speed and line limits",
        description="Break or shorten the cues that are too long to read. Cues that comply, or "
        "that cannot be made to, come back unchanged.",
    )
    add_output_options(parser)
    add = parser.add_argument_group("limits").add_argument
    for flag, kind, default, what in (
        ("--cps", float, Limits.cps, "characters a second"),
        ("--line-length", int, Limits.line_length, "characters a line"),
        ("--lines", int, Limits.lines, "lines a cue"),
    ):
        add(flag, metavar="N", type=kind, default=default, help=f"{what} (default: {default})")
    add("--extend", action="store_true", help="first lengthen a cue into the gap after it")
    add("--check", action="store_true", help="only list the cues that break a limit")
    options.add_model_options(parser)
    options.add_method_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    limits = Limits(args.cps, args.line_length, args.lines)
    if args.check:
        return _check(args, limits)
    return run_jobs(args, functools.partial(scenes.read, limits=limits, extend=args.extend))


def _check(args: argparse.Namespace, limits: Limits) -> int:
    for name in ("extend", "diff", "report"):
        if getattr(args, name):
            raise UsageError(f"--check changes nothing, so it does not go with --{name}")
    file = TextFile(args.file, args.encoding)
    check_input(file, read_cues)
    count = broken = 0
    for cue in (cue for cue in read_cues(file) if isinstance(cue, Cue)):
        lines = shown_lines(read_markup(cue))
        count += 1
        if faults := limits.faults(lines, cue.end - cue.start):
            broken += 1
            place = {"line": cue.timing.number, "start": cue.start / 1000, "end": cue.end / 1000}
            if args.json:
                print(json_line(place | {"source": "\n".join(lines), "faults": faults}), end="")
            else:
                print(printable(f"line {place['line']}, at {cue.time}: {'; '.join(faults)}"))
    logger.info(f"{broken} of {count} cues break a limit")
    return SOMETHING_MISSED if args.strict and broken else 0
