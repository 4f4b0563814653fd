"""`pivotcomp compress`: a line in gives a line out."""

import argparse
import collections
import json
import logging

from pivotcomp.cli import options
from pivotcomp.cli.lines import read_chunks
from pivotcomp.compression.result import Result
from pivotcomp.files import atomic_write, display_name

logger = logging.getLogger(__name__)

_SOMETHING_MISSED = 3


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "compress",
        help="shorten sentences to a budget",
        description="Shorten each line to a budget. Lines that fit, or that cannot be made to, "
        "come back unchanged.",
    )
    options.add_file_options(parser)
    parser.add_argument("--json", action="store_true", help="print one object a line")
    parser.add_argument("--strict", action="store_true", help="exit with 3 if a line was missed")
    options.add_budget_options(parser)
    options.add_model_options(parser)
    options.add_method_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    budget = options.budget_from(args)
    options.check_settings(args)
    counts = collections.Counter(dict.fromkeys(("shortened", "fits", "skipped", "missed"), 0))
    with atomic_write(args.output) as output:
        chunks = read_chunks(args.file, args.encoding, args.lang, "--lang")
        compressor = options.compressor_from(args)
        for chunk in chunks:
            results = compressor.compress([line for _, line in chunk], budget)
            for (number, line), result in zip(chunk, results, strict=True):
                print(_format(result, args.json), file=output)
                counts[result.status] += 1
                if result.status == "shortened" and 1 < args.nbest > len(result.alternatives):
                    counts[f"with fewer than {args.nbest} alternatives"] += 1
                if result.status == "missed":
                    cause = _cause(result, compressor.is_too_long(line), args.soft)
                    logger.warning(f"{display_name(args.file)}, line {number}: missed: {cause}")
            output.flush()
    logger.info(", ".join(f"{count} {status}" for status, count in counts.items()))
    return _SOMETHING_MISSED if args.strict and counts["missed"] else 0


def _format(result: Result, as_json: bool) -> str:
    if as_json:
        # JSON allows these line separators in a string, but many readers of lines split at them.
        escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
        return json.dumps(result.to_dict(), ensure_ascii=False).translate(escapes)
    return "\t".join(alternative.text for alternative in result.alternatives) or result.text


def _cause(result: Result, too_long: bool, soft: bool) -> str:
    if too_long:
        return "too long to be one sentence, so it is unchanged; split it"
    wanted = "shorter" if soft else f"within {result.budget} {result.unit}"
    return f"found nothing {wanted}, so it is unchanged at {result.length} {result.unit}"
