"""`pivotcomp translate`: one direction of a model, with no limit on length."""

import argparse
import logging

from pivotcomp.cli import options
from pivotcomp.cli.lines import read_chunks
from pivotcomp.cli.process import cache_compilations
from pivotcomp.compression.budget import check_count
from pivotcomp.compression.settings import BEAM, MAX_BEAM
from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.files import atomic_write, display_name
from pivotcomp.text import is_prose

logger = logging.getLogger(__name__)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "translate",
        help="translate sentences",
        description="Translate each line. Lines that are not prose come back unchanged.",
    )
    options.add_file_options(parser)
    for flag, name in (("--from", "source"), ("--to", "target")):
        parser.add_argument(flag, dest=name, metavar="LANG", type=options.language, required=True)
    parser.add_argument(
        "--model",
        metavar="M",
        help="a pack, or a checkpoint's hub name or folder (default: see `pivotcomp models`)",
    )
    parser.add_argument(
        "--beam", metavar="B", type=int, default=BEAM, help="(default: %(default)s)"
    )
    options.add_device_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    check_count("beam", args.beam, MAX_BEAM)
    check_count("the batch size", args.batch_size)
    if args.source == args.target:
        raise UsageError(f"--from and --to are both {args.source}")
    with atomic_write(args.output) as output:
        chunks = read_chunks(args.file, args.encoding, args.source, "--from")
        from pivotcomp.translators.loading import Loader
        from pivotcomp.translators.translator import MAX_SOURCE_TOKENS

        cache_compilations()
        direction = Loader(args.precision).direction(args.model, args.source, args.target)
        for chunk in chunks:
            prose = {number: line for number, line in chunk if is_prose(line)}
            for number, line in prose.items():
                if not direction.takes(line):
                    raise PivotcompError(
                        f"{display_name(args.file)}, line {number}: longer than "
                        f"{MAX_SOURCE_TOKENS} pieces; put one sentence on each line"
                    )
            texts = direction.translate(
                list(prose.values()), beam=args.beam, batch_size=args.batch_size
            )
            translated = dict(zip(prose, texts, strict=True))
            for number in (number for number, text in translated.items() if not text):
                place = f"{display_name(args.file)}, line {number}"
                logger.warning("%s: no translation came to an end, so it is unchanged", place)
            output.writelines(f"{translated.get(number) or line}\n" for number, line in chunk)
            output.flush()
    return 0
