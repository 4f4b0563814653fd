"""Reading a command's input in chunks, so that memory stays flat."""

import itertools
import logging
import os
from collections.abc import Iterator, Sequence

from pivotcomp.files import STANDARD_STREAM, display_name, read_lines

logger = logging.getLogger(__name__)

_CHUNK_LINES = 1024
_SAMPLE_LINES = 50
_TELLING_LETTERS = 25  # Shorter lines are too often taken for another language.
_SURE = 0.9


def read_chunks(path: str, encoding: str, lang: str, flag: str) -> Iterator[list[tuple[int, str]]]:
    """Lists of numbered lines. Bad input is found now, before any model is loaded, if it can be.

    Warns if the first lines do not look like `lang`, which the option `flag` set.
    """
    if path != STANDARD_STREAM and os.path.isfile(path):
        for _ in read_lines(path, encoding):
            pass
    numbered = enumerate(read_lines(path, encoding), 1)
    chunks = iter(lambda: list(itertools.islice(numbered, _CHUNK_LINES)), [])
    first = next(chunks, [])
    if seen := other_language([line for _, line in first], lang):
        logger.warning(
            f"{display_name(path)} looks like {seen}, not {lang}; if it is, add {flag} {seen}"
        )
    return itertools.chain([first], chunks)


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
