"""Loads the judges' published models, and says why when one cannot be had."""

import functools
import importlib
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import tqdm

from pivotcomp.errors import first_line

PARSERS = {"en": "en_core_web_md", "fr": "fr_core_news_md", "de": "de_core_news_md"}

_BATCH_SIZE = 16


class Unavailable(Exception):
    """A judge cannot run here. The report goes on without it, and gives this reason."""


def require(module: str) -> ModuleType:
    """A library of the `judges` extra."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise Unavailable(
            f'{module} is not installed: run pip install ".[judges]" in a checkout'
        ) from None


@functools.cache
def load_parser(lang: str) -> Any:
    """The spaCy pipeline for a language."""
    if lang not in PARSERS:
        raise Unavailable(f"there is no parser for {lang!r}, only for {', '.join(PARSERS)}")
    try:
        return require("spacy").load(PARSERS[lang], exclude=["ner", "lemmatizer"])
    except OSError:
        raise Unavailable(
            f"the parser is not installed: run python -m spacy download {PARSERS[lang]}"
        ) from None


@functools.cache
def load_model(name: str, kind: str) -> tuple[Any, Any]:
    """The tokeniser and the model `name`, as the transformers class `kind`."""
    torch, transformers = require("torch"), require("transformers")
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = getattr(transformers, kind).from_pretrained(name, use_safetensors=True)
    except OSError as error:
        raise Unavailable(f"cannot load {name}: {first_line(error)}") from None
    return tokenizer, model.requires_grad_(False).to("cuda" if torch.cuda.is_available() else "cpu")


def score_in_batches(
    rows: Sequence[list[int]], score: Callable[[list[list[int]]], list[float]], label: str
) -> list[float]:
    """`score` of each row of token ids. Rows of like length go together, and each only once."""
    distinct = sorted(dict.fromkeys(map(tuple, rows)), key=len)
    scores: dict[tuple[int, ...], float] = {}
    for start in tqdm.trange(0, len(distinct), _BATCH_SIZE, desc=label, leave=False, disable=None):
        batch = distinct[start : start + _BATCH_SIZE]
        scores.update(zip(batch, score([list(row) for row in batch]), strict=True))
    return [scores[tuple(row)] for row in rows]


def padded(rows: list[list[int]], pad_id: int, model: Any) -> dict[str, Any]:
    """A model's inputs for rows of token ids, padded on the right."""
    width = max(map(len, rows))
    arrays = {
        "input_ids": [row + [pad_id] * (width - len(row)) for row in rows],
        "attention_mask": [[1] * len(row) + [0] * (width - len(row)) for row in rows],
    }
    tensor = require("torch").tensor
    return {name: tensor(array, device=model.device) for name, array in arrays.items()}
