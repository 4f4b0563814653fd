"""The tokens that tables are written in.

They are part of the table format, so they are the same for every language and owe nothing to the
parser's words.
"""

from collections.abc import Sequence

import regex

MAX_WORDS = 4
"""The most tokens in a mined phrase."""

# A word that follows one of these has a capital whatever it is.
OPENERS = frozenset(["", *'.!?:"“„«»`([—–-¿¡'])

_TOKEN = regex.compile(
    r"""
      (?:[cdjlmnstCDJLMNST]|(?:[jJ]us|[lL]ors|[pP]uis)?[qQ]u)'(?=\w)  # French elision
    | 's\b
    | \w+(?:(?:-|'(?!s\b)|[.,](?=\d))\w+)*
    | \S
    """,
    regex.VERBOSE,
)
_GLUED = regex.compile(r" (?='s\b)|(?<=\w') ")


def tokenize(text: str) -> list[str]:
    """Words and punctuation marks. Apostrophes come back straight."""
    return _TOKEN.findall(text.replace("’", "'"))


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each token of `tokenize` starts and ends."""
    return [match.span() for match in _TOKEN.finditer(text.replace("’", "'"))]


def spell(tokens: Sequence[str]) -> str:
    """The words as they are written: `it 's` is `it's`, and `l' eau` is `l'eau`."""
    return _GLUED.sub("", " ".join(tokens))


def is_word(token: str) -> bool:
    """Whether a mined phrase may hold it. Figures and punctuation are never paraphrased."""
    return token == "%" or (any(map(str.isalpha, token)) and not any(map(str.isdigit, token)))
