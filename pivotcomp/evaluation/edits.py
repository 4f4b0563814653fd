"""How a compression differs from its source: the 2018 paper's Tables 2 and 6."""

from typing import NamedTuple

from sacrebleu.metrics import lib_ter
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from pivotcomp.evaluation.prefix import kept
from pivotcomp.evaluation.tally import Row
from pivotcomp.text import tidy

# The search for shifts fills a thousand edit tables, each the product of the two lengths.
MAX_TER_TOKENS = 200

_split_punctuation = Tokenizer13a()


class Edits(NamedTuple):
    insertions: int
    deletions: int
    substitutions: int
    shifts: int


def count_edits(source: list[str], output: list[str]) -> Edits:
    """The TER edits that turn `source` into `output`.

    sacreBLEU's public TER gives only their total, so this drives its parts.
    """
    if not output:
        return Edits(0, len(source), 0, 0)
    distance = lib_ter.BeamEditDistance(output)
    shifts = tried = 0
    while True:
        gain, shifted, tried = lib_ter._shift(source, output, distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            break
        source, shifts = shifted, shifts + 1
    _, trace = distance(source)
    return Edits(trace.count("i"), trace.count("d"), trace.count("s"), shifts)


def too_long_for_ter(source: str, output: str) -> bool:
    return max(len(_tokens(source)), len(_tokens(output))) > MAX_TER_TOKENS


def edit_row(source: str, output: str) -> Row:
    """TER, as edits for each token of the source, the edits by kind, and both lengths."""
    if too_long_for_ter(source, output):
        return {}
    before, after = _tokens(source), _tokens(output)
    edits = count_edits(before, after)
    values = {"TER": sum(edits) / max(1, len(before)), **edits._asdict()}
    values |= {"source-tokens": len(before), "output-tokens": len(after)}
    return {name: (value, 1.0) for name, value in values.items()}


def length_row(source: str, output: str) -> Row:
    """The compression rates, and whether anything changed."""
    return {
        "char-CR": (kept(source, output), 1.0),
        "word-CR": (kept(source, output, "words"), 1.0),
        "unchanged": (100.0 * (output == source), 1.0),
    }


def _tokens(text: str) -> list[str]:
    """The paper names no tokeniser. mteval-v13a's, in lower case, reproduces its Table 2."""
    return _split_punctuation(tidy(text).lower()).split()
