"""A syntax model's file: safetensors with 8-bit matrices, and its card in the header."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from pivotcomp.cards import DAMAGE, read_carded, write_carded
from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.files import StrPath
from pivotcomp.syntax.lexicon import FEATURES, Lexicon
from pivotcomp.syntax.network import Network, Sizes

FORMAT_VERSION = 1

_KEY = "pivotcomp.syntax"
_SCALE = ":scale"


class SyntaxModel(NamedTuple):
    """Everything that a parser is made from."""

    lang: str
    sizes: Sizes
    lexicon: Lexicon
    params: Any
    about: dict[str, Any]


def initial_params(sizes: Sizes, key: jax.Array) -> Any:
    """Untrained weights."""
    ids = jnp.zeros((1, 1, FEATURES), jnp.int32)
    return Network(sizes).init(key, ids, jnp.ones((1, 1), bool))["params"]


def save_model(path: StrPath, model: SyntaxModel) -> None:
    """Writes the file whole or not at all. Each row of a matrix has its own scale."""
    tensors = {}
    for name, tensor in flatten_dict(jax.device_get(model.params), sep="/").items():
        if tensor.ndim == 2:
            scale = np.maximum(abs(tensor).max(axis=1, keepdims=True) / 127, 1e-4)
            tensors[name + _SCALE] = scale.astype(np.float16)
            tensor = np.round(tensor / scale).astype(np.int8)
        tensors[name] = np.ascontiguousarray(tensor)
    tensors["words"] = np.frombuffer("\n".join(model.lexicon.words).encode(), np.uint8)
    card = {
        "language": model.lang,
        "about": model.about,
        "sizes": dataclasses.asdict(model.sizes),
        "slots": model.lexicon.slots,
    }
    write_carded(path, _KEY, FORMAT_VERSION, card, tensors)


def load_model(path: StrPath) -> SyntaxModel:
    """Reads a file, with its weights in float32."""
    try:
        card, tensors = read_carded(path, _KEY, FORMAT_VERSION)
        lexicon = Lexicon(tensors.pop("words").tobytes().decode().split("\n"), card["slots"])
        weights = {
            name: tensor.astype(np.float32) * tensors.get(name + _SCALE, 1)
            for name, tensor in tensors.items()
            if not name.endswith(_SCALE)
        }
        params, sizes = unflatten_dict(weights, sep="/"), Sizes(**card["sizes"])
        expected = jax.eval_shape(lambda: initial_params(sizes, jax.random.key(0)))
        if jax.tree.map(np.shape, params) != jax.tree.map(np.shape, expected):
            raise ValueError("its weights do not match its sizes")
        return SyntaxModel(card["language"], sizes, lexicon, params, card["about"])
    except FileNotFoundError:
        raise PivotcompError(f"{path}: no such file") from None
    except DAMAGE as error:
        raise PivotcompError(
            f"{path}: not a syntax model, or a damaged one ({first_line(error)}); "
            "`pivotcomp syntax` makes one"
        ) from None
