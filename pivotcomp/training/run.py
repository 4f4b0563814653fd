"""A whole run: data, both directions, and the pack."""

import functools
import logging
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh
from ml_collections import ConfigDict

from pivotcomp.hosts import Hosts
from pivotcomp.training.bitext import bitext_files
from pivotcomp.training.checkpoints import Progress
from pivotcomp.training.config import check
from pivotcomp.training.loop import DirectionTrainer
from pivotcomp.training.preemption import watching
from pivotcomp.training.step import Steps
from pivotcomp.training.workdir import open_corpus
from pivotcomp.translators.packs import WORKDIR_PACK, save_pack

logger = logging.getLogger(__name__)


def train(config: ConfigDict, workdir: Path, hosts: Hosts) -> None:
    """Trains, or goes on training, and writes `workdir/pack` once both directions are done."""
    check(config)
    corpus = open_corpus(config, workdir, hosts)
    # In the hosts' order, so that each host's devices hold its own run of a batch's rows.
    devices = sorted(jax.devices(), key=lambda device: device.process_index)
    steps = Steps(config, corpus.vocabulary, Mesh(np.array(devices), ("data",)))
    trainers = {
        name: DirectionTrainer(config, corpus, steps, workdir, hosts, backward=name == "backward")
        for name in ("forward", "backward")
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
    write = functools.partial(
        save_pack,
        workdir / WORKDIR_PACK,
        architecture=steps.architecture,
        vocabulary=corpus.vocabulary,
        weights=weights,
        dtype=config.pack.dtype,
        about={"card": config.pack.card, "data": _data_card(config, len(corpus)), "dev": scores},
    )
    hosts.lead(write)
    logger.info(
        "wrote the pack; try: pivotcomp compress --model %s --lang %s --rate 0.75",
        workdir,
        config.lang,
    )


def _scores(progress: Progress) -> dict[str, float]:
    assert progress.best_loss is not None and progress.best_bleu is not None
    loss, bleu = round(progress.best_loss, 3), round(progress.best_bleu, 1)
    return {"step": progress.best_step, "loss": loss, "bleu": bleu}


def _data_card(config: ConfigDict, pairs: int) -> dict[str, Any]:
    data = config.data
    if data.train:
        name = ", ".join(path.name for path in bitext_files(data.train))
    else:
        name = f"{data.tfds} {data.tfds_subsets}".strip()
    return {"name": config.pack.data or name, "licence": config.pack.licence, "pairs": pairs}
