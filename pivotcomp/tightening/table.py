"""A paraphrase table, and its file.

The file is a zip archive. `table.json` is its card, which holds the format version. `phrases.txt`
and `words.txt` have one entry a line. Every other member is an array of unsigned 32-bit integers:
the lowest byte of each, then the second byte of each, and so on, which compresses well.
"""

import dataclasses
import functools
import json
import lzma
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.files import StrPath, atomic_path
from pivotcomp.tightening.language_model import LanguageModel

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("data")

_CARD = "table.json"
# The steps in which scores are stored. Probabilities are stored as negative logarithms.
_COSINE_STEPS, _LOG_STEPS, _RISK_STEPS = 100, 16, 4


class Paraphrase(NamedTuple):
    """Another way to say a phrase.

    Attributes:
        phrase: its tokens, with blanks between.
        monolingual: the approximate cosine of the two phrases' contexts.
        bilingual: p(paraphrase | phrase), summed over foreign phrases.
        risk: about 1 where all the evidence is for the pair, 4 or more where it is doubtful.
    """

    phrase: str
    monolingual: float
    bilingual: float
    risk: float


@dataclasses.dataclass(frozen=True)
class Table:
    """Paraphrases for one language, and a language model of the text that they came from.

    Attributes:
        about: what it was built from, for people to read.
        phrases: in order; each is its tokens, with blanks between.
        sources: [pairs] in order; an index into `phrases`, as are `targets`.
        scores: [3, pairs] as in `Paraphrase`.
    """

    lang: str
    about: dict[str, Any]
    phrases: list[str]
    sources: np.ndarray
    targets: np.ndarray
    scores: np.ndarray
    model: LanguageModel

    def paraphrases(self, phrase: str) -> list[Paraphrase]:
        """The phrase's paraphrases, the highest monolingual score first."""
        if (index := self._index.get(phrase)) is None:
            return []
        pairs = range(*self.sources.searchsorted([index, index + 1]))
        found = [
            Paraphrase(self.phrases[self.targets[i]], *self.scores[:, i].tolist()) for i in pairs
        ]
        return sorted(found, key=lambda entry: (-entry.monolingual, -entry.bilingual))

    @functools.cached_property
    def _index(self) -> dict[str, int]:
        return {phrase: i for i, phrase in enumerate(self.phrases)}


def save_table(table: Table, path: StrPath) -> None:
    """Writes it whole or not at all. The same table gives the same bytes."""
    card = {"format_version": FORMAT_VERSION, "lang": table.lang, "about": table.about}
    parents, last = np.divmod(table.model.keys, len(table.model.words))
    is_sibling = np.diff(parents, prepend=-1) == 0
    arrays = {
        "sources": np.diff(table.sources, prepend=0),
        "targets": table.targets,
        "monolingual": np.maximum(table.scores[0], 0) * _COSINE_STEPS,
        "bilingual": -np.log(np.minimum(table.scores[1], 1)) * _LOG_STEPS,
        "risk": table.scores[2] * _RISK_STEPS,
        "ngram_parents": np.diff(parents, prepend=0),
        "ngram_words": np.where(is_sibling, np.diff(last, prepend=0), last),
        "ngram_counts": table.model.counts,
    }
    members = {
        _CARD: json.dumps(card, indent=2).encode(),
        "phrases.txt": "".join(f"{phrase}\n" for phrase in table.phrases).encode(),
        "words.txt": "".join(f"{word}\n" for word in table.model.words).encode(),
    }
    for name, array in arrays.items():
        members[name] = np.round(array).astype("<u4").view(np.uint8).reshape(-1, 4).T.tobytes()
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, data in members.items():
            method = zipfile.ZIP_STORED if name == _CARD else zipfile.ZIP_LZMA
            archive.writestr(zipfile.ZipInfo(name), data, method)


def is_table(path: StrPath) -> bool:
    """Whether the file begins as a table does, with its card."""
    if not Path(path).is_file():
        return False
    try:
        with open(path, "rb") as stream:
            start = stream.read(30 + len(_CARD))
    except OSError as error:
        raise PivotcompError(f"{path}: cannot read it: {first_line(error)}") from None
    return start.startswith(b"PK\3\4") and start.endswith(_CARD.encode())


def load_table(path: StrPath) -> Table:
    """Reads a table of this format version or an earlier one."""
    try:
        with zipfile.ZipFile(path) as archive:
            card = json.loads(archive.read(_CARD))
            if card["format_version"] > FORMAT_VERSION:
                raise PivotcompError(
                    f"{path}: a table in format version {card['format_version']}, and this "
                    f"release reads up to {FORMAT_VERSION}; upgrade pivotcomp"
                )
            return _read(archive, card)
    except (
        *(zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, OSError, RuntimeError),
        *(IndexError, KeyError, TypeError, ValueError),
    ) as error:
        raise PivotcompError(f"{path}: the table is damaged: {first_line(error)}") from None


def _read(archive: zipfile.ZipFile, card: dict[str, Any]) -> Table:
    def lines(name: str) -> list[str]:
        return archive.read(name).decode().split("\n")[:-1]

    def array(name: str) -> np.ndarray:
        planes = np.frombuffer(archive.read(name), np.uint8).reshape(4, -1)
        return np.ascontiguousarray(planes.T).view("<u4").ravel().astype(np.int64)

    phrases, words = lines("phrases.txt"), lines("words.txt")
    parents, steps = np.cumsum(array("ngram_parents")), array("ngram_words")
    running, eldest = np.cumsum(steps), parents.searchsorted(parents)
    keys = parents * len(words) + running - (running - steps)[eldest]
    model = LanguageModel(words, keys, array("ngram_counts"))
    sources, targets = np.cumsum(array("sources")), array("targets")
    scores = np.stack(
        [
            array("monolingual") / _COSINE_STEPS,
            np.exp(-array("bilingual") / _LOG_STEPS),
            array("risk") / _RISK_STEPS,
        ]
    )
    if not (
        len(sources) == len(targets) == scores.shape[1]
        and (targets < len(phrases)).all()
        and len(model.counts) == len(words) + len(keys)
        and (parents < len(model.counts)).all()
    ):
        raise ValueError("its arrays do not match")
    return Table(str(card["lang"]), card["about"], phrases, sources, targets, scores, model)


@functools.cache
def shipped_table(lang: str) -> Table | None:
    """The table that comes with the package, if the language has one."""
    path = SHIPPED / f"{lang}.table"
    return load_table(path) if path.is_file() else None
