"""The loss, the optimiser and the jitted steps."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from ml_collections import ConfigDict

from pivotcomp.search.mixture import Tree
from pivotcomp.training.batches import Batch
from pivotcomp.training.learners import Learner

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
        train: takes the state, a batch, a key and the step's number.
        evaluate: takes the weights and a batch.
    """

    def __init__(self, config: ConfigDict, learner: Learner, mesh: Mesh) -> None:
        self.rows = -(-config.batch_size // mesh.size) * mesh.size
        self.learner, self._config, self._mesh = learner, config, mesh
        self._optimiser = optax.chain(
            optax.clip_by_global_norm(config.clip_norm), optax.adam(_schedule(config))
        )
        whole = NamedSharding(mesh, PartitionSpec())
        split = self._split = NamedSharding(mesh, PartitionSpec(mesh.axis_names))
        # An argument, since a compiled program would otherwise hold its own copy of these arrays.
        fixed = jax.device_put(jax.device_get(learner.fixed), whole)
        self.initialise = jax.jit(self._initialise, out_shardings=whole)
        train = jax.jit(
            self._train,
            in_shardings=(whole, whole, split, whole, whole),
            out_shardings=whole,
            donate_argnums=1,
        )
        evaluate = jax.jit(self._evaluate, in_shardings=(whole, whole, split), out_shardings=whole)
        self.train, self.evaluate = (functools.partial(step, fixed) for step in (train, evaluate))

    def assemble(self, own: Batch) -> Batch:
        """The whole batch, from this host's rows of it."""
        return Batch(*(jax.make_array_from_process_local_data(self._split, x) for x in own))

    def _initialise(self, key: Array) -> TrainState:
        params = self.learner.initial_params(key)
        return TrainState(params, self._optimiser.init(params))

    def _train(
        self, fixed: Tree, state: TrainState, batch: Batch, key: Array, step: Array
    ) -> tuple[TrainState, Totals]:
        whole = PartitionSpec()
        gradients, totals = jax.shard_map(
            self._gradients,
            mesh=self._mesh,
            in_specs=(self._split.spec, whole, whole, whole),
            out_specs=whole,
            check_vma=False,  # With the check, the gradient would bring its own sums back.
        )(batch, fixed, state.params, jax.random.fold_in(key, step))
        updates, optimiser = self._optimiser.update(gradients, state.optimiser)
        return TrainState(optax.apply_updates(state.params, updates), optimiser), totals

    def _gradients(
        self, batch: Batch, fixed: Tree, params: Tree, key: Array
    ) -> tuple[Tree, Totals]:
        """Takes one device's rows, and gives the sums over all devices."""
        config, rows = self._config, len(batch.source)
        first_row = jax.lax.axis_index(self._mesh.axis_names) * rows
        length_key, dropout_key = jax.random.split(key)

        def draw(key: Array) -> Array:
            draws = jax.random.uniform(key, (self.rows,))
            return jax.lax.dynamic_slice_in_dim(draws, first_row, rows)

        told = batch.told | (draw(length_key) >= config.withhold_length)
        stretch = told * (1 + config.slack * draw(jax.random.fold_in(length_key, 1)))

        def objective(params: Tree) -> tuple[Array, Totals]:
            logits = self.learner.logits(fixed, params, batch, stretch, (dropout_key, first_row))
            totals, uniform = self._losses(logits, batch)
            loss = totals.loss
            if config.label_smoothing:
                loss += config.label_smoothing * (uniform - loss)
            return loss / config.batch_size, totals

        return jax.lax.psum(jax.grad(objective, has_aux=True)(params), self._mesh.axis_names)

    def _evaluate(self, fixed: Tree, params: Tree, batch: Batch) -> Totals:
        """The loss of free translation, if that is learnt: then no reference's length is seen."""
        stretch = jnp.full(self.rows, float(not self.learner.withholds_length))
        return self._losses(self.learner.logits(fixed, params, batch, stretch, None), batch)[0]

    def _losses(self, logits: Array, batch: Batch) -> tuple[Totals, Array]:
        """The totals, and the cross entropy against uniform targets, for label smoothing."""
        present = batch.target != self.learner.padding
        normaliser = jax.nn.logsumexp(logits, axis=-1)
        chosen = jnp.take_along_axis(logits, batch.target[..., None], axis=-1)[..., 0]
        totals = Totals(jnp.sum(jnp.where(present, normaliser - chosen, 0)), jnp.sum(present))
        return totals, jnp.sum((normaliser - logits.mean(axis=-1)) * present)


def _schedule(config: ConfigDict) -> optax.Schedule:
    peak, warmup = config.learning_rate, config.warmup_steps
    if config.decay_steps:
        final = peak * _FINAL_RATE_SHARE
        return optax.warmup_cosine_decay_schedule(0, peak, warmup, config.decay_steps, final)
    return optax.linear_schedule(0, peak, warmup) if warmup else optax.constant_schedule(peak)
