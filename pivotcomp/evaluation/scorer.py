"""Scores a system's outputs, or the references themselves, sentence by sentence."""

import functools
from collections.abc import Callable, Collection, Sequence

from pivotcomp.evaluation.edits import edit_row, length_row
from pivotcomp.evaluation.entailment import EntailmentJudge
from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.pretrained import Unavailable
from pivotcomp.evaluation.sets import Item
from pivotcomp.evaluation.tally import Row, add
from pivotcomp.evaluation.triples import TripleRecall
from pivotcomp.evaluation.whole import WholeJudge

Judge = Callable[[Sequence[str], Sequence[str]], list[bool]]

_VERDICTS: dict[str, Callable[[str], Judge]] = {"whole": WholeJudge, "entailed": EntailmentJudge}


class Scorer:
    """Gives one `Row` for each item.

    Attributes:
        left_out: for each measure of `judges` that cannot be had here, the reason.
    """

    def __init__(self, items: Sequence[Item], recipe: Recipe, judges: Collection[str] = ()) -> None:
        self.items = items
        self.left_out: dict[str, str] = {}
        self._recipe = recipe
        self._match = functools.lru_cache(maxsize=1 << 14)(recipe.match)
        self._triples: TripleRecall | None = None
        self._judges: dict[str, Judge] = {}
        for name in judges:
            try:
                self._load(name)
            except Unavailable as reason:
                self.left_out[name] = str(reason)

    def system(self, outputs: Sequence[str]) -> list[Row]:
        """Each output against all its references."""
        self._parse(outputs)
        verdicts = self._verdicts(outputs)
        return [
            self._overlap(output, item.references) | _changes(item.source, output) | verdict
            for item, output, verdict in zip(self.items, outputs, verdicts, strict=True)
        ]

    def human(self) -> list[Row]:
        """Each writer against the others. The slow judges see one writer a sentence, in turn."""
        self._parse([])
        verdicts = self._verdicts([_in_turn(item, i) for i, item in enumerate(self.items)])
        return [
            add(self._overlap(text, others) for text, others in _held_out(item))
            | add(_changes(item.source, text) for text in item.independent_references)
            | (verdict if any(item.references) else {})
            for item, verdict in zip(self.items, verdicts, strict=True)
        ]

    def jackknife(self, outputs: Sequence[str]) -> list[Row]:
        """Each output against the references that `human` uses: more would raise a best-of."""
        self._parse(outputs)
        return [
            add(self._overlap(output, others) for _, others in _held_out(item))
            for item, output in zip(self.items, outputs, strict=True)
        ]

    def _load(self, name: str) -> None:
        lang, *others = sorted({item.lang for item in self.items})
        if others:
            raise Unavailable(f"the set mixes languages ({lang}, {', '.join(others)})")
        if name == "D2-R":
            self._triples = TripleRecall(lang)
        else:
            self._judges[name] = _VERDICTS[name](lang)

    def _parse(self, outputs: Sequence[str]) -> None:
        if self._triples:
            references = [text for item in self.items for text in item.references]
            self._triples.parse(map(self._recipe.cut, [*outputs, *references]))

    def _overlap(self, output: str, references: Sequence[str]) -> Row:
        if not references:
            return {}
        row = self._recipe.combine([self._match(output, text) for text in references])
        if self._triples:
            cut = self._recipe.cut
            row["D2-R"] = (max(self._triples(cut(output), cut(text)) for text in references), 1.0)
        return row

    def _verdicts(self, outputs: Sequence[str]) -> list[Row]:
        sources = [item.source for item in self.items]
        passed = {name: judge(sources, outputs) for name, judge in self._judges.items()}
        return [
            {name: (100.0 * verdicts[i], 1.0) for name, verdicts in passed.items()}
            for i in range(len(sources))
        ]


def _changes(source: str, output: str) -> Row:
    return length_row(source, output) | edit_row(source, output)


def _held_out(item: Item) -> list[tuple[str, tuple[str, ...]]]:
    """Each writer's reference, with the others'."""
    texts = item.independent_references
    return [(text, texts[:i] + texts[i + 1 :]) for i, text in enumerate(texts)]


def _in_turn(item: Item, turn: int) -> str:
    texts = [text for text in item.independent_references if text]
    return texts[turn % len(texts)] if texts else ""
