"""A whole run: data, each direction, and the result."""

import logging
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh
from ml_collections import ConfigDict

from pivotcomp.errors import PivotcompError
from pivotcomp.hosts import Hosts
from pivotcomp.training.bitext import bitext_files
from pivotcomp.training.checkpoints import Progress
from pivotcomp.training.checks import check, completed, directions
from pivotcomp.training.edited import Edit
from pivotcomp.training.learners import FrozenTranslator, Learner, WholeCgru
from pivotcomp.training.loop import DirectionTrainer
from pivotcomp.training.preemption import watching
from pivotcomp.training.step import Steps
from pivotcomp.training.workdir import open_corpus

logger = logging.getLogger(__name__)


def train(config: ConfigDict, workdir: Path, hosts: Hosts, edit: Edit | None = None) -> None:
    """Trains, or goes on training, and leaves the result once every direction is done."""
    check(config := completed(config))
    frozen = FrozenTranslator(config) if config.checkpoint else None
    corpus = open_corpus(config, workdir, hosts, edit, frozen.encoders if frozen else None)
    learner: Learner | None = WholeCgru(config, corpus.vocabulary) if corpus.vocabulary else frozen
    if not learner or (frozen and learner is not frozen):
        raise PivotcompError(f"{workdir} holds a run of another kind; choose another --workdir")
    # In the hosts' order, so that each host's devices hold its own run of a batch's rows.
    devices = sorted(jax.devices(), key=lambda device: device.process_index)
    steps = Steps(config, learner, Mesh(np.array(devices), ("data",)))
    trainers = {
        name: DirectionTrainer(config, corpus, steps, workdir, hosts, backward=name == "backward")
        for name in directions(config)
    }
    with watching(hosts) as is_preempted:
        chosen = (name for name in trainers if config.direction in (name, "both"))
        trained = {name: trainers[name].train(is_preempted) for name in chosen}
    weights, scores = {}, {}
    for name, trainer in trainers.items():
        snapshot = trained.get(name) or trainer.finished()
        if snapshot is None:
            logger.info("no pack yet: --config.direction=%s has still to finish", name)
            return
        weights[trainer.source, trainer.target] = snapshot.best_params
        scores[trainer.name] = _scores(snapshot.progress)
    about = {"card": config.pack.card, "data": _data_card(config, len(corpus)), "dev": scores}
    hosts.lead(lambda: learner.save(workdir, weights, about))
    result, options = "pack", f"--model {workdir} --lang {config.lang}"
    if config.supervised:
        options += " --soft"
    if frozen:
        result = "length input"
        options = f"--backward {workdir} --lang {trainer.target} --pivot {trainer.source} --soft"
    logger.info(f"wrote the {result}; try: pivotcomp compress {options} --rate 0.75")


def _scores(progress: Progress) -> dict[str, float]:
    assert progress.best_loss is not None
    bleu = {} if progress.best_bleu is None else {"bleu": round(progress.best_bleu, 1)}
    return {"step": progress.best_step, "loss": round(progress.best_loss, 3), **bleu}


def _data_card(config: ConfigDict, pairs: int) -> dict[str, Any]:
    data = config.data
    if data.train:
        name = ", ".join(path.name for path in bitext_files(data.train))
    else:
        name = f"{data.tfds} {data.tfds_subsets}".strip()
    return {"name": config.pack.data or name, "licence": config.pack.licence, "pairs": pairs}
