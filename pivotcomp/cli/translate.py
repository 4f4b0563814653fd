"""`pivotcomp translate`: one direction of a model, with no limit on length."""

import argparse
import logging
from typing import TYPE_CHECKING

from tqdm import tqdm

from pivotcomp.cli import options
from pivotcomp.cli.lines import check_input, check_language, in_batches
from pivotcomp.cli.process import cache_compilations
from pivotcomp.compression.budget import check_count
from pivotcomp.compression.settings import BEAM, MAX_BEAM
from pivotcomp.errors import UsageError
from pivotcomp.files import Line, TextFile, atomic_write
from pivotcomp.text import is_prose

if TYPE_CHECKING:
    from pivotcomp.translators.translator import Direction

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
    file = TextFile(args.file, args.encoding)
    with atomic_write(args.output) as output:
        direction = None

        def translate_batch(lines: list[Line]) -> None:
            nonlocal direction
            if direction is None:
                check_language(file, [line.text for line in lines], args.source, "--from")
                direction = _load(args)
            texts = _translate(direction, file, lines, args)
            with tqdm.external_write_mode(output):
                output.writelines(f"{text}\n" for text in texts)
                output.flush()

        in_batches(file, file, translate_batch, check_input(file, iter))
    return 0


def _load(args: argparse.Namespace) -> "Direction":
    from pivotcomp.translators.loading import Loader

    cache_compilations()
    return Loader(args.precision).direction(args.model, args.source, args.target)


def _translate(
    direction: "Direction", file: TextFile, lines: list[Line], args: argparse.Namespace
) -> list[str]:
    from pivotcomp.translators.translator import MAX_SOURCE_TOKENS

    prose = {line.number: line.text for line in lines if is_prose(line.text)}
    for number, text in prose.items():
        if not direction.takes(text):
            cause = f"longer than {MAX_SOURCE_TOKENS} pieces; put one sentence on each line"
            raise file.error(number, cause)
    texts = direction.translate(list(prose.values()), beam=args.beam, batch_size=args.batch_size)
    translated = dict(zip(prose, texts, strict=True))
    for number in (number for number, text in translated.items() if not text):
        place = f"{file.name}, line {number}"
        logger.warning("%s: no translation came to an end, so it is unchanged", place)
    return [translated.get(line.number) or line.text for line in lines]
