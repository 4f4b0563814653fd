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
from pivotcomp.text import is_prose, tidy
from pivotcomp.translators.routes import ENGLISH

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
    options.add_direction_options(parser)
    parser.add_argument(
        "--model",
        metavar="M",
        help="a pack, or a checkpoint's hub name or folder (default: see `pivotcomp models`)",
    )
    parser.add_argument(
        "--beam", metavar="B", type=int, default=BEAM, help="(default: %(default)s)"
    )
    parser.add_argument(
        "--bitext",
        action="store_true",
        help="write training pairs: the translation, a tab and the line, or English first if it "
        "is one of the two; lines with no translation are left out",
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
            translated = _translate(direction, file, lines, args)
            texts = [translated.get(line.number, line.text) for line in lines]
            if args.bitext:
                texts = _pairs(lines, translated, -1 if args.source == ENGLISH else 1)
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
) -> dict[int, str]:
    """The translations that there are, by line number."""
    from pivotcomp.translators.translator import MAX_SOURCE_TOKENS

    prose = {line.number: line.text for line in lines if is_prose(line.text)}
    for number in [number for number, text in prose.items() if not direction.takes(text)]:
        cause = f"longer than {MAX_SOURCE_TOKENS} pieces; put one sentence on each line"
        if not args.bitext:
            raise file.error(number, cause)
        logger.warning("%s", file.error(number, cause))
        del prose[number]
    texts = direction.translate(list(prose.values()), beam=args.beam, batch_size=args.batch_size)
    translated = dict(zip(prose, texts, strict=True))
    for number in (number for number, text in translated.items() if not text):
        place = f"{file.name}, line {number}"
        fate = "left out" if args.bitext else "unchanged"
        logger.warning("%s: no translation came to an end, so it is %s", place, fate)
    return {number: text for number, text in translated.items() if text}


def _pairs(lines: list[Line], translated: dict[int, str], order: int) -> list[str]:
    kept = (line for line in lines if line.number in translated)
    return ["\t".join((translated[line.number], tidy(line.text))[::order]) for line in kept]
