"""Each `--method` as one function, with the parser and the tables that it needs."""

from collections.abc import Callable, Sequence

from pivotcomp.compression.baselines import shorten_without_translators
from pivotcomp.compression.edit.sentence import protected_spans
from pivotcomp.compression.editing import Editor
from pivotcomp.compression.rewriting import rewrite
from pivotcomp.compression.settings import Settings
from pivotcomp.compression.tasks import Outcome, Task, Version, no_outcomes
from pivotcomp.syntax.parser import Parser, load_parser
from pivotcomp.text import tidy
from pivotcomp.tightening.paraphraser import NO_TABLE, Paraphraser
from pivotcomp.translators.loading import Route

Method = Callable[[Sequence[Route], Sequence[Task]], list[list[Outcome]]]


def load_method(lang: str, settings: Settings) -> Method:
    """Reads all that the method needs but the translators."""
    method = settings.method
    if settings.soft or method == "rewrite":
        return lambda routes, tasks: rewrite(routes, tasks, settings)
    parser = None if method in ("tighten", "prefix") else load_parser(lang, settings.syntax)
    tables = [NO_TABLE] if method == "prefix" else settings.paraphrases
    paraphraser = Paraphraser(lang, tables, settings.threshold)
    if not settings.needs_translators:
        return lambda _, tasks: _without_translators(method, tasks, paraphraser, parser)
    arcs = paraphraser.substitutions
    return lambda routes, tasks: Editor(routes, parser, arcs, settings).shorten(tasks)


def _without_translators(
    method: str, tasks: Sequence[Task], paraphraser: Paraphraser, parser: Parser | None
) -> list[list[Outcome]]:
    outcomes = no_outcomes(tasks)
    for task, its in zip(tasks, outcomes, strict=True):
        limits = dict(task.even_shares())
        texts = [tidy(task.sentences[index].text) for index in limits]
        spans = [protected_spans(text, task.sentences[0].keep) for text in texts]
        shorter = shorten_without_translators(
            method, texts, list(limits.values()), task.unit, spans, paraphraser, parser
        )
        for index, text in zip(limits, shorter, strict=True):
            its[index] = Outcome([Version([text], None)])
    return outcomes
