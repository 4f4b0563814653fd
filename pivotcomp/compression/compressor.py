"""Sentences in, results out."""

import dataclasses
import os
import unicodedata
from collections.abc import Iterable, Sequence

from pivotcomp import languages
from pivotcomp.compression.budget import Budget
from pivotcomp.compression.passages import Passage
from pivotcomp.compression.pivoting import WeightedPivot, find_pivots
from pivotcomp.compression.result import Alternative, Pivot, Result, Status
from pivotcomp.compression.settings import BATCH_SIZE, BEAM, Settings
from pivotcomp.compression.shortening import Goal, find_shorter, shortening_request
from pivotcomp.errors import UsageError
from pivotcomp.files import StrPath
from pivotcomp.text import is_prose, measure, tidy
from pivotcomp.translators.loading import load_routes
from pivotcomp.translators.packs import Pack, pack_folder
from pivotcomp.translators.translator import Candidate


class Compressor:
    """Shortens sentences by translating them into pivots and back under a budget.

        compressor = Compressor(lang="en")
        for result in compressor.compress(sentences, Budget(rate=0.7)):
            print(result.status, result.text)

    Models are loaded, and downloaded if need be, when it is made.

    Args:
        lang: the language of the sentences, as an ISO 639 code.
        pivot: the language to go through, or several, in a list or with commas.
        model: a pack: its folder, a work directory, or the name of one that ships.
        forward: the translator into the pivot: a hub name, a checkpoint's folder, or a pack.
        backward: the same, for the way back.
        method: `rewrite`, or `auto`, which is `rewrite`.
        pivots: how many translations to mix from each pivot language (the paper's K).
        beam: the width of the search. It grows to `pivots` and `nbest` if they need it, and
            is doubled where it is steered to a hard budget.
        dual: whether to shorten the pivots too.
        pivot_rate: by how much; by default the square root of each sentence's rate.
        soft: makes the budget only a target for the model's length input, as in the paper.
        nbest: how many alternatives to return, at most.
        precision: `float32` or `bfloat16`.
        batch_size: the most sentences searched at once; fewer if they would not fit in memory.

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
        )
        self.lang = languages.code(lang)
        codes = pivot.split(",") if isinstance(pivot, str) else pivot or ()
        through = list(dict.fromkeys(map(languages.code, codes)))
        if model is not None:
            if forward or backward:
                raise UsageError("give either --model, or --forward and --backward")
            forward = backward = Pack(model).name
        there, back = (os.fspath(name) if name else None for name in (forward, backward))
        if soft:
            _check_length_input(back)
        self._routes = load_routes(self.lang, through, there, back, precision)

    def compress(self, sentences: Iterable[str], budget: Budget) -> list[Result]:
        """One result for each sentence, in order."""
        results = [_without_search(source, budget) for source in _as_list(sentences)]
        goals = {
            index: Goal(tidy(result.source), budget.limit(result.source), budget.unit)
            for index, result in enumerate(results)
            if result.status == "missed" and result.budget and self._can_shorten(result.source)
        }
        pivots = find_pivots(self._routes, list(goals.values()), self._settings)
        found = self._translate_back(list(goals.values()), pivots, budget.unit)
        for index, its_pivots, candidates in zip(goals, pivots, found, strict=True):
            results[index] = self._choose(results[index], goals[index], its_pivots, candidates)
        return results

    def compress_passages(self, passages: Iterable[Passage]) -> list[list[Result]]:
        """One result for each part of each passage."""
        return [
            [
                self.compress([part], Budget(**{f"max_{passage.unit}": max(limit or 0, 1)}))[0]
                for part, limit in zip(passage.parts, passage.limits, strict=True)
            ]
            for passage in passages
        ]

    def round_trip(self, sentences: Iterable[str]) -> list[str]:
        """Each sentence's translation there and back with no limit: the paper's vanilla system.

        It takes the best pivot in the first pivot language. What is not prose, or cannot be
        translated, comes back as it is.
        """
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
        """Whether a sentence is past what the models read, so that it can only be `missed`."""
        return not all(route.forward.takes(sentence) for route in self._routes)

    def _can_shorten(self, source: str) -> bool:
        # Scripts that are written without blanks have no letter case either.
        caseless = any(unicodedata.category(character) == "Lo" for character in source)
        return (caseless or len(source.split()) > 1) and not self.is_too_long(source)

    def _translate_back(
        self, goals: Sequence[Goal], pivots: Sequence[Sequence[WeightedPivot]], unit: str
    ) -> list[list[Candidate]]:
        settings, translator = self._settings, self._routes[0].backward.translator
        requests = [
            shortening_request(
                translator,
                [p.tokens for p in its],
                [p.weight for p in its],
                goal,
                soft=settings.soft,
            )
            for goal, its in zip(goals, pivots, strict=True)
            if its
        ]
        beam = max(settings.beam, settings.nbest)
        found = iter(
            find_shorter(translator, requests, beam=beam, batch_size=settings.batch_size, unit=unit)
        )
        return [next(found) if its else [] for its in pivots]

    def _choose(
        self, miss: Result, goal: Goal, pivots: Sequence[WeightedPivot], found: Sequence[Candidate]
    ) -> Result:
        """Measures the final texts again, and returns the best that fit."""
        miss = dataclasses.replace(miss, pivots=[Pivot(p.text, p.weight) for p in pivots])
        most = measure(goal.text, goal.unit) - 1 if self._settings.soft else goal.limit
        fitting = [c for c in found if is_prose(c.text) and measure(c.text, goal.unit) <= most]
        if not fitting:
            return miss
        return dataclasses.replace(
            miss,
            text=fitting[0].text,
            status="shortened",
            length=measure(fitting[0].text, goal.unit),
            score=fitting[0].score,
            alternatives=[Alternative(c.text, c.score) for c in fitting[: self._settings.nbest]],
        )


def _as_list(sentences: Iterable[str]) -> list[str]:
    if isinstance(sentences, str):
        raise UsageError("give a list of sentences, not one string")
    return list(sentences)


def _without_search(source: str, budget: Budget) -> Result:
    """The outcome if no model is asked."""
    text, limit = source, budget.limit(source)
    status: Status = "missed"
    if not is_prose(source):
        status = "skipped"
    elif measure(source, budget.unit) <= limit:
        status = "fits"
    elif measure(tidy(source), budget.unit) <= limit:
        text, status = tidy(source), "shortened"  # Only spare blanks were over.
    length = measure(text, budget.unit)
    return Result(
        source=source, text=text, status=status, unit=budget.unit, budget=limit, length=length
    )


def _check_length_input(backward: str | None) -> None:
    if (
        not (backward and pack_folder(backward))
        or Pack(backward).architecture.length_input == "none"
    ):
        raise UsageError(
            f"--soft needs a model with a length input, and {backward or 'the default translator'} "
            "has none; leave it out to steer by the hard budget, or name a pack with --model"
        )
