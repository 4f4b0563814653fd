"""Sentences in, results out."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Sequence

from pivotcomp import languages
from pivotcomp.compression import assembling, pivoting
from pivotcomp.compression.budget import Budget
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.methods import load_method
from pivotcomp.compression.passages import Passage, Stretch, by_part, by_sentence
from pivotcomp.compression.result import Result
from pivotcomp.compression.settings import BATCH_SIZE, BEAM, Settings
from pivotcomp.compression.supervised import Supervised
from pivotcomp.compression.tasks import Outcome, Task
from pivotcomp.errors import UsageError
from pivotcomp.files import StrPath
from pivotcomp.text import is_prose
from pivotcomp.translators.loading import load_routes
from pivotcomp.translators.packs import Pack

_PASSAGES_AT_ONCE = 1024


class Compressor:
    """Shortens sentences by translating them into pivots and back under a budget.

        compressor = Compressor(lang="en")
        for result in compressor.compress(sentences, Budget(rate=0.7)):
            print(result.status, result.text)

    Models are loaded, and downloaded if need be, when it is made.

    Args:
        lang: the language of the sentences, as an ISO 639 code.
        pivot: the language to go through, or several, in a list or with commas.
        model: a pack: its folder, a work directory, or the name of one that ships. One that
            was trained on long-short pairs does the compressing itself.
        forward: the translator into the pivot: a hub name, a checkpoint's folder, a pack, a
            length input, or a Nematus model of Marian's.
        backward: the same, for the way back.
        method: `auto`, `edit`, `rewrite`, or one that needs no translator: `tighten`, `delete`
            or `prefix`.
        pivots: how many translations to mix from each pivot language (the paper's K).
        beam: the width of the search. It grows to `pivots` and `nbest` if they need it, and
            is doubled where it is steered to a hard budget. An edit's pivots get a quarter.
        dual: whether to shorten the pivots too.
        pivot_rate: by how much; by default the square root of each sentence's rate.
        soft: makes the budget only a target for the model's length input, as in the paper.
        nbest: how many alternatives to return, at most.
        precision: `float32`, `bfloat16`, or `int8`, which leaves a cGRU in float32.
        batch_size: the most sentences searched at once; fewer if they would not fit in memory.
        keep: terms that must survive wherever they occur, in any letter case.
        syntax: a model from `pivotcomp syntax`, in place of the one that ships; or `none`.
        paraphrases: tables from `pivotcomp paraphrases`, or files of two columns; or `none`.
        threshold: the least likeness of contexts that a mined paraphrase must have.
        no_delete: allows substitutions only.

    Raises:
        PivotcompError: with one line on what is wrong with the options or the models.
    """

    def __init__(
        self,
        lang: str = "en",
        *,
        pivot: str | Sequence[str] | None = None,
        model: StrPath | None = None,
        forward: StrPath | None = None,
        backward: StrPath | None = None,
        method: str = "auto",
        pivots: int = 1,
        beam: int = BEAM,
        dual: bool = False,
        pivot_rate: float | None = None,
        soft: bool = False,
        nbest: int = 1,
        precision: str = "float32",
        batch_size: int = BATCH_SIZE,
        keep: str | Sequence[str] = (),
        syntax: StrPath | None = None,
        paraphrases: StrPath | Sequence[StrPath] = (),
        threshold: float | None = None,
        no_delete: bool = False,
    ) -> None:
        self._settings = Settings(
            method=method,
            pivots=pivots,
            beam=beam,
            dual=dual,
            pivot_rate=pivot_rate,
            soft=soft,
            nbest=nbest,
            precision=precision,
            batch_size=batch_size,
            keep=[keep] if isinstance(keep, str) else list(keep),
            syntax=syntax,
            paraphrases=[paraphrases]
            if isinstance(paraphrases, str | os.PathLike)
            else paraphrases,
            threshold=threshold,
            no_delete=no_delete,
        )
        self.lang = languages.code(lang)
        through = languages.codes(pivot)
        if model is not None:
            if forward or backward:
                raise UsageError("give either --model, or --forward and --backward")
            pack = Pack(model)
            forward = backward = pack.name
            if pack.is_supervised and self._settings.needs_translators:
                system = Supervised(pack, self.lang, through, self._settings)
                self._settings, self._routes = system.settings, system.routes
                self._shorten: Callable[[Sequence[Task]], list[list[Outcome]]] = system.shorten
                return
        there, back = (os.fspath(name) if name else None for name in (forward, backward))
        method_for = load_method(self.lang, self._settings)  # A bad file fails before a download.
        self._routes = (
            load_routes(self.lang, through, there, back, precision, soft, dual)
            if self._settings.needs_translators
            else []
        )
        self._shorten = functools.partial(method_for, self._routes)

    def compress(self, sentences: Iterable[str], budget: Budget | None = None) -> list[Result]:
        """One result for each text, in order. A text of several sentences shares its budget.

        Only `tighten` and `no_delete` can do without a budget.
        """
        unit = budget.unit if budget else "chars"
        passages = (
            Passage(parts=[text], limits=[budget.limit(text) if budget else None], unit=unit)
            for text in _as_list(sentences)
        )
        return [result for (result,) in self.compress_passages(passages)]

    def compress_passages(self, passages: Iterable[Passage]) -> list[list[Result]]:
        """One result for each part of each passage. It serves the file formats, and may change."""
        remaining, results = iter(passages), []
        while chunk := list(itertools.islice(remaining, _PASSAGES_AT_ONCE)):
            results += self._compress_chunk(chunk)
        return results

    def _compress_chunk(self, passages: Sequence[Passage]) -> list[list[Result]]:
        settings, results = self._settings, []
        work: dict[int, tuple[list[Stretch], Task]] = {}
        for index, passage in enumerate(passages):
            if None in passage.limits and settings.needs_budget:
                raise UsageError(f"the method {settings.method} needs a budget")
            parts = zip(passage.parts, passage.limits, strict=True)
            results.append([assembling.without_search(*part, passage.unit) for part in parts])
            needs = [assembling.need(result) for result in results[-1]]
            if any(need != 0 for need in needs):
                stretches, keep = self._split(passage.parts), (*settings.keep, *passage.keep)
                sentences = [Sentence(stretch.pieces, self.lang, keep) for stretch in stretches]
                places = [stretch.parts for stretch in stretches]
                work[index] = stretches, Task(sentences, places, needs, passage.unit)
        outcomes = self._shorten([task for _, task in work.values()])
        for (index, (stretches, _)), its in zip(work.items(), outcomes, strict=True):
            results[index] = assembling.assemble(
                results[index], stretches, its, nbest=settings.nbest, soft=settings.soft
            )
        return results

    def _split(self, parts: Sequence[str]) -> list[Stretch]:
        """Only an edit can keep a sentence's words in their parts, so other methods go by part."""
        method = self._settings.method
        if self._settings.soft or method in ("tighten", "prefix"):
            return by_part(parts)
        if method in ("auto", "edit"):
            return by_sentence(parts, self.lang)
        return [
            stretch._replace(parts=[index])
            for index, part in enumerate(parts)
            if part.strip()
            for stretch in by_sentence([part], self.lang)
        ]

    def round_trip(self, sentences: Iterable[str]) -> list[str]:
        """Each sentence's translation there and back with no limit: the paper's vanilla system.

        It takes the best pivot in the first pivot language. What is not prose, or cannot be
        translated, comes back as it is.
        """
        if not self._routes:
            raise UsageError(f"the method {self._settings.method} has no translators")
        texts, route = _as_list(sentences), self._routes[0]
        current = {index: text for index, text in enumerate(texts) if is_prose(text)}
        for direction in (route.forward, route.backward):
            usable = {index: text for index, text in current.items() if direction.takes(text)}
            outputs = direction.translate(
                list(usable.values()),
                beam=self._settings.beam,
                batch_size=self._settings.batch_size,
            )
            current = {index: text for index, text in zip(usable, outputs, strict=True) if text}
        return [current.get(index, text) for index, text in enumerate(texts)]

    def is_too_long(self, sentence: str) -> bool:
        """Whether a text has a sentence past what the models read, which can only stay as it is."""
        stretches = self._split([sentence]) if sentence.strip() else []
        return any(pivoting.is_too_long(self._routes, stretch.pieces[0]) for stretch in stretches)


def _as_list(sentences: Iterable[str]) -> list[str]:
    if isinstance(sentences, str):
        raise UsageError("give a list of sentences, not one string")
    return list(sentences)
