"""Spending a passage's budget where it costs the least meaning."""

import heapq
from collections.abc import Sequence
from typing import Any, NamedTuple

_UNMET, _EACH_OVER = 1e6, 1e3
_STATES = 400


class Option(NamedTuple):
    """One way to write a sentence."""

    cost: float
    saved: Sequence[int]  # in each of its pieces


def allot(
    parts: Sequence[Sequence[int]], options: Sequence[Sequence[Option]], needs: Sequence[int]
) -> list[int]:
    """The index of an option for each sentence, so that each part saves what it needs.

    `parts` has the part of each piece of each sentence. Of the choices that meet the most parts'
    needs, and come nearest in the others, it is the cheapest. That is exact while a part needs to
    save under `_STATES`; past that, only choices that keep about pace with the need are followed.
    """
    most = [max(sum(option.saved) for option in its) for its in options]
    in_all, so_far = [0] * len(needs), [0] * len(needs)
    for its_parts, saving in zip(parts, most, strict=True):
        in_all[its_parts[-1]] += saving

    # By what has been saved in the part that is still open: the cost, and the choices as a chain.
    states: dict[int, tuple[float, Any]] = {0: (0.0, None)}
    for sentence, its_parts in enumerate(parts):
        last = its_parts[-1]
        goes_on = sentence + 1 < len(parts) and parts[sentence + 1][0] == last
        closed = its_parts[:-1] if goes_on else its_parts
        after: dict[int, tuple[float, Any]] = {}
        for carried, (cost, chain) in states.items():
            for number, option in enumerate(options[sentence]):
                saved = [carried + option.saved[0], *option.saved[1:]]
                total = cost + option.cost
                for part, amount in zip(closed, saved, strict=False):
                    if amount < needs[part]:
                        total += _UNMET + _EACH_OVER * (needs[part] - amount)
                state = min(saved[-1], needs[last]) if goes_on else 0
                if state not in after or total < after[state][0]:
                    after[state] = total, (number, chain)
        so_far[last] += most[sentence]
        pace = needs[last] * so_far[last] / max(in_all[last], 1)
        states = dict(heapq.nsmallest(_STATES, after.items(), key=lambda s: abs(s[0] - pace)))

    choices, chain = [], states[0][1]
    while chain:
        number, chain = chain
        choices.append(number)
    return choices[::-1]
