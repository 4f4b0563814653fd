"""Reading `pytorch_model.bin` without PyTorch, and without running anything that it names."""

import collections
import pickle
import zipfile
from pathlib import Path
from typing import IO, Any, NamedTuple

import jax.numpy as jnp
import numpy as np

_STORAGE_TYPES = {
    "FloatStorage": np.float32,
    "HalfStorage": np.float16,
    "BFloat16Storage": jnp.bfloat16,
    "LongStorage": np.int64,
}
_LEGACY_PREAMBLES = 3  # a magic number, a protocol version, and the writer's type sizes


class _Storage(NamedTuple):
    key: str
    dtype: np.dtype


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    """Builds a dictionary of `_Tensor`s, and refuses every other class or function."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: _Tensor(*arguments[:4])
        if module == "torch" and name in _STORAGE_TYPES:
            return _STORAGE_TYPES[name]
        raise pickle.UnpicklingError(f"it names {module}.{name}, which is not a tensor")

    def persistent_load(self, pid: Any) -> _Storage:
        return _Storage(key=pid[2], dtype=np.dtype(pid[1]))


def read_torch_file(path: Path) -> dict[str, np.ndarray]:
    """The tensors of a state dictionary, in the zip layout or the one from before PyTorch 1.6."""
    with path.open("rb") as stream:
        zipped = stream.read(2) == b"PK"
        stream.seek(0)
        tensors, buffers = _read_zip(stream) if zipped else _read_legacy(stream)
    arrays = {}
    for name, ((key, dtype), offset, shape, strides) in tensors.items():
        size = dtype.itemsize
        # NumPy checks that the view stays inside its buffer.
        arrays[name] = np.ndarray(
            shape, dtype, buffers[key], offset * size, [stride * size for stride in strides]
        )
    return arrays


def _read_zip(stream: IO[bytes]) -> tuple[dict[str, _Tensor], dict[str, bytes]]:
    with zipfile.ZipFile(stream) as archive:
        root = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{root}/data.pkl") as pickled:
            tensors = _Unpickler(pickled).load()
        keys = {tensor.storage.key for tensor in tensors.values()}
        return tensors, {key: archive.read(f"{root}/data/{key}") for key in keys}


def _read_legacy(stream: IO[bytes]) -> tuple[dict[str, _Tensor], dict[str, bytes]]:
    for _ in range(_LEGACY_PREAMBLES):
        _Unpickler(stream).load()
    tensors = _Unpickler(stream).load()
    dtypes = dict(tensor.storage for tensor in tensors.values())
    buffers = {}
    for key in _Unpickler(stream).load():
        count = int.from_bytes(stream.read(8), "little")
        buffers[key] = stream.read(count * dtypes[key].itemsize)
    return tensors, buffers
