"""Each language's closed classes of words, as data. A language with no file has empty lists."""

import dataclasses
import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path


@dataclasses.dataclass(frozen=True, kw_only=True)
class WordLists:
    elisions: Mapping[str, str] = dataclasses.field(default_factory=dict)


@functools.cache
def word_lists(lang: str) -> WordLists:
    """The lists in LANG.toml."""
    path = Path(__file__).with_name(f"{lang}.toml")
    fields = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    return WordLists(**fields)
