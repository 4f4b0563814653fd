"""What a job is: its model, options and input, and the shards that follow from them."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pivotcomp
from pivotcomp.batch.storage import Folder
from pivotcomp.errors import PivotcompError
from pivotcomp.formats.string_tables import is_string_table

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class Input(NamedTuple):
    """One file."""

    path: str
    sha256: str
    lines: int


class Shard(NamedTuple):
    """The lines `start` to `end` of one file, from 0. Names sort in the order of the input."""

    name: str
    path: str
    start: int
    end: int


@dataclasses.dataclass(frozen=True)
class Manifest:
    """Shards do not depend on the hosts, so any number of hosts can finish a job."""

    model: Mapping[str, Any]
    options: Mapping[str, Any]
    inputs: Sequence[Input]

    def shards(self) -> list[Shard]:
        size = self.options["shard_lines"]
        spans = [
            (file.path, start, min(start + size, file.lines))
            for file in self.inputs
            for start in range(0, file.lines, size)
        ]
        width = max(len(str(len(spans))), 5)
        return [Shard(f"part-{n:0{width}}.jsonl", *span) for n, span in enumerate(spans)]

    def write(self, folder: Folder, counts: Mapping[str, int] | None = None) -> None:
        """With `counts`, it says that the job is complete."""
        stored = {
            "format_version": FORMAT_VERSION,
            "pivotcomp": pivotcomp.__version__,
            "complete": counts is not None,
            "counts": counts,
            "shards": len(self.shards()),
            "model": self.model,
            "options": self.options,
            "inputs": [file._asdict() for file in self.inputs],
        }
        folder.write_json(MANIFEST, stored)

    def check_same_as(self, folder: Folder) -> None:
        """Refuses to go on with another job's shards. Input files may move, but not change."""
        stored = folder.read_json(MANIFEST)
        try:
            if (version := stored["format_version"]) != FORMAT_VERSION:
                raise PivotcompError(
                    f"{folder}/{MANIFEST}: format version {version}, but this pivotcomp reads "
                    f"version {FORMAT_VERSION}; upgrade it"
                )
            old = Manifest(
                stored["model"], stored["options"], [Input(**f) for f in stored["inputs"]]
            )
            difference = next(self._differences(old), None)
        except (AttributeError, KeyError, TypeError):
            raise PivotcompError(
                f"{folder}/{MANIFEST} is not a job's manifest; choose another --output"
            ) from None
        if difference:
            raise PivotcompError(f"{folder} holds a job {difference}; choose another --output")

    def _differences(self, old: "Manifest") -> Iterator[str]:
        for name, was in old.options.items():
            if (now := self.options.get(name)) != was:
                yield f"with --{name.replace('_', '-')} {was!r}, not {now!r}"
        for name, was in old.model.items():
            if self.model.get(name) != was:
                yield f"whose {name} had other contents"
        if len(old.inputs) != len(self.inputs):
            yield f"on {len(old.inputs)} input files, not {len(self.inputs)}"
        for before, file in zip(old.inputs, self.inputs, strict=False):
            same_kind = is_string_table(before.path) == is_string_table(file.path)
            if before[1:] != file[1:] or not same_kind:
                yield f"on other input: {file.path} is not what {before.path} was"
