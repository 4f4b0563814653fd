"""The paper's comparison systems, ABS and LenInit: packs that were trained on long-short pairs."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from pivotcomp.compression.pivoting import find_pivots
from pivotcomp.compression.rewriting import Written, fitting, rewrite
from pivotcomp.compression.settings import Settings
from pivotcomp.compression.shortening import Goal, soft_request
from pivotcomp.compression.tasks import Outcome, Task
from pivotcomp.errors import UsageError
from pivotcomp.training.folding import fold, unfold
from pivotcomp.translators.loading import Route, load_routes
from pivotcomp.translators.packs import Pack
from pivotcomp.translators.translator import Candidate


class Supervised:
    """Compresses in the pack's language. Text in another is translated into it, and back.

    Attributes:
        settings: as for `rewrite`, which this is a kind of.
        routes: the way there and back, if the text needs one.
    """

    def __init__(self, pack: Pack, lang: str, pivots: Sequence[str], settings: Settings) -> None:
        own = pack.languages[0]
        unwanted = settings.method == "edit" or settings.dual or settings.no_delete
        if unwanted or settings.pivots > 1 or list(pivots) not in ([], [own]):
            raise UsageError(
                f"{pack.name} compresses {own} by itself, so it cannot go with --method edit, "
                "--no-delete, --dual, --pivots or another --pivot"
            )
        self.settings = dataclasses.replace(
            settings, method="rewrite", paraphrases=(), threshold=None
        )
        self._search: dict[str, Any] = {
            "beam": max(settings.beam, settings.nbest),
            "batch_size": settings.batch_size,
        }
        self._direction = pack.direction(own, own, settings.precision)
        self.routes = (
            [] if lang == own else load_routes(lang, [own], None, None, settings.precision)
        )

    def shorten(self, tasks: Sequence[Task]) -> list[list[Outcome]]:
        """Nothing steers the search. Under a hard budget, what does not fit is left out."""
        return rewrite(self.routes, tasks, self.settings, self._write)

    def _write(self, routes: Sequence[Route], goals: Sequence[Goal], settings: Settings) -> Written:
        if routes:
            pivots, found = self._between_translations(routes[0], goals)
        else:
            pivots, found = [[] for _ in goals], self._compress([g.text for g in goals], goals)
        return pivots, [fitting(*both, settings.soft) for both in zip(found, goals, strict=True)]

    def _between_translations(self, route: Route, goals: Sequence[Goal]) -> Written:
        pivots = find_pivots([route], goals, self.settings, self.settings.beam)
        found = self._compress([its[0].text if its else "" for its in pivots], goals)
        back = iter(route.backward.search([its[0].text for its in found if its], **self._search))
        return pivots, [next(back) if its else [] for its in found]

    def _compress(self, texts: Sequence[str], goals: Sequence[Goal]) -> list[list[Candidate]]:
        """Each text at its goal's rate, if the pack has a length input."""
        direction = self._direction
        requests = {
            index: soft_request(
                direction.translator, [direction.encode(text)], [1], text, goal.rate
            )
            for index, (text, goal) in enumerate(zip(map(fold, texts), goals, strict=True))
            if text and direction.takes(text)
        }
        lists = direction.translator.search([*requests.values()], **self._search)
        found = dict(zip(requests, lists, strict=True))
        return [
            [c._replace(text=unfold(c.text, text)) for c in found.get(index, [])]
            for index, text in enumerate(texts)
        ]
