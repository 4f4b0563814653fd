"""The `pivotcomp` command. Each subcommand's module has `add_parser` and `run`.

Nothing here imports JAX until a command runs, so help and errors in arguments are instant.
"""

from collections.abc import Sequence

import pivotcomp
from pivotcomp.cli import (
    compress,
    evaluate,
    export,
    models,
    paraphrases,
    study,
    subtitles,
    syntax,
    translate,
    tune,
)
from pivotcomp.cli.process import Parser, run_command

COMMANDS = (
    compress,
    subtitles,
    translate,
    models,
    export,
    paraphrases,
    syntax,
    evaluate,
    tune,
    study,
)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line, and returns its exit status."""
    parser = Parser(
        prog="pivotcomp",
        description="Shorten sentences to a chosen length by translating there and back.",
    )
    parser.add_argument("--version", action="version", version=f"pivotcomp {pivotcomp.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(subparsers)

    def run() -> int:
        args = parser.parse_args(argv)
        return int(args.run(args))

    return run_command(run)
