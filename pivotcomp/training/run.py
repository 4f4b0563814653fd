"""A whole run: data, both directions, and the pack."""

import logging
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from pivotcomp.training.bitext import bitext_files
from pivotcomp.training.checkpoints import Progress
from pivotcomp.training.config import check
from pivotcomp.training.loop import DirectionTrainer
from pivotcomp.training.step import Steps
from pivotcomp.training.workdir import open_corpus
from pivotcomp.translators.batching import local_mesh
from pivotcomp.translators.packs import WORKDIR_PACK, save_pack

logger = logging.getLogger(__name__)


def train(config: ConfigDict, workdir: Path) -> None:
    """Trains, or goes on training, and writes `workdir/pack` once both directions are done."""
    check(config)
    corpus = open_corpus(config, workdir)
    steps = Steps(config, corpus.vocabulary, local_mesh())
    trainers = {
        name: DirectionTrainer(config, corpus, steps, workdir, backward=name == "backward")
        for name in ("forward", "backward")
    }
    trained = {n: t.train() for n, t in trainers.items() if config.direction in (n, "both")}
    weights, scores = {}, {}
    for name, trainer in trainers.items():
        snapshot = trained.get(name) or trainer.finished()
        if snapshot is None:
            logger.info("no pack yet: --config.direction=%s has still to finish", name)
            return
        weights[trainer.source, trainer.target] = snapshot.best_params
        scores[trainer.name] = _scores(snapshot.progress)
    save_pack(
        workdir / WORKDIR_PACK,
        architecture=steps.architecture,
        vocabulary=corpus.vocabulary,
        weights=weights,
        dtype=config.pack.dtype,
        about={"card": config.pack.card, "data": _data_card(config, len(corpus)), "dev": scores},
    )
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
