"""Filling the Transformer's parameters from a checkpoint's tensors."""

import dataclasses
import functools
import re
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from pivotcomp.models.attention import MASKED
from pivotcomp.models.linear import quantise
from pivotcomp.models.transformer import Transformer, TransformerConfig
from pivotcomp.search.mixture import Tree
from pivotcomp.translators.published.families import Names
from pivotcomp.translators.published.tensors import Tensors


def load_params(network: Transformer, names: Names, tensors: Tensors, pad: int) -> Tree:
    """Every parameter, in the network's type. Raises ValueError for a missing or misshapen one."""

    def read(name: str, shape: tuple[int, ...]) -> np.ndarray:
        tensor = tensors[name]
        if tensor.shape != shape:
            raise ValueError(f"{name} is {tensor.shape}, but the config makes it {shape}")
        return tensor.astype(network.dtype, copy=False)

    def find(module: str, leaf: str, layer: int | str = "") -> str:
        suffix = "bias" if leaf == "bias" else "weight"
        aliases = [f"{alias.format(layer)}.{suffix}" for alias in names[module]]
        if not any(alias in tensors for alias in aliases):
            raise ValueError(f"it has no tensor {aliases[0]}")
        return next(alias for alias in aliases if alias in tensors)

    @functools.lru_cache(4)  # so that tied tables are one array
    def place(name: str, shape: tuple[int, ...]) -> jax.Array:
        return jax.device_put(read(name, shape))

    def load(path: str, shape: tuple[int, ...]) -> jax.Array:
        module, _, leaf = path.rpartition("/")
        if path == "output/bias":
            return jax.device_put(_marian_output_bias(tensors, shape, pad).astype(network.dtype))
        if module.startswith("encoder/"):
            layers = [read(find(module, leaf, layer), shape[1:]) for layer in range(shape[0])]
            return jax.device_put(np.stack(layers))
        if match := re.fullmatch(r"decoder_(\d+)(/.*)", module):
            return place(find("decoder" + match[2], leaf, match[1]), shape)
        return place(find(module, leaf), shape)

    params: dict[str, jax.Array] = {}
    for path, shape in _shapes(network.config).items():
        module, _, leaf = path.rpartition("/")
        if network.config.int8 and leaf == "weight":
            parts = jax.device_put(quantise(np.asarray(load(path, shape))))
            params |= {f"{module}/{name}": part for name, part in parts.items()}
        else:
            params[path] = load(path, shape)
    return unflatten_dict(params, sep="/")


def _shapes(config: TransformerConfig) -> dict[str, tuple[int, ...]]:
    """Of the weights in floating point, tables first. Tracing one decoder layer tells them all."""
    network = Transformer(dataclasses.replace(config, decoder_layers=1, int8=False))
    traced: Any = jax.eval_shape(
        lambda: network.init(jax.random.key(0), jnp.zeros((1, 1), jnp.int32))["params"]
    )
    layer = traced.pop("decoder_0")
    layers = {"encoder": traced.pop("encoder")}
    layers |= {f"decoder_{index}": layer for index in range(config.decoder_layers)}
    tables = {name: traced.pop(name) for name in ("source_embedding", "target_embedding", "output")}
    return {
        path: leaf.shape for path, leaf in flatten_dict(tables | traced | layers, sep="/").items()
    }


def _marian_output_bias(tensors: Tensors, shape: tuple[int, ...], pad: int) -> np.ndarray:
    """Marian was trained without the pad token, so it is barred before the softmax."""
    bias = np.zeros(shape, np.float32)
    if "final_logits_bias" in tensors:
        bias += tensors["final_logits_bias"].reshape(shape)
    bias[pad] = MASKED
    return bias
