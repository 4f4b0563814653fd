"""D2-R: recall of dependency triples."""

from collections.abc import Iterable

from pivotcomp.evaluation import pretrained
from pivotcomp.evaluation.overlap import match_bags

Triple = tuple[str, str, str]


class TripleRecall:
    """Compares lower-cased (head, relation, dependant) triples. Each text is parsed once."""

    def __init__(self, lang: str) -> None:
        self._parser = pretrained.load_parser(lang)
        self._triples: dict[str, list[Triple]] = {}

    def parse(self, texts: Iterable[str]) -> None:
        """Parses texts ahead of `__call__`, which is much faster in batches."""
        new = [text for text in dict.fromkeys(texts) if text not in self._triples]
        for text, parse in zip(new, self._parser.pipe(new), strict=True):
            self._triples[text] = [
                ("" if word.head == word else word.head.lower_, word.dep_, word.lower_)
                for word in parse
                if not word.is_punct and word.dep_ != "punct"
            ]

    def __call__(self, output: str, reference: str) -> float:
        return match_bags(self._triples[output], self._triples[reference]).recall
