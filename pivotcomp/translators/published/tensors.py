"""A checkpoint's tensors by name, whatever its file layout."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import safetensors

from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.files import read_json
from pivotcomp.translators.published.torch_file import read_torch_file

LAYOUTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
"""The files that may hold or list the weights, in order of preference."""


def weight_files(folder: Path) -> list[Path]:
    """The files that should hold the weights; none if the folder has no layout that we read."""
    for path in (folder / layout for layout in LAYOUTS):
        if path.is_file() and path.suffix == ".json":
            shards = set(read_json(path).get("weight_map", {}).values())
            return [folder / Path(shard).name for shard in sorted(shards)]
        if path.is_file():
            return [path]
    return []


class Tensors:
    """Reads tensors as they are asked for, so that a model is not in memory twice."""

    def __init__(self, folder: Path) -> None:
        self._readers: dict[str, Callable[[str], np.ndarray]] = {}
        for path in weight_files(folder):
            with _blaming(path):
                if path.suffix == ".bin":
                    arrays = read_torch_file(path)
                    self._readers |= dict.fromkeys(arrays, arrays.__getitem__)
                else:
                    with safetensors.safe_open(path, "numpy") as file:
                        self._readers |= dict.fromkeys(file.keys(), functools.partial(_read, path))

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def __getitem__(self, name: str) -> np.ndarray:
        return self._readers[name](name)


def _read(path: Path, name: str) -> np.ndarray:
    # Opened afresh, since the pages of a mapped file count as memory until it is closed.
    with _blaming(path), safetensors.safe_open(path, "numpy") as file:
        return file.get_tensor(name)


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A damaged pickle can raise nearly anything.
        real = path.resolve()  # In the hub's cache, `path` is only a link.
        raise PivotcompError(
            f"{path}: damaged or half-downloaded ({first_line(error)}); "
            f"delete {'it' if real == path.absolute() else real} and download it again"
        ) from None
