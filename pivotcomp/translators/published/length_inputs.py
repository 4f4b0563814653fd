"""A length input for a frozen checkpoint: one safetensors file, with its card in the header."""

import dataclasses
import os
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from pivotcomp.cards import DAMAGE, read_carded, write_carded
from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.models.transformer import Transformer
from pivotcomp.search.mixture import Tree
from pivotcomp.translators.translator import Direction

FORMAT_VERSION = 1
WORKDIR_FILE = "length-input.safetensors"
SHIPPED = Path(__file__).parent / "lengths"

_KEY = "pivotcomp.length"


class LengthInput(NamedTuple):
    """Adapters, with the checkpoint that they fit and the language that they write."""

    checkpoint: str
    target: str
    rank: int
    params: Tree
    about: dict[str, Any]


def length_file(name: str) -> Path | None:
    """The length input that a path names, as a file or a work directory, if it does."""
    path = Path(name).expanduser()
    files = [path] if path.suffix.lower() == ".safetensors" else [path / WORKDIR_FILE]
    return next(filter(os.path.isfile, files), None)


def shipped_file(checkpoint: str, target: str) -> Path | None:
    """The length input that comes with the package for a hub name and an output language."""
    path = SHIPPED / f"{checkpoint.lower().replace('/', '--')}.{target}.safetensors"
    return path if os.path.isfile(path) else None


def save_length_input(path: Path, length_input: LengthInput) -> None:
    """Writes the file whole or not at all, in float16."""
    card = length_input._asdict()
    tensors = flatten_dict(jax.device_get(card.pop("params")), sep="/")
    halved = {name: np.ascontiguousarray(tensor, np.float16) for name, tensor in tensors.items()}
    write_carded(path, _KEY, FORMAT_VERSION, card, halved)


def load_length_input(path: Path) -> LengthInput:
    """Reads a file, with its weights in float32."""
    try:
        card, halved = read_carded(path, _KEY, FORMAT_VERSION)
        tensors = {name: tensor.astype(np.float32) for name, tensor in halved.items()}
        return LengthInput(params=unflatten_dict(tensors, sep="/"), **card)
    except DAMAGE as error:
        raise PivotcompError(
            f"{path}: not a length input, or a damaged one ({first_line(error)}); "
            "name a checkpoint by its folder"
        ) from None


def initial_adapters(network: Transformer, key: jax.Array) -> Tree:
    """Untrained adapters for a network whose `length_rank` is set."""
    return network.init(key, method="adapters")["params"]


def with_adapters(direction: Direction, rank: int, params: Tree) -> Direction:
    """The direction, with a length input that counts characters. It shares the frozen weights."""
    plain = direction.translator
    assert isinstance(plain.network, Transformer)
    network = plain.network.clone(length_rank=rank)
    expected = jax.eval_shape(lambda: initial_adapters(network, jax.random.key(0)))
    if jax.tree.map(np.shape, params) != jax.tree.map(np.shape, expected):
        raise PivotcompError(
            f"{plain.name}: the length input was trained for a model of other sizes"
        )
    source_lengths = plain.source.costs("chars")[1]
    constants = {
        "piece_lengths": plain.target.costs("chars"),
        "source_lengths": source_lengths,
        "prompt_length": jnp.int32(source_lengths[list(direction.prompt)].sum()),
    }
    variables = {"params": plain.variables["params"] | params, "constants": constants}
    told = dataclasses.replace(plain, network=network, variables=variables, length_unit="chars")
    return dataclasses.replace(direction, translator=told)
