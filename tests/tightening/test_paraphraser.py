import re

import pytest

from pivotcomp.compression.baselines import shorten_without_translators
from pivotcomp.errors import PivotcompError
from pivotcomp.tightening.approved import approved
from pivotcomp.tightening.paraphraser import MAX_COST, Paraphraser
from pivotcomp.tightening.shortest import tighten
from pivotcomp.tightening.table import SHIPPED, shipped_table
from pivotcomp.tightening.user_pairs import read_pairs
from pivotcomp.tightening.vetoes import vetoes


def tight(text, lang="en", tables=()):
    paraphraser = Paraphraser(lang, tables)
    return tighten(text, paraphraser.substitutions(text), paraphraser.model)


@pytest.fixture
def pairs(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "pairs.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("lang", "source", "expected"),
    [
        ("en", "Approximately 40 employees left.", "About 40 workers left."),
        ("en", "THEY LEFT IN ORDER TO REST", "THEY LEFT TO REST"),
        ("en", "We saw an enormous dog .", "We saw a huge dog ."),
        ("en", "Ann will purchase it.", "Ann will buy it."),
        ("en", "The purchase is done.", None),
        ("en", "Ask Mr Difficult at the Approximately Inn.", None),
        ("en", "See https://example.org/approximately or {approximately}.", None),
        ("fr", "Il a vu l’augmentation des prix.", "Il a vu la hausse des prix."),
        ("fr", "Elle rit lorsqu'il chante.", "Elle rit quand il chante."),
        ("fr", "Il parle du soutien reçu.", None),
        ("de", "Wir haben bereits zahlreiche Briefe.", "Wir haben schon viele Briefe."),
        ("fi", "Tämä on erittäin hyvä.", None),
    ],
)
def test_shipped_tables(lang, source, expected):
    assert tight(source, lang) == (expected or source)


def test_a_fixed_expression_raises_the_cost():
    def cost(text):
        arcs = Paraphraser("en").substitutions(text)
        return min((arc.cost for arc in arcs if arc.text == "basic"), default=MAX_COST)

    assert cost("It was a fundamental error.") < cost("Rights and fundamental freedoms matter.")


@pytest.mark.parametrize("lang", ["en", "fr", "de"])
def test_approved_pairs_were_mined_and_change_no_fact(lang):
    table = shipped_table(lang)
    for (old, new), uses in approved(lang).items():
        assert new in [entry.phrase for entry in table.paraphrases(old)], (old, new)
        assert not vetoes(lang).changes_facts(old.split(), new.split()), (old, new)
        assert not any(map(str.isdigit, old + new))
        for use in uses:
            use.allows("a", "b", lang)  # It names no class that the language lacks.


def test_what_ships_is_within_its_allowance():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 6 * 2**20


@pytest.mark.parametrize(
    ("lang", "old", "new"),
    [
        *(("en", *pair) for pair in [("south", "east"), ("three", "two"), ("Tuesday", "Monday")]),
        *(("en", *pair) for pair in [("imports", "exports"), ("unlikely", "likely")]),
        *(("en", *pair) for pair in [("is not able", "can"), ("should go", "must go")]),
        *(("en", *pair) for pair in [("countries", "state"), ("prime minister", "minister")]),
        *(("en", *pair) for pair in [("proposed", "propose"), ("their aim", "its aim")]),
        ("fr", "augmentation", "baisse"),
        ("fr", "les difficultés", "la question"),
        ("de", "nördlichen", "südlichen"),
        ("de", "unmöglich", "möglich"),
        ("fi", "suuri talo", "talo"),
    ],
)
def test_vetoes(lang, old, new):
    lists, pair = vetoes(lang), (old.split(), new.split())
    assert lists.changes_facts(*pair) or lists.changes_form(*pair)
    assert not lists.changes_facts(["colossal"], ["big"])
    assert not lists.changes_form(["colossal"], ["big"])


def test_the_users_pairs_cost_nothing_and_overrule_the_table(pairs):
    path = pairs("as soon as possible\tASAP\napproximately\tapproximately\nfor example\te.g.\n")
    text = "For example, send approximately ten enormous boxes as soon as possible."
    assert tight(text, tables=[path]) == "E.g., send approximately ten huge boxes ASAP."
    arcs = Paraphraser("en", [path, "none"]).substitutions(text)
    assert [(arc.text, arc.cost) for arc in arcs] == [("E.g.", 0), ("ASAP", 0)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("as soon as possible\tASAP\nhouse, large\tvilla", "utf-8"),
        ('as soon as possible,ASAP\r\n\r\n,\r\n"house, large",villa,\r\n', "utf-8-sig"),
        ("Our list\n\nPhrase;Short;Note\nas soon as possible;ASAP;x\nhouse, large;villa", "utf-16"),
        (";as soon as possible;;ASAP\n;house, large;;villa\n", "utf-8"),
        ("# mine\nAs  Soon As\xa0Possible | ASAP\nHouse, large | Villa\n", "utf-8"),
    ],
)
def test_pairs_as_people_save_them(pairs, text, encoding):
    tables = ["none", pairs(text, encoding)]
    assert tight("Buy a house, large, as soon as possible.", tables=tables) == "Buy a villa, ASAP."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one two\t1\nlonely\n", "line 2: expected a phrase and its replacement"),
        ("one two,1\nthree,four,5\n", "line 2: expected"),
        ("\n\n", "holds no pairs"),
        ("one two,1\ncafé noir,café\n", "line 2: not valid utf-8 text; save it as UTF-8"),
    ],
)
def test_bad_pairs(pairs, text, message):
    with pytest.raises(PivotcompError, match=re.escape(message)) as raised:
        read_pairs(pairs(text, "cp1252"))
    assert "--encoding" not in str(raised.value)


def shorten(method, text, limit, protected=(), threshold=None, unit="chars"):
    paraphraser = Paraphraser("en", threshold=threshold)
    arguments = [text], [limit], unit, [protected], paraphraser, None
    return shorten_without_translators(method, *arguments)[0]


def test_tighten_stops_at_the_limit_and_leaves_protected_spans():
    text = "Approximately ten enormous boxes came."
    assert shorten("tighten", text, len(text)) == text
    assert shorten("tighten", text, len(text) - 5).endswith(" ten enormous boxes came.")
    assert shorten("tighten", text, None, [(0, 13)]) == "Approximately ten huge boxes came."


def test_a_lower_threshold_gives_a_shorter_text():
    text = "The government announced important measures to support the northern regions."
    lengths = [len(shorten("tighten", text, None, threshold=t)) for t in (1, 0.8, 0)]
    assert lengths[0] > lengths[1] > lengths[2]


def test_delete_needs_no_parser_and_keeps_protected_spans():
    text = "The very old ferry left the small harbour rather early."
    start = text.index("rather")
    found = shorten("delete", text, 30, [(start, start + 6)])
    assert 20 <= len(found) <= 30
    assert "rather" in found
    assert found[0].isupper()
    assert found.endswith(".")


def test_prefix():
    text = "Où est le café noir"
    assert shorten("prefix", text, 14) == "Où est le café"
    assert shorten("prefix", text, 14, unit="bytes") == "Où est le"
    assert shorten("prefix", text, 2, unit="words") == "Où est"
    assert shorten("prefix", text, 1) == shorten("prefix", text, 14, [(15, 19)]) == text


@pytest.mark.parametrize(
    "text", ["phrase,note,replacement\nvessel,at sea,ship\n", "Short,Long\nship,vessel\n"]
)
def test_a_header_says_which_column_is_which(pairs, text):
    assert read_pairs(pairs(text)) == [("vessel", "ship")]
