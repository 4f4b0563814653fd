"""Training one direction: steps, evaluation, early stopping and checkpoints."""

import dataclasses
import functools
import logging
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import jax
import jax.numpy as jnp
import sacrebleu
from ml_collections import ConfigDict
from tqdm import tqdm

from pivotcomp.errors import PivotcompError
from pivotcomp.hosts import Hosts
from pivotcomp.search.mixture import Tree
from pivotcomp.training.batches import Batch, Example, pad, training_batches
from pivotcomp.training.checkpoints import Checkpoints, Progress, Snapshot
from pivotcomp.training.corpus import Corpus
from pivotcomp.training.metrics import MetricsLog
from pivotcomp.training.preemption import Preempted
from pivotcomp.training.step import Steps, Totals, TrainState

logger = logging.getLogger(__name__)


@dataclasses.dataclass
class DirectionTrainer:
    """Trains from the first language into the second, or back if `backward`."""

    config: ConfigDict
    corpus: Corpus
    steps: Steps
    workdir: Path
    hosts: Hosts
    backward: bool

    def __post_init__(self) -> None:
        order = -1 if self.backward else 1
        self.source, self.target = (self.config.lang, self.config.pivot)[::order]
        self.name = f"{self.source}-{self.target}"
        self._folder = self.workdir / self.name
        self._dev = sorted((pair[::order] for pair in self.corpus.dev), key=lambda p: len(p[0]))
        self._rows = self.hosts.share_of(range(self.steps.rows))
        key = jax.random.fold_in(jax.random.key(self.config.seed), self.backward)
        self._initial_key, self._step_key = jax.random.split(key)

    def finished(self) -> Snapshot | None:
        """The last checkpoint, if training has come to its end."""
        if not self.hosts.lead(self._folder.exists):
            return None
        with Checkpoints(self._folder / "checkpoints") as checkpoints:
            snapshot = self._restore(checkpoints)
        if snapshot is None or not self._is_over(snapshot.progress):
            return None
        return self._with_last_step_judged(snapshot)

    def train(self, is_preempted: Callable[[], bool]) -> Snapshot:
        """Trains to the end, from the last checkpoint if there is one."""
        with Checkpoints(self._folder / "checkpoints") as checkpoints:
            snapshot = self._restore(checkpoints)
            if snapshot:
                logger.info("%s: going on from step %d", self.name, snapshot.progress.step)
            else:
                state = self._initial_state()
                snapshot = Snapshot(state, _copy(state.params), Progress())
            self._run(snapshot, checkpoints, is_preempted)
        return self._with_last_step_judged(snapshot)

    def _with_last_step_judged(self, snapshot: Snapshot) -> Snapshot:
        """A lowered `max_steps` can end a run at a checkpoint that was never evaluated."""
        step = snapshot.progress.step
        if snapshot.progress.evaluated_step != step:
            self._evaluate(snapshot, self._log(step))
        return snapshot

    def _log(self, step: int) -> MetricsLog:
        return MetricsLog(self._folder / "metrics.jsonl" if self.hosts.is_lead else None, step)

    def _initial_state(self) -> TrainState:
        state = self.steps.initialise(self._initial_key)
        if not self.config.start_from:
            return state
        params = self.steps.learner.read(self.config.start_from, self.source, self.target)
        shardings = jax.tree.map(lambda array: array.sharding, state.params)
        return state._replace(params=jax.device_put(params, shardings))

    def _restore(self, checkpoints: Checkpoints) -> Snapshot | None:
        return checkpoints.restore(like=self.steps.initialise.eval_shape(self._initial_key))

    def _is_over(self, progress: Progress) -> bool:
        out_of_patience = progress.evaluations_since_best >= self.config.patience
        return out_of_patience or progress.step >= self.config.max_steps

    def _run(
        self, snapshot: Snapshot, checkpoints: Checkpoints, is_preempted: Callable[[], bool]
    ) -> None:
        config, progress = self.config, snapshot.progress
        log = self._log(progress.step)
        batches = training_batches(
            self.corpus,
            config,
            backward=self.backward,
            rows=self._rows,
            step=progress.step,
            padding=self.steps.learner.padding,
        )
        totals, started = [], time.perf_counter()
        quiet = None if self.hosts.is_lead else True
        with tqdm(
            desc=self.name, total=config.max_steps, initial=progress.step, disable=quiet
        ) as bar:
            while not self._is_over(progress):
                batch = self.steps.assemble(next(batches))
                snapshot.state, batch_totals = self.steps.train(
                    snapshot.state, batch, self._step_key, progress.step
                )
                totals.append(batch_totals)
                progress.step += 1
                bar.update()
                evaluate = progress.step % config.evaluate_every == 0 or self._is_over(progress)
                stop = is_preempted()
                save = evaluate or stop or progress.step % config.checkpoint_every == 0
                if not (save or progress.step % config.log_every == 0):
                    continue
                loss, tokens = self._mean_loss(totals)
                speed = tokens / (time.perf_counter() - started)
                log.write(progress.step, loss=loss, tokens_per_second=speed)
                bar.set_postfix_str(f"loss {loss:.3f}, {speed:,.0f} tokens/s")
                if evaluate:
                    self._evaluate(snapshot, log)
                if save:
                    checkpoints.save(snapshot)
                if stop:
                    raise Preempted(
                        f"{self.name}: stopped by a signal, with a checkpoint at step "
                        f"{progress.step}; run the same command to go on"
                    )
                totals, started = [], time.perf_counter()

    def _mean_loss(self, totals: Sequence[Totals]) -> tuple[float, int]:
        """The loss per token, and the number of tokens."""
        losses, counts = zip(*jax.device_get(totals), strict=True)
        loss, tokens = sum(map(float, losses)), sum(map(int, counts))
        if not math.isfinite(loss):
            raise PivotcompError(
                f"{self.name}: the loss is no longer finite; lower --config.learning_rate, "
                "in a new work directory"
            )
        return loss / tokens, tokens

    def _evaluate(self, snapshot: Snapshot, log: MetricsLog) -> None:
        progress, params = snapshot.progress, snapshot.state.params
        loss, bleu = self._dev_loss(params), self._dev_bleu(params)
        log.write(progress.step, dev_loss=loss, **({} if bleu is None else {"dev_bleu": bleu}))
        scores = f"dev loss {loss:.3f}" + ("" if bleu is None else f", BLEU {bleu:.1f}")
        logger.info("%s: step %d, %s", self.name, progress.step, scores)
        progress.evaluated_step = progress.step
        progress.evaluations_since_best += 1
        if progress.best_loss is None or loss < progress.best_loss:
            snapshot.best_params = _copy(params)
            progress.best_step, progress.best_loss, progress.best_bleu = progress.step, loss, bleu
            progress.evaluations_since_best = 0

    def _dev_loss(self, params: Tree) -> float:
        batches = map(self.steps.assemble, self._dev_batches)
        return self._mean_loss([self.steps.evaluate(params, batch) for batch in batches])[0]

    @functools.cached_property
    def _dev_batches(self) -> list[Batch]:
        learner = self.steps.learner
        read, write = learner.encoders[:: -1 if self.backward else 1]
        pairs = [Example(read(source), write(target)) for source, target in self._dev]
        # The longest bucket alone: padding a small set costs less than compiling more shapes.
        size, bucket = self.steps.rows, [max(self.config.data.buckets)]
        return [
            pad(pairs[i : i + size], self._rows, bucket, learner.padding)
            for i in range(0, len(pairs), size)
        ]

    def _dev_bleu(self, params: Tree) -> float | None:
        """Each host translates its share, on its own devices."""
        if not (direction := self.steps.learner.translator(params, self.source, self.target)):
            return None
        translate = functools.partial(
            direction.translate,
            beam=self.config.dev_beam,
            batch_size=self.config.batch_size,
        )
        sources, references = zip(*self._dev, strict=True)
        outputs = self.hosts.map(translate, sources)
        return sacrebleu.corpus_bleu(outputs, [references], force=True).score


def _copy(params: Tree) -> Tree:
    """The training step gives its input's memory away, so what is kept must be a copy."""
    return jax.tree.map(jnp.copy, params)
