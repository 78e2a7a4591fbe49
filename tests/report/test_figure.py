"""Figures fit one column of a paper, and carry their provenance only as metadata."""

import re

import numpy as np
import pytest
from scipy.stats import binomtest

from project import ROOT
from sentorder.evaluation.significance import proportion_interval
from sentorder.report.rendering import Origin
from sentorder.report.rendering.figure import FigureWriter


def draw(folder, panel_count):
    writer = FigureWriter(folder, Origin("bert", "Made at commit 1234567."))
    with writer.panels("figure", [r"A $\nosuch$ title"] * panel_count, "x", "y") as panels:
        for panel in panels:
            for line in range(6):
                panel.plot([0, line], label=f"Pair scorer, learning rate {line}: Ensemble")
    return panels[0].figure


def assert_ready_for_a_paper(path):
    content = path.read_bytes()
    assert b"/Type3" not in content and b"/FontFile2" in content
    width = float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) / 72
    assert width == pytest.approx(3.03)


def test_a_figure_has_its_commit_in_the_metadata_and_not_in_the_picture(tmp_path):
    figure = draw(tmp_path, 1)
    assert not figure.texts
    for suffix in ("pdf", "png"):
        assert b"bert: Made at commit 1234567." in (tmp_path / f"figure.{suffix}").read_bytes()
    assert_ready_for_a_paper(tmp_path / "figure.pdf")


@pytest.mark.parametrize("panel_count", [1, 2, 3])
def test_the_panels_leave_no_gap_and_the_legend_covers_nothing(panel_count, tmp_path):
    figure = draw(tmp_path, panel_count)
    figure.draw_without_rendering()
    (legend,) = figure.legends
    extent = legend.get_window_extent()
    assert len(legend.get_texts()) == 6
    assert 0 <= extent.x0 < extent.x1 <= figure.bbox.width
    assert extent.y1 <= figure.axes[-1].get_tightbbox().y0
    assert figure.axes[-1].get_position().x1 > 0.9


@pytest.mark.parametrize("experiment", ["bert", "encoders", "writing"])
def test_the_committed_figures_are_ready_for_a_paper(experiment):
    paths = list(ROOT.glob(f"results/{experiment}/figures/*.pdf"))
    assert paths
    for path in paths:
        assert_ready_for_a_paper(path)


def test_the_interval_of_a_proportion_is_wilsons():
    successes = np.array([0, 3, 20])
    expected = [binomtest(k, 20).proportion_ci(method="wilson") for k in successes]
    assert pytest.approx(np.array(expected), abs=1e-4) == proportion_interval(successes / 20, 20).T
