"""`--method edit` and `auto`: the best paths through each sentence's lattice."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence

from pivotcomp.compression import guards, rewriting
from pivotcomp.compression.edit import cuts
from pivotcomp.compression.edit.drafts import DRAFTS, Drafter
from pivotcomp.compression.edit.planning import Plan, plan
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.pivoting import WeightedPivot, find_pivots, is_too_long, shown
from pivotcomp.compression.ranking import Contest, Ranked, judge
from pivotcomp.compression.settings import Settings
from pivotcomp.compression.shortening import Goal
from pivotcomp.compression.tasks import Outcome, Task, Version
from pivotcomp.compression.weights import SAFE, Weights, riskiest
from pivotcomp.syntax.parser import Parser
from pivotcomp.text import measure, tidy
from pivotcomp.translators.loading import Route

_ROUNDS = 3

Substitutions = Callable[[str], Iterable[tuple[int, int, str, float]]]


@dataclasses.dataclass
class Editor:
    """Drafts by syntax, has the translators read the drafts' joins, and keeps the best."""

    routes: Sequence[Route]
    parser: Parser | None
    substitutions: Substitutions
    settings: Settings
    weights: Weights = dataclasses.field(default_factory=Weights)

    def shorten(self, tasks: Sequence[Task]) -> list[list[Outcome]]:
        """A task whose plan the translators refuse is planned again, without the refused cuts."""
        drafters = self._drafters(tasks)
        pivots: dict[Sentence, list[WeightedPivot]] = {}
        versions: dict[Sentence, list[Version]] = {}
        waiting, unmet = list(tasks), {}
        for _ in range(_ROUNDS):
            plans = [plan(task, drafters, self.settings.nbest) for task in waiting]
            contests = self._judge(plans, drafters, pivots)
            again = []
            for task, its_plan in zip(waiting, plans, strict=True):
                chosen = {s: self._choose(contests[s], task, its_plan) for s in its_plan.drafts}
                versions |= {sentence: chosen.get(sentence, []) for sentence in task.sentences}
                unmet[id(task)] = its_plan.falls_short or not all(chosen.values())
                if not all(chosen.values()) and not its_plan.unlimited:
                    again.append(task)
            waiting = again
        if self.settings.method == "auto" and not self.settings.no_delete:
            versions |= self._rewrites([task for task in tasks if unmet[id(task)]], pivots)
        return [
            [
                Outcome(versions[sentence], shown(pivots.get(sentence, ())))
                for sentence in task.sentences
            ]
            for task in tasks
        ]

    def _drafters(self, tasks: Sequence[Task]) -> dict[Sentence, Drafter]:
        units = {
            sentence: task.unit
            for task in tasks
            for index, sentence in enumerate(task.sentences)
            if task.is_open(index)
            and not is_too_long(self.routes, sentence.text)
            and len(sentence.real) > 1
        }
        if self.parser:
            parses = self.parser.parse_words([sentence.parser_words for sentence in units])
            for sentence, parse in zip(units, parses, strict=True):
                sentence.parse = parse
        drafters = {}
        for sentence, unit in units.items():
            arcs = cuts.swaps(sentence, self.substitutions(sentence.text))
            arcs += [] if self.settings.no_delete else cuts.deletions(sentence)
            drafters[sentence] = Drafter(sentence, arcs, unit, self.weights)
        return drafters

    def _judge(
        self,
        plans: Sequence[Plan],
        drafters: dict[Sentence, Drafter],
        pivots: dict[Sentence, list[WeightedPivot]],
    ) -> dict[Sentence, Contest]:
        drafts = {sentence: its for plan in plans for sentence, its in plan.drafts.items()}
        goals = {}
        for sentence, its in drafts.items():
            unit = drafters[sentence].unit
            goals[sentence] = _goal(sentence, measure(its[0].text, unit), unit)
        self._find_pivots(goals, pivots)
        contests = {s: Contest(drafters[s], its, pivots[s]) for s, its in drafts.items()}
        # With no parse to go by, the drafts' order says little, so all are read.
        read_all = self.parser is None or any(its_plan.unlimited for its_plan in plans)
        judge(
            list(contests.values()),
            self.routes[0].backward,
            fluency=self.settings.method == "auto",
            at_least=DRAFTS if read_all else 3 * self.settings.nbest - 2,
            batch_size=self.settings.batch_size,
        )
        return contests

    def _find_pivots(
        self, goals: dict[Sentence, Goal], pivots: dict[Sentence, list[WeightedPivot]]
    ) -> None:
        """A pivot is only read here, never copied from, so a narrow beam serves."""
        new = {sentence: goal for sentence, goal in goals.items() if sentence not in pivots}
        beam = self.settings.beam if self.settings.dual else max(self.settings.beam // 4, 1)
        found = find_pivots(self.routes, list(new.values()), self.settings, beam)
        pivots.update(zip(new, found, strict=True))

    def _choose(self, contest: Contest, task: Task, its_plan: Plan) -> list[Version]:
        most = SAFE
        if not (its_plan.unlimited or its_plan.falls_short):
            most = riskiest(len(contest.drafter.sentence.real), task.deepest_cut)
        ranked = contest.ranked(self.weights)
        sound = [item for item in ranked if max(item.risks.values()) <= most]
        if its_plan.unlimited:
            return _together(contest.drafter, sound)
        if not sound:
            refused = (c for item in ranked for c, risk in item.risks.items() if risk > most)
            contest.drafter.forbid(max(change.cuts, key=lambda c: c.damage) for change in refused)
        return [Version(item.draft.pieces, item.score) for item in sound]

    def _rewrites(
        self, tasks: Sequence[Task], pivots: dict[Sentence, list[WeightedPivot]]
    ) -> dict[Sentence, list[Version]]:
        """Guarded back-translations, for lone sentences that no edit could make fit."""
        goals = {}
        for task in tasks:
            if [len(parts) for parts in task.parts] == [1] and self._is_worth_rewriting(task):
                (sentence,), ((_, limit),) = task.sentences, task.even_shares()
                if limit:
                    goals[sentence] = _goal(sentence, limit, task.unit)
        self._find_pivots(goals, pivots)
        found = rewriting.translate_back(
            self.routes, list(goals.values()), [pivots[s] for s in goals], self.settings
        )
        rewrites = {}
        for sentence, candidates in zip(goals, found, strict=True):
            texts = {c.text.upper() if sentence.shouted else c.text: c.score for c in candidates}
            versions = [
                Version([text], score)
                for text, score in texts.items()
                if not guards.objection(sentence, guards.compare(sentence, text))
            ]
            if versions:
                rewrites[sentence] = versions
        return rewrites

    def _is_worth_rewriting(self, task: Task) -> bool:
        """Where a parse allows no edit, most back-translations that pass the guards are wrong."""
        text = task.sentences[0].text
        unguided = self.parser is None or rewriting.has_no_blanks(text)
        return unguided and rewriting.can_rewrite(self.routes, text)


def _goal(sentence: Sentence, limit: int, unit: str) -> Goal:
    return Goal(tidy(sentence.for_translators(sentence.text)), limit, unit)


def _together(drafter: Drafter, sound: Sequence[Ranked]) -> list[Version]:
    """With no budget, each sound change is made unless a better one has taken its words."""
    taken: list[Ranked] = []
    for item in sound:
        if drafter.combine([cut for other in (*taken, item) for cut in other.draft.cuts]):
            taken.append(item)
    draft = drafter.combine([cut for item in taken for cut in item.draft.cuts])
    return [Version(draft.pieces, sum(item.score for item in taken))] if taken and draft else []
