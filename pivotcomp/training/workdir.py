"""A run's work directory: its prepared data, and the settings that it was started with."""

from pathlib import Path

from ml_collections import ConfigDict

from pivotcomp.errors import PivotcompError
from pivotcomp.files import atomic_path, read_json, write_json
from pivotcomp.hosts import ALONE, Hosts
from pivotcomp.training.bitext import bitext_files
from pivotcomp.training.checks import flatten
from pivotcomp.training.corpus import Corpus, Encoders, prepare_corpus
from pivotcomp.training.edited import Edit
from pivotcomp.translators.packs import MANIFEST, WORKDIR_PACK

FORMAT_VERSION = 1

_DATA = "data"
_FREE_TO_CHANGE = (
    *("direction", "max_steps", "patience", "log_every", "checkpoint_every", "evaluate_every"),
    *("dev_beam", "data.tfds_dir", "data.download_size", "pack."),
)


def open_corpus(
    config: ConfigDict,
    workdir: Path,
    hosts: Hosts = ALONE,
    edit: Edit | None = None,
    encoders: Encoders | None = None,
) -> Corpus:
    """The run's data. The first host prepares it, and all must see it."""

    def check_shared() -> None:
        if not (workdir / _DATA).exists():
            raise PivotcompError(f"{workdir} is not the first host's; all hosts must share it")

    hosts.lead(lambda: _prepare(config, workdir, edit, encoders))
    hosts.each(check_shared)
    return Corpus(workdir / _DATA)


def _prepare(
    config: ConfigDict, workdir: Path, edit: Edit | None, encoders: Encoders | None
) -> None:
    """Prepares the data of a new run, or checks that the settings are still those of an old one."""
    folder, settings = workdir / _DATA, _settings(config)
    record = folder / "settings.json"
    for proof in (record, workdir / WORKDIR_PACK / MANIFEST):
        if proof.parent.exists() and not proof.exists():
            raise PivotcompError(
                f"{proof.parent} exists, and training did not make it; choose another --workdir"
            )
    if not folder.exists():
        with atomic_path(folder) as temporary:
            temporary.mkdir(parents=True)
            prepare_corpus(config, temporary, edit, encoders)
            write_json(temporary / record.name, settings)
    for name, old in read_json(record).items():
        if settings.get(name) != old:
            raise PivotcompError(
                f"{workdir} holds a run with {name} = {old!r}, not {settings.get(name)!r}; "
                "choose another --workdir"
            )


def _settings(config: ConfigDict) -> dict[str, object]:
    """What must stay as it is when a run goes on. Files may move, but not change."""
    fields = {k: v for k, v in flatten(config).items() if not k.startswith(_FREE_TO_CHANGE)}
    for name in ("data.train", "data.dev"):
        if spec := str(fields[name]):
            fields[name] = ", ".join(f"{f.name} ({f.stat().st_size} B)" for f in bitext_files(spec))
    if config.checkpoint:  # Its tokens serve one direction.
        fields["direction"] = config.direction
    return {"format_version": FORMAT_VERSION, **fields}
