"""`python -m pivotcomp.train --config=configs/en_fr.py[:small|:smoke] [--config.FIELD=VALUE]...`"""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pivotcomp.cli import cluster
from pivotcomp.cli.process import Parser, cache_compilations, run_command
from pivotcomp.errors import PivotcompError, UsageError, first_line

if TYPE_CHECKING:
    from ml_collections import ConfigDict

_PACKAGED_CONFIGS = Path(__file__).parent / "configs"


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line, and returns its exit status."""
    return run_command(lambda: _run(argv))


def _run(argv: Sequence[str] | None) -> int:
    parser = Parser(
        prog="python -m pivotcomp.train",
        description="Train a vocabulary and both directions, and leave a pack in the work "
        "directory. Run the same command again to go on from the last checkpoint.",
        epilog="Any field can be set with --config.FIELD=VALUE. For your own bitext, give "
        "--config.data.train=FILE and --config.data.dev=FILE, where FILE is tab-separated, or is "
        "two aligned files with a comma between them.",
    )
    parser.add_argument(
        "--config",
        metavar="FILE[:VARIANT]",
        required=True,
        help="configs/en_fr.py or configs/en_de.py, alone or with :general, :small or :smoke; "
        "configs/length_input.py:fr-en; configs/abs.py or configs/leninit.py; or your own",
    )
    parser.add_argument("--workdir", type=Path, help="(default: runs/FILE-VARIANT)")
    parser.add_argument("--encoding", metavar="E", help="short for --config.data.encoding=E")
    cluster.add_cluster_options(parser)
    args, overrides = parser.parse_known_args(argv)
    if args.encoding:
        overrides.append(f"--config.data.encoding={args.encoding}")
    file, _, variant = args.config.partition(":")
    config = load_config(file, variant, overrides)
    workdir = args.workdir or Path("runs", "-".join(filter(None, [Path(file).stem, variant])))
    if workdir.parts[:1] == ("gs:",):
        raise UsageError("--workdir must be a folder; mount the bucket, as launch/tpu.sh does")
    with cluster.joined(args, in_step=True) as hosts:
        from pivotcomp.compression.examples import edit_down
        from pivotcomp.training.run import train

        logging.getLogger("absl").setLevel(logging.ERROR)
        cache_compilations()
        train(config, workdir.expanduser(), hosts, edit_down)
    return 0


def load_config(file: str, variant: str, overrides: Sequence[str]) -> "ConfigDict":
    """A config file's settings with the command line's. `configs/NAME` works in any folder."""
    from absl import flags
    from ml_collections import config_flags

    path = Path(file)
    if not path.is_file() and path.parent in (Path("configs"), Path()):
        path = _PACKAGED_CONFIGS / path.name
    if not path.is_file():
        raise PivotcompError(f"{file}: no such config; try configs/en_fr.py or configs/en_de.py")
    argv = ["train", f"--config={path}{':' if variant else ''}{variant}", *overrides]
    values = flags.FlagValues()
    config_flags.DEFINE_config_file("config", flag_values=values, sys_argv=argv)
    try:
        _, *unused = values(argv)
    except Exception as error:  # A config is Python, and may raise anything.
        cause: BaseException = error
        # The flags library wraps a config's own error in a traceback; quote the error instead.
        while "Traceback" in str(cause) and cause.__context__:
            cause = cause.__context__
        raise UsageError(first_line(cause).removeprefix(f"flag {argv[1]}: ")) from None
    if unused:
        raise UsageError(f"unrecognised arguments: {' '.join(unused)}")
    return values["config"].value


if __name__ == "__main__":
    sys.exit(main())
