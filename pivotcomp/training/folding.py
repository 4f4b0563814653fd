"""The form of text that a supervised system reads and writes: spaced, lower case, numbers as #.

Long-short corpora are published in such a form, each with its own tokeniser. Folding them again
makes them alike, and like the running text that is folded on its way in.
"""

import regex

_TOKEN = regex.compile(r"<unk>|[\d#]+(?:[.,:][\d#]+)*|[\p{L}\p{M}]+|\S")
_NUMBER = regex.compile(r"[\d#]")
_TREEBANK = {"``": '"', "''": '"', "-lrb-": "(", "-rrb-": ")", " n't": "n't"}
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u201e", '\'\'"""')
_CLINGING = ".,;:!?)'%"


def fold(text: str) -> str:
    """The text as its folded tokens, with a blank between each two."""
    for escape, plain in _TREEBANK.items():
        text = text.replace(escape, plain)
    return " ".join(map(_folded, _TOKEN.findall(text)))


def unfold(folded: str, source: str) -> str:
    """Gives each token the case, digits and spacing of its next occurrence in the source.

    A token that the source lacks stays as it is.
    """
    originals = list(_TOKEN.finditer(source))
    keys = [_folded(match[0]) for match in originals]
    text, after = "", 0
    for token in folded.split():
        places = [place for place, key in enumerate(keys) if key == token]
        place = next((p for p in places if p >= after), places[0] if places else None)
        blank = "" if token in _CLINGING or text.endswith(("(", "'")) else " "
        if place is not None:
            if place == after > 0:
                blank = source[originals[place - 1].end() : originals[place].start()]
            token, after = originals[place][0], place + 1
        text += blank + token
    text = text.strip()
    return text[:1].upper() + text[1:] if source[:1].isupper() else text


def _folded(token: str) -> str:
    return "#" if _NUMBER.match(token) else token.lower().translate(_QUOTES)
