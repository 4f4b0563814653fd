"""Which sentences of a passage to edit, and the drafts that each may choose from."""

import collections
import dataclasses
from collections.abc import Mapping, Sequence

from pivotcomp.compression.edit.allotment import Option, allot
from pivotcomp.compression.edit.drafts import Draft, Drafter
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.tasks import Task

_WORST_DAMAGE = 8.0
_HARMLESS = 1.2


@dataclasses.dataclass(frozen=True)
class Plan:
    """Any choice of one draft for each of these sentences keeps to the plan.

    Attributes:
        falls_short: the budget cannot be met, so these are the shortest drafts that are good.
        unlimited: there is no budget, so each draft is one change, to be made if it is sound.
    """

    drafts: Mapping[Sentence, Sequence[Draft]]
    falls_short: bool = False
    unlimited: bool = False


def plan(task: Task, drafters: Mapping[Sentence, Drafter], nbest: int) -> Plan:
    """A sentence with no drafter stays as it is."""
    its = [drafters.get(sentence) for sentence in task.sentences]
    if None in task.needs:
        singles = {drafter.sentence: drafter.singles() for drafter in its if drafter}
        return Plan({s: drafts for s, drafts in singles.items() if drafts}, unlimited=True)
    needs = [need or 0 for need in task.needs]
    if len(its) == 1 and (drafter := its[0]):
        limits = [n - needs[part] for n, part in zip(drafter.lengths, task.parts[0], strict=True)]
        if drafts := drafter.fitting(limits, nbest, _WORST_DAMAGE):
            return Plan({drafter.sentence: drafts})

    # A part that cannot be made to fit stays whole, so that its neighbours still read well with it.
    while True:
        chosen, spare = _allot(task, its, needs, _WORST_DAMAGE)
        if min(spare) >= 0 or len(needs) == 1:
            break
        needs = [0 if left < 0 else need for need, left in zip(needs, spare, strict=True)]
    if falls_short := min(spare) < 0:
        chosen, spare = _allot(task, its, needs, _HARMLESS)

    sharing = collections.Counter(part for index in chosen for part in task.parts[index])
    drafts_of = {}
    for index, (drafter, draft) in chosen.items():
        limits = [
            length + max(spare[part], 0) // sharing[part]
            for length, part in zip(drafter.measure(draft), task.parts[index], strict=True)
        ]
        others = drafter.fitting(limits, nbest, _HARMLESS if falls_short else _WORST_DAMAGE)
        drafts_of[drafter.sentence] = [other for other in others if other.cuts] or [draft]
    return Plan(drafts_of, falls_short)


def _allot(
    task: Task, drafters: Sequence[Drafter | None], needs: Sequence[int], worst: float
) -> tuple[dict[int, tuple[Drafter, Draft]], list[int]]:
    """The sentences that change, each with a draft, and what each part then has to spare."""
    mean = sum(len(sentence.text) for sentence in task.sentences) / len(task.sentences)
    ladders, options = [], []
    for drafter, parts in zip(drafters, task.parts, strict=True):
        ladders.append(drafter.ladder([needs[part] for part in parts], worst) if drafter else [])
        options.append([Option(0.0, [0] * len(parts))])
        for draft in ladders[-1]:
            assert drafter
            saved = [a - b for a, b in zip(drafter.lengths, drafter.measure(draft), strict=True)]
            # A share of a long sentence is more to lose than the same share of a short one.
            cost = drafter.cost(draft.cuts, len(drafter.sentence.text) / mean)
            options[-1].append(Option(cost, saved))
    chosen, spare = {}, [-need for need in needs]
    for index, number in enumerate(allot(task.parts, options, needs)):
        if number and (drafter := drafters[index]):
            chosen[index] = drafter, ladders[index][number - 1]
            for part, saved_here in zip(
                task.parts[index], options[index][number].saved, strict=True
            ):
                spare[part] += saved_here
    return chosen, spare
