import pytest

from pivotcomp import languages
from pivotcomp.errors import UsageError
from pivotcomp.translators.loading import load_routes
from pivotcomp.translators.routes import default_checkpoint


@pytest.mark.parametrize("lang", ["de", "fr", "ro"])
def test_t5_goes_out_of_english_and_flan_comes_back(lang):
    assert default_checkpoint("en", lang).startswith("google-t5/")
    assert default_checkpoint(lang, "en").startswith("google/flan-t5-")


def test_other_languages_use_opus_mt():
    assert default_checkpoint("es", "en") == "Helsinki-NLP/opus-mt-es-en"
    assert default_checkpoint("en", "es") == "Helsinki-NLP/opus-mt-en-es"


def test_codes_as_people_type_them():
    assert [languages.code(text) for text in ("FR", "pt-BR", "en_US", " de")] == [
        "fr",
        "pt",
        "en",
        "de",
    ]


@pytest.mark.parametrize(
    ("lang", "pivots", "cause"),
    [
        ("xx", [], "unknown language 'xx'; give an ISO 639 code"),
        ("deu", [], "for German, write de"),
        ("en", ["en"], "another language than en"),
        ("en", ["de", "es"], "reads all of de, es; name one with --backward"),
    ],
)
def test_impossible_routes_are_refused_before_any_download(lang, pivots, cause):
    with pytest.raises(UsageError, match=cause):
        load_routes(lang, pivots, None, None, "float32")
