"""Edits by syntax alone, as examples that teach a length input to leave things out."""

from collections.abc import Sequence

from pivotcomp.compression.edit import cuts
from pivotcomp.compression.edit.drafts import Drafter
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.weights import Weights
from pivotcomp.syntax.parser import load_parser

_WORST_DAMAGE = 4.0


def edit_down(lang: str, texts: Sequence[str], rates: Sequence[float]) -> list[str] | None:
    """The draft that `auto` would try first for each text; empty where no mild one fits its rate.

    No translator reads the drafts, so this is quick. None if the language has no syntax model.
    """
    if not (parser := load_parser(lang)):
        return None
    sentences = [Sentence([text], lang, ()) for text in texts]
    parses = parser.parse_words([sentence.parser_words for sentence in sentences])
    edited = []
    for sentence, parse, rate in zip(sentences, parses, rates, strict=True):
        sentence.parse, draft = parse, None
        if len(sentence.real) > 1:
            drafter = Drafter(sentence, cuts.deletions(sentence), "chars", Weights())
            draft = drafter.cheapest([int(rate * drafter.lengths[0])], _WORST_DAMAGE)
        edited.append(draft.text if draft else "")
    return edited
