import pytest

from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.syntax.parser import load_parser


@pytest.fixture(scope="session")
def parsed():
    """A sentence with the shipped parser's tree. `|` parts its pieces."""

    def parse(text, lang="en", keep=()):
        sentence = Sentence([piece.strip() for piece in text.split("|")], lang, keep)
        if parser := load_parser(lang):
            (sentence.parse,) = parser.parse_words([sentence.parser_words])
        return sentence

    return parse


@pytest.fixture(scope="session")
def marked(parsed):
    """A sentence, and the words that it has in square brackets."""

    def parse(text, lang="en"):
        before, inside, after = text.replace("]", "[").split("[")
        sentence = parsed(before + inside + after, lang)
        span = range(len(before), len(before + inside))
        return sentence, frozenset(i for i in sentence.real if sentence.words[i].start in span)

    return parse
