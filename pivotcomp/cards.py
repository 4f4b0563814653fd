"""Weights in one safetensors file, with a card of JSON in its header."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy

from pivotcomp.errors import PivotcompError
from pivotcomp.files import StrPath, atomic_path

DAMAGE = OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError
"""What reading a file of another kind, or a damaged one, may raise."""

Tensors = dict[str, np.ndarray]


def write_carded(
    path: StrPath, kind: str, version: int, card: Mapping[str, Any], tensors: Tensors
) -> None:
    """Writes the file whole or not at all."""
    header = {kind: json.dumps({"format_version": version, **card})}
    with atomic_path(path) as temporary:
        temporary.write_bytes(safetensors.numpy.save(tensors, header))


def read_carded(path: StrPath, kind: str, version: int) -> tuple[dict[str, Any], Tensors]:
    """The card, without its version, and the tensors."""
    with safetensors.safe_open(path, "numpy") as file:
        card = json.loads((file.metadata() or {})[kind])
        tensors = {name: file.get_tensor(name) for name in list(file.keys())}
    if card["format_version"] != version:
        raise PivotcompError(
            f"{path}: format version {card['format_version']}, but this pivotcomp reads "
            f"version {version}; upgrade it if the file is newer"
        )
    del card["format_version"]
    return card, tensors
