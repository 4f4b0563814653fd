"""Taking a command's input in batches, so that memory stays flat and a pipe gets its answers."""

import collections
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

from pivotcomp.files import STANDARD_STREAM, TextFile

logger = logging.getLogger(__name__)

_BATCH_ITEMS = 1024
_BATCH_CHARS = 1_000_000
_SAMPLE_LINES = 50
_TELLING_LETTERS = 25  # Shorter lines are too often taken for another language.
_SURE = 0.9

_T = TypeVar("_T")


def check_input(file: TextFile, read: Callable[[TextFile], Iterable[object]]) -> int | None:
    """Finds bad input before any model is loaded, if it can be read twice. Counts its lines."""
    if file.path == STANDARD_STREAM or not os.path.isfile(file.path):
        return None
    collections.deque(read(file), maxlen=0)
    return file.lines_read


def in_batches(
    file: TextFile,
    items: Iterable[_T],
    handle: Callable[[list[_T]], None],
    total_lines: int | None,
    share: Callable[[_T], float] = lambda _: 0,
) -> None:
    """Hands on the items that come from a file, in order, under a progress bar.

    A batch ends when it is large, when its items' shares add up to 1, or when the input pauses.
    """
    batch: list[_T] = []
    filled, chars_done = 0.0, 0
    typed = file.path == STANDARD_STREAM and os.isatty(0)
    with tqdm(total=total_lines, unit=" lines", leave=False, disable=typed or None) as bar:

        def flush() -> None:
            nonlocal batch, filled, chars_done
            if batch:
                handle(batch)
            batch, filled, chars_done = [], 0.0, file.chars_read
            bar.update(file.lines_read - bar.n)

        file.before_waiting = flush
        for item in items:
            batch.append(item)
            filled += share(item)
            large = len(batch) >= _BATCH_ITEMS or file.chars_read - chars_done >= _BATCH_CHARS
            if large or filled >= 1:
                flush()
        flush()


def check_language(file: TextFile, lines: Sequence[str], lang: str, flag: str) -> None:
    """Warns if the lines do not look like `lang`, which the option `flag` set."""
    if seen := other_language(lines, lang):
        logger.warning(f"{file.name} looks like {seen}, not {lang}; if it is, add {flag} {seen}")


def other_language(lines: Sequence[str], lang: str) -> str | None:
    """The language that most of the lines are clearly in, if it is not `lang`."""
    telling = [line for line in lines if sum(map(str.isalpha, line)) >= _TELLING_LETTERS]
    if not telling:
        return None
    from py3langid import langid  # Its model takes a moment to load.

    identifier = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
    if lang not in identifier.nb_classes:
        return None
    rankings = [identifier.rank(line[:500].lower()) for line in telling[:_SAMPLE_LINES]]
    others = [ranking[0][0] for ranking in rankings if dict(ranking)[lang] < 1 - _SURE]
    return max(others, key=others.count) if 2 * len(others) > len(rankings) else None
