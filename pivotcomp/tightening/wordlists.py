"""The word lists that go with each shipped table. A language with none still works."""

import functools
import tomllib
from collections.abc import Mapping
from typing import Any

import regex

from pivotcomp.tightening.table import SHIPPED


@functools.cache
def word_lists(lang: str, section: str) -> Mapping[str, Any]:
    """One section of LANG.toml."""
    path = SHIPPED / f"{lang}.toml"
    lists = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    return lists.get(section, {})


@functools.cache
def any_of(patterns: str) -> regex.Pattern[str]:
    """A list is regular expressions with blanks between. The empty list matches nothing."""
    return regex.compile("|".join(patterns.split()) or "(?!)")
