"""What every entry point does to its process: messages, errors, and the compilation cache."""

import argparse
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from tqdm import tqdm

from pivotcomp.errors import PivotcompError, UsageError, first_line

_KILLED = 128
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # At Python's 700, collecting takes a fifth of a start.


class Parser(argparse.ArgumentParser):
    """Reports a wrong call in one line. Flags may not be cut short, so new ones break no script."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


class _StandardErrorHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = "" if record.levelno < logging.WARNING else f"{record.levelname.lower()}: "
        message = " ".join(record.getMessage().splitlines())
        tqdm.write(f"pivotcomp: {level}{message}", file=sys.stderr)  # above any progress bar


def run_command(command: Callable[[], int]) -> int:
    """Runs a command, and turns what goes wrong into one line and an exit status."""
    logger, handler = logging.getLogger("pivotcomp"), _StandardErrorHandler()
    level, propagate = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False  # absl adds a handler to the root
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        status = command()
        sys.stdout.flush()
        return status
    except PivotcompError as error:
        logger.error("%s", error)
        return error.exit_status
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python must not try to flush to it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _KILLED + signal.SIGPIPE
    except OSError as error:
        logger.error("%s: %s", error.filename or "input or output failed", first_line(error))
        return 1
    except KeyboardInterrupt:
        logger.error("interrupted")
        return _KILLED + signal.SIGINT
    finally:
        gc.set_threshold(*thresholds)
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate


def cache_compilations() -> None:
    """Keeps compiled programs on disk, in JAX's own cache folder if the user has set one."""
    import jax

    if not jax.config.values["jax_compilation_cache_dir"]:
        root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder = root / "pivotcomp" / "compiled"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = "%s: %s, so every run compiles again"
            logging.getLogger(__name__).warning(message, folder, first_line(error))
            return
        jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
