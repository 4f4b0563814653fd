"""`--diff`: the changes, for a terminal."""

from pivotcomp.formats.changes import against_budget, changes, printable
from pivotcomp.formats.jobs import Outcome

_RED, _GREEN, _YELLOW, _BOLD, _RESET = "\033[9;31m", "\033[32m", "\033[33m", "\033[1m", "\033[0m"


def diff(outcome: Outcome, colour: bool) -> str:
    """A heading, the source and the result. Without colour, `[-removed-]` and `{+added+}`."""
    result = outcome.result

    def marked(text: str, code: str, brackets: tuple[str, str] = ("", "")) -> str:
        opening, closing = (code, _RESET) if colour else brackets
        return opening + _one_line(text) + closing if text else ""

    old = new = ""
    for kind, was, now in changes(result.source, result.text):
        old += _one_line(was) if kind == "kept" else marked(was, _RED, ("[-", "-]"))
        new += _one_line(now) if kind == "kept" else marked(now, _GREEN, ("{+", "+}"))
    heading = f"{outcome.place}: {outcome.label}, {against_budget(result)}"
    if result.status == "missed" and outcome.cause:
        heading += f": {outcome.cause}"
    rows = [marked(heading, _YELLOW if result.status == "missed" else _BOLD)]
    rows += [f"  {old}"] if result.text == result.source else [f"- {old}", f"+ {new}"]
    rows += [f"  or: {_one_line(other.text)}" for other in result.alternatives[1:]]
    return "\n".join(rows) + "\n\n"


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ⏎ ")
