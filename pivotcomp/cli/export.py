"""`pivotcomp export`: one direction of a pack, for Marian to decode."""

import argparse
import logging
from pathlib import Path

from pivotcomp.cli import options
from pivotcomp.errors import PivotcompError

logger = logging.getLogger(__name__)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "export",
        help="write a pack's translator in Marian's format",
        description="Write one direction of a pack as a Nematus model of Marian's, with its length "
        "input off. --forward, --backward and `translate --model` read such models.",
    )
    parser.add_argument("pack", metavar="PACK", help="a pack's folder or name, or a work directory")
    options.add_direction_options(parser)
    parser.add_argument(
        "-o", "--output", metavar="FOLDER", type=Path, required=True, help="a new one"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    folder = args.output.expanduser()
    if folder.exists():
        raise PivotcompError(f"{folder} exists; name a new folder")
    from pivotcomp.translators import nematus
    from pivotcomp.translators.packs import Pack

    pack = Pack(args.pack)
    params = pack.weights(args.source, args.target)
    nematus.export_model(folder, pack.architecture, params, pack.vocabulary)
    logger.info("try: marian-decoder -c %s.decoder.yml", folder / nematus.MODEL)
    return 0
