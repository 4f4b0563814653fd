"""Cutting a sentence into the units that are kept or dropped whole."""

import functools
import unicodedata
from typing import NamedTuple

import regex

from pivotcomp.wordlists import word_lists

_SIGN = r"[\p{L}\p{N}\p{M}]"
_VERBATIM = r"""
    (?:[a-z][a-z0-9]{1,15}://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]'’”»]       # a URL
  | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+                        # an address
  | [$\#%]?\{\{[^{}]{0,80}\}\} | [$\#%]?\{[^{}]{0,80}\}                  # {name}, {{name}}
  | (?<!\d\ ?)%(?:\d+\$|\(\w+\))?[-+\#0]?\d*(?:\.\d+)?l{0,2}[sdifu@](?!\w)  # %s, %1$d, %(name)s
  | (?<!\w)%\w+% | (?<!\w)%\d(?!\w) | \$[a-z_]\w*                        # %NAME%, %1, $name
  | </?[a-z0-9][^<>]{0,200}>                                             # a tag
"""
VERBATIM = regex.compile(_VERBATIM, regex.VERBOSE | regex.IGNORECASE)
"""What must come through byte for byte: URLs, addresses, placeholders and tags."""

_WORD = rf"""
    (?:(?<!\S)[-+−](?=\d)|[\p{{Sc}}\#@])?{_SIGN}+
    (?:
        (?:[-‑'’./&_\xad]|(?<=\d)[,:–](?=\d)|(?<=\d)\s(?=\d{{3}}(?!\d)))\p{{Sc}}?{_SIGN}+
      | \ (?:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_SIGN}|['’])  # as tokenised corpora have them
    )*
    (?:(?<=\d)\s?[%‰°]|(?<=\d)\p{{Sc}}|-(?=[\ ,])|\.(?=[,;:]|\ +[\w(„«]))?  # an abbreviation
"""
_MARK = r"\.{2,}|-{2,}|``|''|[!?]+|\X"


class Word(NamedTuple):
    """A word or a punctuation mark, and where it stands in its sentence."""

    text: str
    start: int
    end: int


def split_words(text: str, lang: str) -> list[Word]:
    """The words of one sentence. Compounds, numbers and contractions stay whole; `l'` is apart."""
    return [Word(match[0], *match.span()) for match in _pattern(lang).finditer(text)]


def is_punctuation(word: str) -> bool:
    """Whether it is a mark that only separates or encloses words."""
    return bool(regex.fullmatch(r"(?:(?![%‰&\#@§/*])[\p{P}`])+", word))


def fold(word: str) -> str:
    """The form under which a word is looked up."""
    return unicodedata.normalize("NFC", word).lower().replace("’", "'").replace(" ", "")


@functools.cache
def _pattern(lang: str) -> regex.Pattern[str]:
    forms = word_lists(lang).before_consonant
    stems = "|".join(form[:-1] for form in forms if form.endswith("'") and " " not in form)
    elided = rf"(?:{stems})['’](?={_SIGN})|" if stems else ""
    return regex.compile(
        rf"(?!\s)(?:{_VERBATIM}|{elided}{_WORD}|{_MARK})", regex.VERBOSE | regex.IGNORECASE
    )
