import jax
import numpy as np
import pytest

from pivotcomp.translators import routes
from pivotcomp.translators.published.checkpoint import Checkpoint
from pivotcomp.translators.published.shortlist import shortlist_file, with_shortlist


def translators(folder, precision):
    """The list lacks some of the source's pieces, and no others."""
    direction = Checkpoint(str(folder), precision).direction("en", "fr")
    plain, request = direction.translator, direction.request("dogs run, les chiens courent, dogs")
    own = set(request.sources[0][::2]) - {plain.target.end}
    listed = sorted(set(range(plain.target.size)) - own)
    return plain, with_shortlist(plain, np.array(listed)), request, own


def test_a_list_that_the_source_completes_changes_nothing(checkpoint_of):
    plain, quick, request, own = translators(checkpoint_of("flan"), "float32")
    (before,), (after,) = (t.search([request], beam=3, batch_size=1) for t in (plain, quick))
    assert after[0].text == before[0].text and own & set(plain.target.encode(after[0].text))
    assert after[0].score == pytest.approx(before[0].score, abs=1e-4)


def test_in_int8_each_piece_has_one_column_with_its_logit(checkpoint_of):
    plain, quick, request, _ = translators(checkpoint_of("flan"), "int8")
    source = np.array(request.sources)

    def first_logits(network, variables):
        start = network.apply(
            variables, source, source > 0, np.zeros(1, int), 1, 16, method="encode"
        )
        return network.apply(variables, *start, np.zeros((1, 1), int), 0, method="step")[0][0, 0]

    whole, columns = (
        np.array(jax.jit(first_logits, static_argnums=0)(t.network, t.variables))
        for t in (plain, quick)
    )
    pieces = np.concatenate([quick.shortlist, source[0]])[np.isfinite(columns)]
    assert sorted(pieces) == list(range(plain.target.size))
    assert columns[np.isfinite(columns)] == pytest.approx(whole[pieces], abs=0.05)


@pytest.mark.parametrize("lang", ["fr", "de"])
def test_the_routes_out_of_english_have_their_lists(lang):
    pieces = np.load(shortlist_file(routes.default_checkpoint("en", lang), lang)).astype(int)
    assert len(pieces) == 8192 and np.all(np.diff(pieces) > 0) and 1 in pieces  # T5's end token
