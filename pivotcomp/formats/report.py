"""`--report`: one page that needs no other file, and runs no script."""

import contextlib
import html
import shutil
import tempfile
from collections.abc import Callable, Iterator
from typing import TextIO

from pivotcomp.formats.changes import against_budget, changes, printable
from pivotcomp.formats.jobs import Outcome
from pivotcomp.text import measure

_STYLE = """
:root { color-scheme: light dark; --rule: #8884; --faint: #767676; --bad: #d03a2f; --good: #2a8a4a }
body { font: 16px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.1rem; margin: 2rem 0 .3rem }
table { width: 100%; border-collapse: collapse; table-layout: fixed }
th, td { text-align: start; vertical-align: top; padding: .5rem .6rem }
th { position: sticky; top: 0; background: Canvas; font-size: .85rem }
th:first-child { width: 6rem } th:last-child { width: 8.5rem }
td { border-top: 1px solid var(--rule); overflow-wrap: anywhere }
td:first-child, td:last-child, small, ol { color: var(--faint); font-size: .85rem }
.text, li { white-space: pre-wrap }
small { display: block } ol { margin: .3rem 0 0; padding-inline-start: 1.2rem }
del { background: #f443; text-decoration-color: var(--bad) }
del.replaced { background: #fb04 } ins { background: #2b54; text-decoration: none }
.bar { position: relative; height: .4rem; margin: .3rem 0; background: var(--rule) }
.bar b { position: absolute; height: 100%; background: var(--good) }
.bar i { position: absolute; top: -.2rem; height: .8rem; border-left: 2px solid CanvasText }
#missed .bar b { background: var(--bad) } #missed .note { color: var(--bad) }
@media (max-width: 40rem) {
  thead { display: none } table, tbody, tr, td { display: block }
  td { border: 0; padding: .15rem 0 } tr { border-top: 1px solid var(--rule); padding: .4rem 0 }
}
"""
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}: pivotcomp report</title>
<style>{style}</style>
<h1>{name}</h1>
<p>{summary}. What was left as it was, within its budget, is not listed.<br>
Key: <del>removed</del>, <del class="replaced">replaced</del> by <ins>new words</ins>.
A bar is the length, out of the source's, and its tick is the budget.</p>
"""
_TABLE = """<h2>{title}</h2>
<table id="{id}">
<thead><tr><th>Line<th>Source<th>Result<th>Length</thead>
<tbody>
"""


@contextlib.contextmanager
def report(
    stream: TextIO, name: str, summary: Callable[[], str]
) -> Iterator[Callable[[Outcome], None]]:
    """Gives a function that adds a row, and writes the page at the end, with the misses first.

    The rows wait on disk, so memory does not grow with the input.
    """
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as missed,
        tempfile.TemporaryFile("w+", encoding="utf-8") as changed,
    ):

        def add(outcome: Outcome) -> None:
            (missed if outcome.result.status == "missed" else changed).write(_row(outcome))

        yield add
        stream.write(_HEAD.format(name=_escape(name), style=_STYLE, summary=_escape(summary())))
        for title, rows in ("Missed", missed), ("Changed", changed):
            if rows.tell():
                stream.write(_TABLE.format(title=title, id=title.lower()))
                rows.seek(0)
                shutil.copyfileobj(rows, stream)
                stream.write("</table>\n")


def _row(outcome: Outcome) -> str:
    result = outcome.result
    old = new = ""
    for kind, was, now in changes(result.source, result.text):
        old += _escape(was) if kind == "kept" else _element("del", was, kind)
        new += _escape(now) if kind == "kept" else _element("ins", now, kind)
    note = outcome.cause if result.status == "missed" else outcome.change
    others = "".join(_element("li", other.text, "other") for other in result.alternatives[1:])
    below = _element("small", note, "note") + (f'<ol start="2">{others}</ol>' if others else "")
    return (
        f"<tr><td>{outcome.line}{_element('small', outcome.time, 'time')}"
        f'<td><div class="text" dir="auto">{old}</div>'
        f'<td><div class="text" dir="auto">{new}</div>{below}'
        f"<td>{against_budget(result)}{_bar(outcome)}\n"
    )


def _bar(outcome: Outcome) -> str:
    result = outcome.result
    full = max(measure(result.source, result.unit), result.length, result.budget or 0, 1)
    tick = "" if result.budget is None else f'<i style="left:{result.budget / full:.1%}"></i>'
    return f'<div class="bar"><b style="width:{result.length / full:.1%}"></b>{tick}</div>'


def _element(tag: str, text: str, kind: str) -> str:
    return f'<{tag} class="{kind}">{_escape(text)}</{tag}>' if text else ""


def _escape(text: str) -> str:
    return html.escape(printable(text))
