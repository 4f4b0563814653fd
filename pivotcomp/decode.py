"""`python -m pivotcomp.decode --input=GLOB --output=DIR --rate=R`: the batch job."""

import argparse
import functools
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from pivotcomp import languages
from pivotcomp.batch import storage
from pivotcomp.batch.job import describe_inputs, run_job
from pivotcomp.batch.manifest import Manifest, Shard
from pivotcomp.batch.records import Recorder
from pivotcomp.batch.shards import write_shards
from pivotcomp.cli import cluster, options
from pivotcomp.cli.outputs import SOMETHING_MISSED
from pivotcomp.cli.process import Parser, run_command
from pivotcomp.compression.budget import Budget, check_count
from pivotcomp.errors import UsageError
from pivotcomp.formats import string_tables

logger = logging.getLogger("pivotcomp.decode")

_SEARCHES_PER_CHUNK = 8
_MOST_SHARD_LINES = 1_000_000
_FREE_TO_CHANGE = {"input", "output", "strict", "batch_size"}
_FREE_TO_CHANGE |= {"distributed", "coordinator", "hosts", "host_id"}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line, and returns its exit status."""
    return run_command(lambda: _run(_parser().parse_args(argv)))


def _parser() -> Parser:
    parser = Parser(
        prog="python -m pivotcomp.decode",
        description="Shorten every line of a corpus, into shards of `compress --json` records. "
        "Run it again, on any number of hosts, to do only the shards that are missing.",
    )
    add = parser.add_argument
    add("--input", metavar="GLOB", nargs="+", action="extend", required=True, help="local or gs://")
    add("--output", metavar="DIR", required=True, help="local or gs://; all hosts must see it")
    add("--shard-lines", metavar="N", type=int, default=2000, help="(default: %(default)s)")
    add("--strict", action="store_true", help="exit with 3 if a line was missed, or was bad")
    options.add_encoding_option(parser)
    options.add_budget_options(parser)
    options.add_model_options(parser)
    options.add_method_options(parser)
    cluster.add_cluster_options(parser)
    return parser


def _run(args: argparse.Namespace) -> int:
    check_count("--shard-lines", args.shard_lines, _MOST_SHARD_LINES)
    options.check_settings(args)
    tables_only = all(map(string_tables.is_string_table, args.input))
    budget = options.budget_from(args, optional=tables_only)
    args.encoding = args.encoding.lower()
    folder = storage.Folder(args.output)
    with cluster.joined(args, in_step=False) as hosts:
        inputs = describe_inputs(hosts, args.input, folder, args.encoding)
        settings = {k: v for k, v in vars(args).items() if k not in _FREE_TO_CHANGE}
        if any(its != settings for its in hosts.each(lambda: settings)):
            raise UsageError("the hosts were given different options")
        manifest = Manifest(hosts.lead(lambda: _describe_model(args)), settings, inputs)
        counts = run_job(hosts, manifest, folder, lambda: _writer(args, budget, folder))
    logger.info(", ".join(f"{count} {status}" for status, count in counts.items()))
    return SOMETHING_MISSED if args.strict and (counts["missed"] or counts["error"]) else 0


def _writer(
    args: argparse.Namespace, budget: Budget | None, folder: storage.Folder
) -> Callable[[Sequence[Shard]], None]:
    needs_budget = options.check_settings(args).needs_budget
    recorder = Recorder(options.compressor_from(args), budget, needs_budget)
    chunk = _SEARCHES_PER_CHUNK * args.batch_size
    return functools.partial(
        write_shards, folder=folder, recorder=recorder, encoding=args.encoding, chunk=chunk
    )


def _describe_model(args: argparse.Namespace) -> dict[str, Any]:
    """The translators' names, and the checksums of packs and of the user's own files."""
    from pivotcomp.translators.loading import describe_routes

    model: dict[str, Any] = {}
    if options.check_settings(args).needs_translators:
        forward, backward = args.model or args.forward, args.model or args.backward
        model["translators"] = describe_routes(
            args.lang, languages.codes(args.pivot), forward, backward
        )
    for path in filter(os.path.isfile, [*args.paraphrases, args.syntax or ""]):
        model[path] = storage.digest(path)
    return model


if __name__ == "__main__":
    sys.exit(main())
