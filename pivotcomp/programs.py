"""Keeping traced programs on disk, beside JAX's compiled ones.

JAX finds a compiled program by what it traces, so even a warm start would trace each model again,
which takes longer than loading its weights.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flax
import jax

from pivotcomp.errors import PivotcompError
from pivotcomp.files import atomic_path

_TRACING_SETTINGS = ("jax_enable_x64", "jax_default_matmul_precision")
# It changes with any edit of the package. It is read now, so that it is of the code that runs.
_OWN_VERSION = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
).hexdigest()


def run_program(program: Callable[..., Any], network: Any, *arrays: Any, **options: Any) -> Any:
    """`program(network, *arrays, **options)`, where the network and the options are static.

    It is traced only once for all processes, if there is one device and a local compilation cache.
    """
    folder = jax.config.values["jax_compilation_cache_dir"]
    is_local = folder and "://" not in folder and jax.config.values["jax_enable_compilation_cache"]
    if not is_local or jax.device_count() > 1:
        return program(network, *arrays, **options)
    leaves, structure = jax.tree.flatten(arrays)
    types = tuple(jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in leaves)
    settings = tuple(jax.config.values[name] for name in _TRACING_SETTINGS)
    return _load(folder, program, network, tuple(options.items()), structure, types, settings)(
        *leaves
    )


@functools.cache
def _load(
    folder: str,
    program: Any,
    network: Any,
    options: tuple,
    structure: Any,
    types: tuple,
    settings: tuple,
) -> Callable[..., Any]:
    versions = _OWN_VERSION, jax.__version__, flax.__version__, jax.default_backend()
    key = versions, program.__name__, network, options, structure, types, settings
    path = Path(folder, f"traced-{hashlib.sha256(repr(key).encode()).hexdigest()}")
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:32] == hashlib.sha256(stored[32:]).digest():
            return _callable(bytearray(stored[32:]), program.__name__)

    def flat(*leaves: Any) -> Any:
        return program(network, *jax.tree.unflatten(structure, leaves), **dict(options))

    traced = jax.export.export(jax.jit(flat))(*types).serialize()
    with contextlib.suppress(OSError, PivotcompError), atomic_path(path) as temporary:
        temporary.write_bytes(hashlib.sha256(traced).digest() + traced)
    return _callable(traced, program.__name__)


def _callable(traced: bytearray, name: str) -> Callable[..., Any]:
    exported = jax.export.deserialize(traced)

    def call(*leaves: Any) -> Any:
        return exported.call(*leaves)

    call.__name__ = name  # JAX's cache, logs and profiles show it.
    return jax.jit(call)
