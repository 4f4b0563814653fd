"""ABS and LenInit on a toy deletion task, and the text that they read and write."""

import pytest

from pivotcomp import Budget, Compressor
from pivotcomp.errors import UsageError
from pivotcomp.train import main
from pivotcomp.training.folding import fold, unfold
from pivotcomp.translators.loading import describe_routes

# None of them is a training pair.
UNSEEN = {
    f"A {kind} {who} {does} {where} at noon.": f"A {who} {does}."
    for kind, who, does, where in [
        ("young", "doctor", "paints a door", "by the river"),
        ("tall", "baker", "drinks tea", "in the garden"),
        ("kind", "girl", "writes a letter", "at the station"),
        ("small", "boy", "reads a book", "at home"),
        ("tall", "singer", "eats an apple", "by the river"),
    ]
}


@pytest.fixture(scope="module", params=["abs", "leninit"])
def system(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    options = "--config.max_steps=200", "--config.decay_steps=200", f"--workdir={folder}"
    assert main([f"--config=configs/{request.param}.py:smoke", *options]) == 0
    return folder


def test_it_learns_to_delete(system):
    compressor = Compressor(model=system, soft=True)
    for source, short in UNSEEN.items():
        (result,) = compressor.compress([source], Budget(max_chars=len(short)))
        assert (result.text, result.status, result.pivots) == (short, "shortened", [])
    (result,) = Compressor(model=system).compress([source], Budget(max_chars=5))
    assert (result.text, result.status) == (source, "missed")


def test_it_is_no_translator(system):
    assert list(describe_routes("fr", [], str(system), str(system))) == ["fr-en", "en-fr", "en"]
    with pytest.raises(UsageError, match="is no translator"):
        Compressor(forward=system, backward="captions-en-fr")
    with pytest.raises(UsageError, match="compresses en by itself"):
        Compressor(model=system, pivots=2)


def test_a_published_corpus_folds_as_running_text_does():
    published = "`` we do n't pay ##,### -lrb- ## % -rrb- , '' o'brien 's son said ."
    assert fold(published) == fold("\u201cWe don\u2019t pay 12,500 (3%),\u201d O'Brien's son said.")
    assert fold(fold(published)) == fold(published)


@pytest.mark.parametrize(
    ("source", "folded", "text"),
    [
        ("In 2004, Lyon's 3.5 km line cost 40%.", "lyon ' s # km line .", "Lyon's 3.5 km line."),
        ("We sold 5 of the 9 cars.", "we sold the # vans .", "We sold the 9 vans."),
        ("Today the well-known Straße shut.", "the well - known straße", "The well-known Straße"),
    ],
)
def test_unfolding_brings_back_case_digits_and_spacing(source, folded, text):
    assert unfold(folded, source) == text
    assert unfold(fold(source), source) == source
