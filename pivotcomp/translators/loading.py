"""From the user's choice of languages and models to translators that are ready to search."""

import dataclasses
import hashlib
import os
from collections.abc import Sequence
from typing import Any

from pivotcomp.errors import UsageError
from pivotcomp.translators import nematus, routes
from pivotcomp.translators.packs import Pack, pack_folder
from pivotcomp.translators.published import length_inputs
from pivotcomp.translators.published.checkpoint import Checkpoint
from pivotcomp.translators.translator import Direction


@dataclasses.dataclass(frozen=True)
class Route:
    """The way into one pivot language, and the way back."""

    forward: Direction
    backward: Direction


class Loader:
    """Loads packs and published checkpoints. A checkpoint that serves twice is loaded once."""

    def __init__(self, precision: str) -> None:
        self._precision = precision
        self._checkpoints: dict[str, Checkpoint] = {}

    def direction(
        self, name: str | None, source: str, target: str, soft: bool = False
    ) -> Direction:
        """The named model, or else the default, from `source` into `target`.

        If `soft`, a checkpoint gets the length input that ships for it, where there is one.
        """
        name = name or routes.default_checkpoint(source, target)
        path = length_inputs.length_file(name)
        if path := path or (length_inputs.shipped_file(name, target) if soft else None):
            fitted = length_inputs.load_length_input(path)
            if fitted.target != target:
                raise UsageError(f"{name} is a length input for {fitted.target}, not {target}")
            plain = self._checkpoint(fitted.checkpoint).direction(source, target)
            return length_inputs.with_adapters(plain, fitted.rank, fitted.params)
        if not pack_folder(name) and (path := nematus.model_file(name)):
            return Direction(nematus.load_translator(path, self._precision), source, target)
        # A folder without a checkpoint's config is more likely a damaged pack: let Pack say so.
        if pack_folder(name) or (os.path.isdir(name) and "config.json" not in os.listdir(name)):
            return Pack(name).direction(source, target, self._precision)
        return self._checkpoint(name).direction(source, target)

    def _checkpoint(self, name: str) -> Checkpoint:
        if name not in self._checkpoints:
            self._checkpoints[name] = Checkpoint(name, self._precision)
        return self._checkpoints[name]


def load_routes(
    lang: str,
    pivots: Sequence[str],
    forward: str | None,
    backward: str | None,
    precision: str,
    soft: bool = False,
    dual: bool = False,
) -> list[Route]:
    """A route through each pivot language. All come back through one translator."""
    pivots = pivots or [_default_pivot(lang, forward, backward)]
    if lang in pivots:
        raise UsageError(f"the pivot must be another language than {lang}")
    readers = {backward or routes.default_checkpoint(pivot, lang) for pivot in pivots}
    if len(readers) > 1:
        raise UsageError(
            f"no default translator into {lang} reads all of {', '.join(pivots)}; "
            "name one with --backward"
        )
    if soft and not _has_length_input(reader := readers.pop(), lang):
        raise UsageError(
            f"--soft needs a model with a length input, and {reader} has none for {lang}; leave it "
            "out to steer by the hard budget, or train one with configs/length_input.py"
        )
    loader = Loader(precision)
    return [
        Route(
            loader.direction(forward, lang, pivot, soft and dual),
            loader.direction(backward, pivot, lang, soft),
        )
        for pivot in pivots
    ]


def _has_length_input(name: str, target: str) -> bool:
    if pack_folder(name):
        return Pack(name).architecture.length_input != "none"
    return bool(length_inputs.length_file(name) or length_inputs.shipped_file(name, target))


def describe_routes(
    lang: str, pivots: Sequence[str], forward: str | None, backward: str | None
) -> dict[str, Any]:
    """The translator of each direction that `load_routes` would load, with its checksums."""
    found = {}
    if forward and pack_folder(forward) and (pack := Pack(forward)).is_supervised:
        own = pack.languages[0]
        around = describe_routes(lang, [own], None, None) if lang != own else {}
        return around | {own: {"name": forward, "sha256": _checksums(forward)}}
    for pivot in pivots or [_default_pivot(lang, forward, backward)]:
        for name, pair in (forward, (lang, pivot)), (backward, (pivot, lang)):
            name = name or routes.default_checkpoint(*pair)
            found["-".join(pair)] = {"name": name, "sha256": _checksums(name)}
    return found


def _checksums(name: str) -> dict[str, str] | None:
    """Of the weights that users train themselves."""
    if pack_folder(name):
        return dict(Pack(name).manifest["sha256"])
    path = length_inputs.length_file(name) or nematus.model_file(name)
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest()} if path else None


def _default_pivot(lang: str, *names: str | None) -> str:
    pack = next((Pack(name) for name in names if name and pack_folder(name)), None)
    return pack.other_language(lang) if pack else routes.default_pivot(lang)
