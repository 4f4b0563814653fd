"""Ranking a sentence's drafts by what the translators and the parser make of each change."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pivotcomp.compression.edit.cuts import Cut
from pivotcomp.compression.edit.drafts import Draft, Drafter
from pivotcomp.compression.joins import Join, JoinReader
from pivotcomp.compression.pivoting import WeightedPivot
from pivotcomp.compression.weights import Evidence, Weights
from pivotcomp.text import tidy
from pivotcomp.translators.batching import MAX_TOKENS, Request
from pivotcomp.translators.prefixes import answer, room_for
from pivotcomp.translators.translator import Direction

_APART = 3
_ALWAYS_READ = 5


class Change(NamedTuple):
    """Cuts so close together that they are judged as one, and the sentence with only those made."""

    cuts: tuple[Cut, ...]
    text: str


@dataclasses.dataclass
class Contest:
    """One sentence's drafts. `judge` fills in the evidence on those that there is room to read."""

    drafter: Drafter
    drafts: Sequence[Draft]
    pivots: Sequence[WeightedPivot] = ()
    changes: list[list[Change]] = dataclasses.field(default_factory=list)
    evidence: dict[Change, Evidence] = dataclasses.field(default_factory=dict)

    def ranked(self, weights: Weights) -> list["Ranked"]:
        """Best first."""
        ranked = []
        for draft, changes in zip(self.drafts, self.changes, strict=False):
            risks = [weights.risk(self.evidence[change]) for change in changes]
            score = -sum(risks) - sum(map(self.drafter.price, draft.cuts))
            ranked.append(Ranked(draft, score, dict(zip(changes, risks, strict=True))))
        return sorted(ranked, key=lambda item: -item.score)


class Ranked(NamedTuple):
    draft: Draft
    score: float
    risks: dict[Change, float]


def judge(
    contests: Sequence[Contest],
    backward: Direction,
    *,
    fluency: bool,
    at_least: int,
    batch_size: int,
) -> None:
    """Reads the changes through the pivots and, for `fluency`, with nothing to translate."""
    translator = backward.translator
    asked = [_ask(contest, backward, max(at_least, _ALWAYS_READ)) for contest in contests]
    prefixes = [reader.prefixes for reader, _ in asked]
    # Given no source, a translator is a language model.
    blank = Request(sources=[backward.encode("")], max_tokens=MAX_TOKENS)
    requests = [
        Request(
            sources=[pivot.tokens for pivot in contest.pivots],
            weights=[pivot.weight for pivot in contest.pivots],
            max_tokens=MAX_TOKENS,
        )
        if contest.pivots
        else blank
        for contest in contests
    ]
    through_pivots = answer(translator, requests, prefixes, batch_size)
    alone = answer(translator, [blank] * len(contests), prefixes, batch_size) if fluency else None
    for index, (contest, (_, joins)) in enumerate(zip(contests, asked, strict=True)):
        for change, join in joins.items():
            contest.evidence[change] = contest.drafter.evidence(change.cuts)._replace(
                pivots=join.surprise(through_pivots[index]),
                fluency=join.surprise(alone[index]) if alone else None,
            )


def _ask(
    contest: Contest, backward: Direction, at_least: int
) -> tuple[JoinReader, dict[Change, Join]]:
    """Takes the drafts in order, while their branches fit in the room that the source leaves."""
    sentence = contest.drafter.sentence

    def readable(text: str) -> str:
        return tidy(sentence.for_translators(text))

    reader = JoinReader(backward.translator.target, readable(sentence.text))
    joins: dict[Change, Join] = {}
    room = room_for(max([len(reader.source), *(len(pivot.tokens) for pivot in contest.pivots)]))
    for number, draft in enumerate(contest.drafts):
        changes, undo = list(_changes(contest.drafter, draft)), reader.prefixes.mark()
        new = {
            change: reader.ask(readable(change.text), all(cut.text for cut in change.cuts))
            for change in changes
            if change not in joins
        }
        if number < at_least:
            room = max(room, room_for(len(reader.prefixes)))
        elif len(reader.prefixes) > room:
            undo()
            changes = []
        if changes:
            joins |= new
        contest.changes.append(changes)
    contest.drafts = list(itertools.compress(contest.drafts, contest.changes))
    contest.changes = list(filter(None, contest.changes))
    return reader, joins


def _changes(drafter: Drafter, draft: Draft) -> Iterator[Change]:
    groups: list[list[Cut]] = []
    reach = -_APART - 1
    for cut in sorted(draft.cuts, key=lambda cut: min(cut.dropped)):
        if min(cut.dropped) > reach + _APART:
            groups.append([])
        groups[-1].append(cut)
        reach = max(reach, *cut.dropped, *cut.moved)
    for cuts in groups:
        # An article may have several forms, and then only the draft knows which it took.
        forms = drafter.mender.write(cuts)
        yield Change(tuple(cuts), " ".join(forms[0]) if len(forms) == 1 else draft.text)
