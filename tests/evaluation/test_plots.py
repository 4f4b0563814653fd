import pytest

from pivotcomp.evaluation.plots import length_figure


def test_each_panel_counts_its_outputs_at_their_rate():
    pytest.importorskip("matplotlib")
    outputs = {0.25: ["a", "a"], 0.5: ["a b", "a b c"]}
    figure = length_figure(["a b c d"] * 2, outputs, ["a b c d", "a " * 40], "words")

    def bars(container):
        return {round(b.get_center()[0], 2): b.get_height() for b in container if b.get_height()}

    vanilla = {1: 1, 1.5: 1}
    assert [[bars(container) for container in panel.containers] for panel in figure.axes] == [
        [vanilla, {0.25: 2}],
        [vanilla, {0.5: 1, 0.75: 1}],
    ]
