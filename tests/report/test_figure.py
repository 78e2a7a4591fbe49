import pytest
from matplotlib.figure import Figure

from sentorder.report.rendering.figure import FigureWriter


@pytest.mark.parametrize("inches", [6, 11])
def test_a_legend_of_long_names_is_not_cut_off_and_covers_nothing(inches, tmp_path):
    figure = Figure(figsize=(inches, 4), layout="constrained")
    panel = figure.subplots()
    for line in range(6):
        panel.plot([0, line], label=f"Pair scorer: Topological sort {line}")
    FigureWriter(tmp_path, "Made at some commit. " * 9).write(figure, "Title", "figure")
    figure.draw_without_rendering()
    (legend,) = figure.legends
    extent = legend.get_window_extent()
    assert len(legend.get_texts()) == 6
    assert 0 <= extent.x0 < extent.x1 <= figure.bbox.width
    origin = next(text for text in figure.texts if "commit" in text.get_text()).get_window_extent()
    assert origin.x1 <= figure.bbox.width and origin.y1 <= extent.y0
    assert extent.y1 <= panel.get_tightbbox().y0
