"""Each language's closed classes of words, as data. A language with no file has empty lists."""

import dataclasses
import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path

Words = frozenset[str]


@dataclasses.dataclass(frozen=True, kw_only=True)
class WordLists:
    """Words are in lower case. In the file, a list is one string with blanks between its words.

    Attributes:
        negations: they must stay with what they negate.
        qualifiers: modifiers without which a statement says more, or something else.
        questions: words that open a question or a relative clause.
        universals: after these, a noun's modifiers limit the claim.
        superlatives: a pattern for words that are true only within some bounds.
        conditions: they open a clause or phrase on which the statement depends.
        occasions: they open a clause of time, which in a general statement is a condition.
        attributions: they name whose claim it is.
        genitives: the preposition by which a noun takes its complement.
        comparisons: they open the second half of a comparison.
        degrees: a pattern for a word of degree, a blank, and the word that opens its sequel.
        sequels: two words, and the word that must come later, as after "not only".
        pairings: a pattern for words that are about two things at once.
        correlatives: they announce a second conjunct, or a complement still to come.
        additions: conjunctions that only add.
        alternatives: conjunctions whose conjuncts are not each true.
        range_starts, range_ends: as in "from ... to".
        reporting: a pattern for verbs whose clause may stand without them.
        own_opinions: a pattern for a subject, a blank and a verb by which the speaker asserts.
        fillers: adverbs and the like that say next to nothing.
        interjections: a pattern for phrases that say as little, where punctuation sets them off.
        idioms: a pattern for fixed phrases, which go whole or not at all.
        complementisers: they open a clause that completes another.
        optional_marks: conjunctions that a complement clause can do without.
        relative_copulas: a pattern for the words that a relative clause can be reduced by.
        optional_determiners: those that a plural, or a second determiner, makes needless.
        indefinites: determiners of a noun that its modifiers describe, and do not pick out.
        articles: those that are pronouns too.
        bound_determiners: those that are right only before an adjective.
        contractions: prepositions that hold an article.
        dangling: no sentence ends in these.
        verb_second: whether exactly one phrase stands before a main clause's verb.
        vowel: a pattern for the start of a word that sounds like a vowel.
        unclear_vowel: the same, where spelling does not tell.
        before_vowel, before_consonant: the form that a word takes there. Where only a translator
            can tell, `|` parts the choices.
    """

    negations: Words = frozenset()
    qualifiers: Words = frozenset()
    questions: Words = frozenset()
    universals: Words = frozenset()
    superlatives: str = "(?!)"
    conditions: Words = frozenset()
    occasions: Words = frozenset()
    attributions: Words = frozenset()
    genitives: Words = frozenset()
    comparisons: Words = frozenset()
    degrees: str = "(?!)"
    sequels: Mapping[str, str] = dataclasses.field(default_factory=dict)
    pairings: str = "(?!)"
    correlatives: Words = frozenset()
    additions: Words = frozenset()
    alternatives: Words = frozenset()
    range_starts: Words = frozenset()
    range_ends: Words = frozenset()
    reporting: str = "(?!)"
    own_opinions: str = "(?!)"
    fillers: Words = frozenset()
    interjections: str = "(?!)"
    idioms: str = "(?!)"
    complementisers: Words = frozenset()
    optional_marks: Words = frozenset()
    relative_copulas: str = "(?!)"
    optional_determiners: Words = frozenset()
    indefinites: Words = frozenset()
    articles: Words = frozenset()
    bound_determiners: Words = frozenset()
    contractions: Words = frozenset()
    dangling: Words = frozenset()
    verb_second: bool = False
    vowel: str = "(?!)"
    unclear_vowel: str = "(?!)"
    before_vowel: Mapping[str, str] = dataclasses.field(default_factory=dict)
    before_consonant: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def negates(self, word: str) -> bool:
        """Whether a folded word is a negation, or a verb with one attached."""
        return word in self.negations or (bool(self.negations) and word.endswith("n't"))


@functools.cache
def word_lists(lang: str) -> WordLists:
    """The lists in LANG.toml."""
    path = Path(__file__).with_name(f"{lang}.toml")
    fields = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    for field in dataclasses.fields(WordLists):
        if field.type is Words and field.name in fields:
            fields[field.name] = frozenset(fields[field.name].split())
    return WordLists(**fields)
