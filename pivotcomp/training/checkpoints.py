"""Saving and restoring all that one direction's training needs to go on, through Orbax."""

import dataclasses
from pathlib import Path
from typing import Self

import orbax.checkpoint as ocp

from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.search.mixture import Tree
from pivotcomp.training.step import TrainState

FORMAT_VERSION = 1


@dataclasses.dataclass
class Progress:
    """How far training has come, and the best evaluation so far."""

    step: int = 0
    evaluated_step: int = 0
    best_step: int = 0
    best_loss: float | None = None
    best_bleu: float | None = None
    evaluations_since_best: int = 0


@dataclasses.dataclass
class Snapshot:
    """A checkpoint's contents."""

    state: TrainState
    best_params: Tree
    progress: Progress


class Checkpoints:
    """The latest checkpoints in a folder. Leaving the `with` block waits for the last write."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        options = ocp.CheckpointManagerOptions(max_to_keep=2)
        self._manager = ocp.CheckpointManager(folder.resolve(), options=options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._manager.close()

    def save(self, snapshot: Snapshot) -> None:
        """Starts a write, which appears whole or not at all."""
        progress = {"format_version": FORMAT_VERSION, **dataclasses.asdict(snapshot.progress)}
        arrays = {"state": snapshot.state, "best_params": snapshot.best_params}
        items = ocp.args.Composite(
            arrays=ocp.args.StandardSave(arrays), progress=ocp.args.JsonSave(progress)
        )
        self._manager.save(snapshot.progress.step, args=items, force=True)

    def restore(self, like: TrainState) -> Snapshot | None:
        """The latest checkpoint, laid out on the devices as `like` is, if there is one."""
        step = self._manager.latest_step()
        if step is None:
            return None
        items = ocp.args.Composite(
            arrays=ocp.args.StandardRestore({"state": like, "best_params": like.params}),
            progress=ocp.args.JsonRestore(),
        )
        try:
            restored = self._manager.restore(step, args=items)
        except Exception as error:  # Orbax and TensorStore have no common base class.
            raise PivotcompError(
                f"{self._folder / str(step)}: damaged checkpoint ({first_line(error)[:200]}); "
                "delete that folder to go on from the one before"
            ) from None
        progress = dict(restored["progress"])
        if (version := progress.pop("format_version")) != FORMAT_VERSION:
            raise PivotcompError(
                f"{self._folder}: format version {version}, but this pivotcomp reads "
                f"version {FORMAT_VERSION}; upgrade it"
            )
        return Snapshot(**restored["arrays"], progress=Progress(**progress))
