"""The loss, the optimiser and the jitted steps."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from ml_collections import ConfigDict

from pivotcomp.models.cgru import CGRU, Architecture
from pivotcomp.search.mixture import Tree
from pivotcomp.training.batches import Batch
from pivotcomp.translators.packs import cgru_variables, initial_params
from pivotcomp.translators.vocabulary import PAD, Vocabulary

_FINAL_RATE_SHARE = 0.02


class TrainState(NamedTuple):
    """The arrays that training changes at every step."""

    params: Tree
    optimiser: optax.OptState


class Totals(NamedTuple):
    """Sums over a batch's target tokens."""

    loss: Array  # negative log likelihood, without smoothing
    tokens: Array


class Steps:
    """The compiled steps of one configuration. Both directions share them.

    Batches are split over the mesh, and the state is replicated. Each device works on its own rows,
    and a step has one sum over devices. Left to itself, XLA would sum the recurrent weights'
    gradients at every position of the sentence.

    Attributes:
        rows: of a whole batch, with those that only make it divide among the devices.
    """

    def __init__(self, config: ConfigDict, vocabulary: Vocabulary, mesh: Mesh) -> None:
        self.architecture = Architecture(vocabulary_size=vocabulary.size, **config.model)
        self.network = CGRU(self.architecture, dtype=jnp.dtype(config.precision))
        self.rows = -(-config.batch_size // mesh.size) * mesh.size
        self._config, self._vocabulary, self._mesh = config, vocabulary, mesh
        self._optimiser = optax.chain(
            optax.clip_by_global_norm(config.clip_norm), optax.adam(_schedule(config))
        )
        whole = NamedSharding(mesh, PartitionSpec())
        split = self._split = NamedSharding(mesh, PartitionSpec(mesh.axis_names))
        self.initialise = jax.jit(self._initialise, out_shardings=whole)
        self.train = jax.jit(
            self._train,
            in_shardings=(whole, split, whole, whole),
            out_shardings=whole,
            donate_argnums=0,
        )
        self.evaluate = jax.jit(self._evaluate, in_shardings=(whole, split), out_shardings=whole)

    def assemble(self, own: Batch) -> Batch:
        """The whole batch, from this host's rows of it."""
        return Batch(*(jax.make_array_from_process_local_data(self._split, x) for x in own))

    def _initialise(self, key: Array) -> TrainState:
        params = initial_params(self.architecture, key)
        return TrainState(params, self._optimiser.init(params))

    def _train(
        self, state: TrainState, batch: Batch, key: Array, step: Array
    ) -> tuple[TrainState, Totals]:
        whole = PartitionSpec()
        gradients, totals = jax.shard_map(
            self._gradients,
            mesh=self._mesh,
            in_specs=(self._split.spec, whole, whole),
            out_specs=whole,
            check_vma=False,  # With the check, the gradient would bring its own sums back.
        )(batch, state.params, jax.random.fold_in(key, step))
        updates, optimiser = self._optimiser.update(gradients, state.optimiser)
        return TrainState(optax.apply_updates(state.params, updates), optimiser), totals

    def _gradients(self, batch: Batch, params: Tree, key: Array) -> tuple[Tree, Totals]:
        """Takes one device's rows, and gives the sums over all devices."""
        config, rows = self._config, len(batch.source)
        first_row = jax.lax.axis_index(self._mesh.axis_names) * rows
        length_key, dropout_key = jax.random.split(key)
        draws = jax.random.uniform(length_key, (self.rows,))
        give_length = jax.lax.dynamic_slice_in_dim(draws, first_row, rows) >= config.withhold_length
        give_length |= batch.lengthened
        network = self.network.clone(dropout=config.dropout, first_row=first_row)

        def objective(params: Tree) -> tuple[Array, Totals]:
            totals, uniform = self._losses(network, params, batch, give_length, dropout_key)
            smoothed = totals.loss + config.label_smoothing * (uniform - totals.loss)
            return smoothed / config.batch_size, totals

        return jax.lax.psum(jax.grad(objective, has_aux=True)(params), self._mesh.axis_names)

    def _evaluate(self, params: Tree, batch: Batch) -> Totals:
        """The loss of free translation: no reference's length is seen."""
        withheld = jnp.zeros(self.rows, bool)
        return self._losses(self.network, params, batch, withheld, jax.random.key(0))[0]

    def _losses(
        self, network: CGRU, params: Tree, batch: Batch, give_length: Array, key: Array
    ) -> tuple[Totals, Array]:
        """The totals, and the cross entropy against uniform targets, for label smoothing."""
        logits = network.apply(
            cgru_variables(params, self.architecture, self._vocabulary),
            batch.source,
            batch.source != PAD,
            batch.target,
            give_length,
            rngs={"dropout": key},
        )
        assert isinstance(logits, Array)
        present = batch.target != PAD
        normaliser = jax.nn.logsumexp(logits, axis=-1)
        chosen = jnp.take_along_axis(logits, batch.target[..., None], axis=-1)[..., 0]
        totals = Totals(jnp.sum((normaliser - chosen) * present), jnp.sum(present))
        return totals, jnp.sum((normaliser - logits.mean(axis=-1)) * present)


def _schedule(config: ConfigDict) -> optax.Schedule:
    peak, warmup = config.learning_rate, config.warmup_steps
    if config.decay_steps:
        final = peak * _FINAL_RATE_SHARE
        return optax.warmup_cosine_decay_schedule(0, peak, warmup, config.decay_steps, final)
    return optax.linear_schedule(0, peak, warmup) if warmup else optax.constant_schedule(peak)
