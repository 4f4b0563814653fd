"""Groups the cues that sentences span, and shortens each sentence as one."""

import itertools
from collections.abc import Iterator, Sequence

from pivotcomp.compression.passages import Passage
from pivotcomp.compression.result import Result
from pivotcomp.files import TextFile
from pivotcomp.formats.jobs import Done, Job, Request
from pivotcomp.formats.subtitles.cues import Cue, read_cues
from pivotcomp.formats.subtitles.fitting import Fitting
from pivotcomp.formats.subtitles.layout import Limits, length

_MOST_CUES = 10
_LONGEST_PAUSE = 5000  # milliseconds within a sentence
_GAP = 84  # milliseconds that extending leaves before the next cue: two frames at 24 a second
_LONGEST_EXTENDED = 7000

_Chain = list[tuple[Fitting, int]]  # turns, by cue and index, that make one running text


def read(file: TextFile, limits: Limits, extend: bool) -> Iterator[Job | str]:
    """A job for each run of cues that ends a sentence."""
    cues = read_cues(file)
    scene: list[Fitting] = []
    for cue, following in itertools.pairwise(itertools.chain(cues, [""])):
        if isinstance(cue, str):
            yield cue
            continue
        fitting = Fitting(cue, limits, _latest_end(cue, following) if extend else cue.end)
        if scene and (len(scene) == _MOST_CUES or not _runs_on(scene[-1], fitting)):
            yield _job(scene)
            scene = []
        scene.append(fitting)
    if scene:
        yield _job(scene)


def _latest_end(cue: Cue, following: Cue | str) -> int:
    latest = cue.start + _LONGEST_EXTENDED
    return min(latest, following.start - _GAP) if isinstance(following, Cue) else latest


def _runs_on(earlier: Fitting, later: Fitting) -> bool:
    in_time = earlier.cue.start < later.cue.start <= earlier.cue.end + _LONGEST_PAUSE
    return in_time and later.turns[0].continues(earlier.turns[-1])


def _job(scene: Sequence[Fitting]) -> Job:
    """Asks until every cue complies or has given up.

    The parts of a sentence are only right together. So when a cue fails, and keeps its words, the
    others are asked for again around it.
    """
    chains: list[_Chain] = [[]]
    for fitting in scene:
        chains[-1].append((fitting, 0))
        chains += ([(fitting, index)] for index in range(1, len(fitting.turns)))
    known: dict[Passage, list[Result]] = {}
    while open_cues := [fitting for fitting in scene if fitting.plans]:
        asked = [(chain, passage) for chain in chains if (passage := _passage(chain))]
        if new := [passage for _, passage in asked if passage not in known]:
            known.update(zip(new, (yield Request(new)), strict=True))
        found = {
            turn: result
            for chain, passage in asked
            for turn, result in zip(chain, known[passage], strict=True)
        }
        failed = [
            fitting
            for fitting in open_cues
            if not fitting.offer([found.get((fitting, i)) for i in range(len(fitting.turns))])
        ]
        if not failed:
            break
        min(failed, key=lambda fitting: fitting.share_to_keep).plans.pop(0)
    source = "".join(fitting.cue.raw for fitting in scene)
    text = "".join(fitting.written() for fitting in scene)
    return Done(source, text, [fitting.outcome() for fitting in scene])


def _passage(chain: _Chain) -> Passage | None:
    """What to ask for, if any turn of the chain is over its limit."""
    turns = [fitting.turns[index] for fitting, index in chain]
    parts = tuple(turn.words for turn in turns)
    limits = tuple(fitting.limit(index) for fitting, index in chain)
    if all(length(part) <= limit for part, limit in zip(parts, limits, strict=True)):
        return None
    keep = tuple(label for turn in turns for label in turn.labels)
    return Passage(parts=parts, limits=limits, unit="chars", keep=keep)
