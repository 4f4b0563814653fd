"""Packs: a folder with a card, a shared vocabulary, and cGRU weights for both directions."""

import dataclasses
import functools
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import safetensors.numpy
from flax.traverse_util import flatten_dict, unflatten_dict

from pivotcomp.errors import PivotcompError, UsageError, first_line
from pivotcomp.files import StrPath, atomic_path, read_json, write_json
from pivotcomp.models.cgru import CGRU, Architecture
from pivotcomp.search.mixture import Tree
from pivotcomp.translators.translator import Direction, Translator, float_type
from pivotcomp.translators.vocabulary import Vocabulary

FORMAT_VERSION = 1
MANIFEST = "pack.json"
WORKDIR_PACK = "pack"

_VOCABULARY = "vocabulary.model"
_SHIPPED = Path(__file__).parents[1] / "packs"


def cgru_variables(params: Tree, architecture: Architecture, vocabulary: Vocabulary) -> Tree:
    """The weights, with the table of piece lengths that the length input reads."""
    lengths = jnp.asarray(vocabulary.costs(architecture.length_unit))
    return {"params": params, "constants": {"piece_lengths": lengths}}


def cgru_translator(name: str, network: CGRU, params: Tree, vocabulary: Vocabulary) -> Translator:
    """A cGRU, ready to search."""
    architecture = network.architecture
    return Translator(
        name=name,
        network=network,
        variables=cgru_variables(params, architecture, vocabulary),
        source=vocabulary,
        target=vocabulary,
        length_unit=None if architecture.length_input == "none" else architecture.length_unit,
    )


def initial_params(architecture: Architecture, key: jax.Array) -> Tree:
    """Untrained weights."""
    tokens = jnp.ones((1, 1), jnp.int32)
    return CGRU(architecture).init(key, tokens, tokens > 0, tokens, tokens[0] > 0)["params"]


@functools.cache
def weight_shapes(architecture: Architecture) -> Tree:
    """The shape of each weight."""
    params = jax.eval_shape(lambda: initial_params(architecture, jax.random.key(0)))
    return jax.tree.map(np.shape, params)


def save_pack(
    folder: Path,
    *,
    architecture: Architecture,
    vocabulary: Vocabulary,
    weights: Mapping[tuple[str, str], Tree],
    dtype: str,
    about: Mapping[str, Any],
) -> None:
    """Writes a pack whole or not at all. `weights` is keyed by (from, to); `about` is its card."""
    contents = {_VOCABULARY: vocabulary.proto}
    for pair, params in weights.items():
        tensors = flatten_dict(jax.device_get(params), sep="/")
        contents[_weights_file(*pair)] = safetensors.numpy.save(
            {name: np.ascontiguousarray(tensor, dtype) for name, tensor in tensors.items()}
        )
    manifest = {
        "format_version": FORMAT_VERSION,
        "languages": next(iter(weights)),
        **about,
        "architecture": dataclasses.asdict(architecture),
        "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()},
    }
    with atomic_path(folder) as temporary:
        temporary.mkdir()
        write_json(temporary / MANIFEST, manifest)
        for name, data in contents.items():
            (temporary / name).write_bytes(data)


def _weights_file(source: str, target: str) -> str:
    return f"{source}-{target}.safetensors"


def shipped_packs() -> list[str]:
    """The names of the packs that come with the package."""
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{MANIFEST}"))


class Pack:
    """An opened pack. `name` is a pack's folder, a work directory, or a pack that ships."""

    def __init__(self, name: StrPath) -> None:
        self.name = str(name)
        self.folder = _find(self.name)
        self.manifest = read_json(self.folder / MANIFEST)
        version = self.manifest.get("format_version")
        if version != FORMAT_VERSION:
            raise PivotcompError(
                f"{self.folder / MANIFEST}: format version {version}, but this pivotcomp reads "
                f"version {FORMAT_VERSION}; upgrade it if the pack is newer"
            )
        try:
            first, second = self.manifest["languages"]
            self.languages = (str(first), str(second))
            self.architecture = Architecture(**self.manifest["architecture"])
            self._digests = dict(self.manifest["sha256"])
            self._shapes = weight_shapes(self.architecture)
        except (KeyError, TypeError, ValueError) as error:
            raise self._damaged(
                MANIFEST, f"a missing or wrong field ({first_line(error)})"
            ) from None
        self.vocabulary = Vocabulary(self._read(_VOCABULARY))

    @property
    def is_supervised(self) -> bool:
        """Whether it compresses one language, and does not translate."""
        return len(set(self.languages)) == 1

    def other_language(self, language: str) -> str:
        """The pivot for one of the pack's languages."""
        first, second = self.languages
        if self.is_supervised:
            raise UsageError(f"{self.name} is no translator; give it to `compress` as --model")
        if language not in self.languages:
            raise UsageError(f"{self.name} knows {first} and {second}, not {language}")
        return second if language == first else first

    def direction(self, source: str, target: str, precision: str = "float32") -> Direction:
        """Loads the translator from `source` into `target`."""
        network = CGRU(self.architecture, dtype=float_type(precision))
        params = self.weights(source, target)
        return Direction(
            cgru_translator(self.name, network, params, self.vocabulary), source, target
        )

    def weights(self, source: str, target: str) -> Tree:
        """Reads one direction's weights, in float32."""
        if (source, target) != self.languages and self.other_language(source) != target:
            known = self.other_language(source)
            raise UsageError(f"{self.name} translates {source} into {known}, not into {target}")
        file = _weights_file(source, target)
        tensors = safetensors.numpy.load(self._read(file))
        params = unflatten_dict({k: v.astype(np.float32) for k, v in tensors.items()}, sep="/")
        if jax.tree.map(np.shape, params) != self._shapes:
            raise self._damaged(file, f"it does not match the architecture in {MANIFEST}")
        return params

    def _read(self, file: str) -> bytes:
        try:
            data = (self.folder / file).read_bytes()
        except OSError as error:
            raise self._damaged(file, first_line(error)) from None
        if hashlib.sha256(data).hexdigest() != self._digests.get(file):
            raise self._damaged(file, f"its checksum is not the one in {MANIFEST}")
        return data

    def _damaged(self, file: str, cause: str) -> PivotcompError:
        return PivotcompError(f"{self.folder / file}: damaged pack: {cause}; copy the pack again")


def pack_folder(name: str) -> Path | None:
    """Where the pack of that name is, if there is one."""
    path = Path(name).expanduser()
    folders = (path, path / WORKDIR_PACK, _SHIPPED / name.lower())
    return next((folder for folder in folders if os.path.isfile(folder / MANIFEST)), None)


def _find(name: str) -> Path:
    if folder := pack_folder(name):
        return folder
    if os.path.isdir(name):
        raise PivotcompError(
            f"{name}: no {MANIFEST} here, so it is not a pack, or its training has not finished"
        )
    raise PivotcompError(
        f"{name}: no such pack; name a pack's folder, a work directory, or one that ships "
        f"({', '.join(shipped_packs())}); --forward and --backward take published checkpoints"
    )
