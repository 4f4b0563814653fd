"""Where results go: the rewritten file or `--json`, `--diff`, `--report`, and the messages."""

import argparse
import collections
import contextlib
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO

from tqdm import tqdm

from pivotcomp.cli import options
from pivotcomp.errors import UsageError
from pivotcomp.files import STANDARD_STREAM, TextFile, atomic_write
from pivotcomp.formats.diff import diff
from pivotcomp.formats.jobs import Done, Outcome, json_line
from pivotcomp.formats.report import report

logger = logging.getLogger(__name__)

SOMETHING_MISSED = 3


def add_output_options(parser: argparse.ArgumentParser) -> None:
    """FILE, and the options on what is written where."""
    add = parser.add_argument
    add(
        "file", metavar="FILE", nargs="?", default=STANDARD_STREAM, help="(default: standard input)"
    )
    add(
        "-o",
        "--output",
        metavar="OUT",
        default=STANDARD_STREAM,
        help="written in FILE's encoding, and may be FILE (default: standard output, in UTF-8)",
    )
    options.add_encoding_option(parser)
    add("--json", action="store_true", help="write one object for each result instead")
    add("--diff", action="store_true", help="show the changes and the misses on standard output")
    add("--report", metavar="OUT.html", help="write a page of the misses and the changes")
    add("--strict", action="store_true", help="exit with 3 if something is still over its limit")


class Outputs:
    """Takes finished jobs in order."""

    def __init__(self, args: argparse.Namespace, file: TextFile, stream: TextIO) -> None:
        self._args, self._file, self._stream = args, file, stream
        self._to_file = args.output != STANDARD_STREAM
        self._as_saved = self._to_file and not args.json
        self._started = False
        self.counts = collections.Counter(
            dict.fromkeys(("shortened", "fits", "skipped", "missed"), 0)
        )
        self.add_row: Callable[[Outcome], None] | None = None

    def write(self, batch: Sequence[Done]) -> None:
        batch = [self._encodable(done) for done in batch]
        outcomes = [outcome for done in batch for outcome in done.outcomes]
        with tqdm.external_write_mode(sys.stdout):
            if self._args.json:
                self._stream.writelines(json_line(outcome.record()) for outcome in outcomes)
            elif self._to_file or not self._args.diff:
                self._write_text("".join(done.text for done in batch))
            self._stream.flush()
            if self._args.diff:
                colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
                sys.stdout.writelines(
                    diff(outcome, colour) for outcome in filter(_is_notable, outcomes)
                )
                sys.stdout.flush()
        for outcome in outcomes:
            self._count(outcome)
            if self.add_row and _is_notable(outcome):
                self.add_row(outcome)

    def summary(self) -> str:
        """The count of each status."""
        return ", ".join(f"{count} {label}" for label, count in self.counts.items())

    def _write_text(self, text: str) -> None:
        if self._as_saved:
            mark = "" if self._started else self._file.mark
            self._stream.buffer.write(self._file.codec.encode(mark + text)[0])
            self._started = True
        else:
            unfinished = self._stream.isatty() and text[-1:] not in "\n"
            self._stream.write(text + "\n" * unfinished)  # A prompt should start its own line.

    def _encodable(self, done: Done) -> Done:
        """Leaves alone what could not be saved in the file's own encoding."""
        try:
            if self._as_saved and done.text != done.source:
                self._file.codec.encode(done.text)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            cause = f"the shorter wording needs {character!r}, which {self._file.codec.name} lacks"
            undone = [o.undone(cause) if _is_notable(o) else o for o in done.outcomes]
            return Done(done.source, done.source, undone)
        return done

    def _count(self, outcome: Outcome) -> None:
        result, nbest = outcome.result, self._args.nbest
        self.counts[outcome.label] += 1
        if result.status == "shortened" and 1 < nbest > len(result.alternatives):
            self.counts[f"with fewer than {nbest} alternatives"] += 1
        if result.status == "missed":
            wanted = f"within {result.budget} {result.unit}"
            wanted = "shorter" if self._args.soft or result.budget is None else wanted
            state = "unchanged at" if result.text == result.source else "only down to"
            cause = f"found nothing {wanted}, so it is {state} {result.length} {result.unit}"
            logger.warning(f"{self._file.name}, {outcome.place}: missed: {outcome.cause or cause}")


@contextlib.contextmanager
def open_outputs(args: argparse.Namespace, file: TextFile) -> Iterator[Outputs]:
    """Files appear only if the block succeeds, and then the closing count is given."""
    _check_targets(args)
    with contextlib.ExitStack() as stack:
        outputs = Outputs(args, file, stack.enter_context(atomic_write(args.output)))
        if args.report:
            page = stack.enter_context(atomic_write(args.report))
            outputs.add_row = stack.enter_context(report(page, file.name, outputs.summary))
        yield outputs
        outputs.write([])  # A file may hold a byte order mark and nothing else.
    logger.info(outputs.summary())


def _check_targets(args: argparse.Namespace) -> None:
    if args.diff and args.json and args.output == STANDARD_STREAM:
        raise UsageError("--diff and --json would both print; give -o for the JSON")
    if args.report == STANDARD_STREAM:
        raise UsageError("--report needs a file's name, such as report.html")
    if args.report and os.path.realpath(args.report) in map(
        os.path.realpath, (args.file, args.output)
    ):
        raise UsageError(f"--report {args.report} would replace the input or the output")


def _is_notable(outcome: Outcome) -> bool:
    result = outcome.result
    return result.status == "missed" or result.text != result.source or outcome.change == "extended"
