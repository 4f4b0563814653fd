"""What the trainer can teach: a whole cGRU, or a frozen translator's length input."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import jax
import jax.numpy as jnp
from jax import Array
from ml_collections import ConfigDict

from pivotcomp.errors import UsageError
from pivotcomp.models.cgru import CGRU, Architecture
from pivotcomp.models.length import stretched
from pivotcomp.models.transformer import Transformer
from pivotcomp.search.mixture import Tree
from pivotcomp.training.batches import Batch
from pivotcomp.training.corpus import Encoders
from pivotcomp.translators import packs
from pivotcomp.translators.published import length_inputs
from pivotcomp.translators.published.checkpoint import Checkpoint
from pivotcomp.translators.translator import Direction
from pivotcomp.translators.vocabulary import PAD, Vocabulary

Weights = Mapping[tuple[str, str], Tree]
Noise = tuple[Array, Array]
"""Dropout's key, and the number of the first row."""


class Learner(Protocol):
    """A model, as training sees it.

    Attributes:
        encoders: for the bitext's two columns.
        fixed: the arrays that `logits` reads and training leaves alone.
        padding: the token that fills a batch.
        withholds_length: whether it also learns to translate freely. If so, it is judged that way.
    """

    encoders: Encoders
    fixed: Tree
    padding: int
    withholds_length: bool

    def initial_params(self, key: Array) -> Tree:
        """Untrained weights."""

    def read(self, name: str, source: str, target: str) -> Tree:
        """The weights of an earlier run, to start from."""

    def logits(
        self, fixed: Tree, params: Tree, batch: Batch, stretch: Array, noise: Noise | None
    ) -> Array:
        """[batch, target, vocabulary]. A row is told its length times its `stretch`, if not 0."""

    def translator(self, params: Tree, source: str, target: str) -> Direction | None:
        """The free translator that the weights make, if they are taught to be one."""

    def save(self, workdir: Path, weights: Weights, about: dict[str, Any]) -> None:
        """Leaves the result in the work directory."""


class WholeCgru:
    """The paper's model, over a vocabulary that was learnt from the bitext."""

    padding = PAD

    def __init__(self, config: ConfigDict, vocabulary: Vocabulary) -> None:
        self.architecture = Architecture(vocabulary_size=vocabulary.size, **config.model)
        self.network = CGRU(self.architecture, dtype=jnp.dtype(config.precision))
        self.encoders: Encoders = vocabulary.encode, vocabulary.encode
        self.fixed = packs.cgru_variables({}, self.architecture, vocabulary)
        self.withholds_length = bool(config.withhold_length) or config.model.length_input == "none"
        self._config, self._vocabulary = config, vocabulary

    def initial_params(self, key: Array) -> Tree:
        return packs.initial_params(self.architecture, key)

    def read(self, name: str, source: str, target: str) -> Tree:
        return packs.Pack(name).weights(source, target)

    def logits(
        self, fixed: Tree, params: Tree, batch: Batch, stretch: Array, noise: Noise | None
    ) -> Array:
        network, rngs = self.network, {}
        if noise:
            rngs["dropout"], first_row = noise
            network = network.clone(dropout=self._config.dropout, first_row=first_row)
        arrays = batch.source, batch.source != PAD, batch.target, stretch
        logits = network.apply(fixed | {"params": params}, *arrays, rngs=rngs)
        assert isinstance(logits, Array)
        return logits

    def translator(self, params: Tree, source: str, target: str) -> Direction | None:
        if not self.withholds_length:
            return None
        name, params = f"{source}-{target}", jax.device_get(params)
        translator = packs.cgru_translator(name, self.network, params, self._vocabulary)
        return Direction(translator, source, target)

    def save(self, workdir: Path, weights: Weights, about: dict[str, Any]) -> None:
        packs.save_pack(
            workdir / packs.WORKDIR_PACK,
            architecture=self.architecture,
            vocabulary=self._vocabulary,
            weights=weights,
            dtype=self._config.pack.dtype,
            about=about,
        )


class FrozenTranslator:
    """Adapters that tell one direction of a published checkpoint how long to write."""

    withholds_length = False

    def __init__(self, config: ConfigDict) -> None:
        order = -1 if config.direction == "backward" else 1
        self._config, (source, self._target) = config, (config.lang, config.pivot)[::order]
        self._direction = Checkpoint(config.checkpoint, config.precision).direction(
            source, self._target
        )
        plain = self._direction.translator
        assert isinstance(plain.network, Transformer)
        self._network = plain.network.clone(length_rank=config.length_rank)
        self.padding = plain.network.config.start
        first, second = (self._direction.encode, plain.target.encode)[::order]
        self.encoders: Encoders = first, second
        self.fixed = self._variables(self.initial_params(jax.random.key(0)))
        if self.padding == plain.target.end or plain.source.size != plain.target.size:
            raise UsageError(f"{plain.name} has no padding token for both sides, as training needs")
        if config.start_from:  # It fails now, before a work directory is bound to it.
            self.read(config.start_from, source, self._target)

    def _variables(self, params: Tree) -> Tree:
        told = length_inputs.with_adapters(self._direction, self._config.length_rank, params)
        return told.translator.variables

    def initial_params(self, key: Array) -> Tree:
        return length_inputs.initial_adapters(self._network, key)

    def read(self, name: str, source: str, target: str) -> Tree:
        if not (path := length_inputs.length_file(name)):
            raise UsageError(f"--config.start_from: {name} is not a length input")
        earlier = length_inputs.load_length_input(path)
        if earlier.rank != self._config.length_rank:
            raise UsageError(f"to start from {name}, set --config.length_rank={earlier.rank}")
        self._variables(earlier.params)  # It refuses other sizes.
        return earlier.params

    def logits(
        self, fixed: Tree, params: Tree, batch: Batch, stretch: Array, noise: Noise | None
    ) -> Array:
        target, places = jnp.asarray(batch.target), jnp.arange(batch.target.shape[1])[None]
        lengths = fixed["constants"]["piece_lengths"][jnp.minimum(places, 1), target]
        logits = self._network.apply(
            fixed | {"params": fixed["params"] | params},
            batch.source,
            batch.source != self.padding,
            stretched(lengths.sum(axis=1), stretch),
            jnp.roll(target, 1, axis=1),
            jnp.broadcast_to(jnp.maximum(places - 1, 0), target.shape),  # a tree with one branch
            method="read_tree",
        )
        assert isinstance(logits, Array)
        return logits

    def translator(self, params: Tree, source: str, target: str) -> None:
        return None

    def save(self, workdir: Path, weights: Weights, about: dict[str, Any]) -> None:
        (params,), name = weights.values(), self._config.checkpoint
        name = str(Path(name).resolve()) if Path(name).is_dir() else name
        result = length_inputs.LengthInput(
            name, self._target, self._config.length_rank, params, about
        )
        length_inputs.save_length_input(workdir / length_inputs.WORKDIR_FILE, result)
