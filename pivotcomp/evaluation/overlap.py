"""Word overlap between a compression and its references: ROUGE, skip bigrams and token F1."""

import collections
import dataclasses
import functools
import statistics
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import regex
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

from pivotcomp.evaluation.tally import Row

_ROUGES = ("rouge1", "rouge2", "rougeL")
_MAX_SKIP = 4
# Unlike \w, this keeps the combining vowels of Indic scripts inside their words.
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_WORD_OR_SIGN = regex.compile(_WORD.pattern + r"|\S")
_porter = functools.lru_cache(1 << 16)(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)


class Match(NamedTuple):
    """How many units an output and a reference share, and how many each has."""

    shared: int
    reference: int
    output: int

    @property
    def recall(self) -> float:
        return 100 * self.shared / max(1, self.reference)

    @property
    def f1(self) -> float:
        return 200 * self.shared / max(1, self.reference + self.output)


def match_bags(output: Iterable[Hashable], reference: Iterable[Hashable]) -> Match:
    """Matches each unit at most as often as both sides have it."""
    ours, theirs = collections.Counter(output), collections.Counter(reference)
    return Match((ours & theirs).total(), theirs.total(), ours.total())


@dataclasses.dataclass(frozen=True)
class Recipe:
    """How overlap is counted. The default is the closest we found to the 2018 paper's.

    Attributes:
        max_bytes: cut outputs and references to this many UTF-8 bytes, as DUC does at 75.
        stem: Porter-stem English words of four letters or more, as `ROUGE-1.5.5 -m` does.
        pooled: sum a sentence's ROUGE counts over its references instead of averaging scores.
    """

    max_bytes: int | None = None
    stem: bool = False
    pooled: bool = False

    def cut(self, text: str) -> str:
        return text.encode()[: self.max_bytes].decode(errors="ignore")

    def tokenize(self, text: str) -> list[str]:
        """Lower-cased words in any script. rouge-score's own tokeniser keeps only a-z and 0-9."""
        words = _WORD.findall(_folded(self.cut(text)))
        return [_porter(word) if self.stem and len(word) > 3 else word for word in words]

    def match(self, output: str, reference: str) -> dict[str, Match]:
        """The counts behind every overlap measure, for one reference."""
        ours, theirs = self.tokenize(output), self.tokenize(reference)
        matches = {
            "skip": match_bags(_skip_bigrams(ours), _skip_bigrams(theirs)),
            "token": match_bags(*(_WORD_OR_SIGN.findall(_folded(t)) for t in (output, reference))),
        }
        for name, score in RougeScorer(_ROUGES, tokenizer=self).score(reference, output).items():
            # rouge-score returns ratios, but pooling needs the counts behind them.
            lost = 1 if name == "rouge2" else 0
            wanted, given = max(0, len(theirs) - lost), max(0, len(ours) - lost)
            matches[name] = Match(round(score.recall * wanted), wanted, given)
        return matches

    def combine(self, matches: Sequence[dict[str, Match]]) -> Row:
        """One sentence's measures, from its `match` with each reference."""
        skips = [match["skip"].recall for match in matches]
        bigrams = _pool([match["rouge2"] for match in matches])
        row = {
            "RS-R": (max(skips), 1.0),
            "R2-F1": (200.0 * bigrams.shared, float(bigrams.reference + bigrams.output)),
            "RS-R-avg": (statistics.fmean(skips), 1.0),
            "token-F1": (statistics.fmean(match["token"].f1 for match in matches), 1.0),
        }
        for name in _ROUGES:
            each = [match[name] for match in matches]
            each = [_pool(each)] if self.pooled else each
            row[f"{name}-R"] = (statistics.fmean(match.recall for match in each), 1.0)
            row[f"{name}-F"] = (statistics.fmean(match.f1 for match in each), 1.0)
        return row


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _skip_bigrams(words: list[str]) -> Iterable[tuple[str, str]]:
    """ROUGE-SU4's units. Its begin marker, here the empty string, pairs with every word."""
    yield from (("", word) for word in words)
    for distance in range(1, _MAX_SKIP + 2):
        yield from zip(words, words[distance:], strict=False)


def _pool(matches: list[Match]) -> Match:
    return Match(*(sum(counts) for counts in zip(*matches, strict=True)))
