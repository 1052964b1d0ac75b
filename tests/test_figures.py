"""What the figures show: their names, scales and legends."""

import itertools

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import esn_campaign

SMALL = {"reservoir": {"kind": "random", "units": 20}, "seeds": [1]}


@pytest.fixture
def stored(monkeypatch):
    monkeypatch.chdir(ROOT)
    return esn_campaign.load


def run(task, **sections):
    return esn_campaign.run({"task": task, **SMALL, **sections}, jobs=1)


def texts(labels):
    return [label.get_text() for label in labels]


def keys(figure):
    return texts(figure.legends[0].get_texts())


def test_a_forecast_shows_its_column_and_dates(stored):
    axes = stored("el_nino").figure("prediction").axes[-1]
    assert (axes.get_title(), axes.get_xlabel()) == ("horizon = 6", "date")
    assert axes.get_ylabel() == "temperature"
    assert texts(axes.get_xticklabels())[0] == "2000-01-01"


@pytest.mark.parametrize(("kind", "name"), [("narma", "y"), ("lorenz", "x")])
def test_a_generated_series_is_named_and_shown_in_its_own_units(kind, name):
    results = run({"kind": kind, "samples": 500})
    (axes,) = results.figure("prediction").axes
    assert axes.get_ylabel() == name
    assert keys(axes.figure) == ["prediction", "truth"]
    assert axes.lines[0].get_ydata() == pytest.approx(results.predictions()[name], rel=1e-3)


def test_simple_rules_are_plotted_and_a_wide_range_is_logarithmic(stored):
    figure = stored("el_nino").figure("comparison")
    assert keys(figure) == ["A", "tanh", "persistence", "autoregression", "seasonal"]
    assert figure.axes[0].get_yscale() == "log"
    assert stored("narma30").figure("comparison").axes[0].get_yscale() == "linear"
    assert stored("memory_collapse").figure("heat_map").axes[-1].get_yscale() == "log"


def test_small_numbers_on_an_axis_are_all_powers_of_ten(stored):
    labels = texts(stored("lorenz_free_run").figure("lead_time").axes[0].get_yticklabels())
    assert {"10⁰", "10⁻¹²"} <= {*labels}  # the ticks between them depend on Matplotlib's version
    assert {label.rstrip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹") for label in labels} == {"10"}


def test_a_difference_without_an_interval_shows_each_seed(stored):
    results = stored("narma30")
    scores = results.cells.pivot(
        index=["reservoir.history_depth", "seed"], columns="arm", values="nrmse"
    )
    (dots,) = [line for line in results.figure().axes[1].lines if line.get_marker() == "."]
    assert dots.get_ydata() == pytest.approx((scores.A - scores.tanh).to_numpy())


def test_curves_differ_in_grey_print_and_the_legend_matches_them(stored):
    figure = stored("memory_capacity").figure("memory")
    for lines in (figure.axes[0].lines, figure.legends[0].get_lines()):
        assert [line.get_linestyle() for line in lines] == ["-", "--"]
        assert {line.get_marker() for line in lines} == {"None"}


def test_many_classes_are_named_in_their_order():
    steps = np.arange(600)
    table = pd.DataFrame({"wave": np.sin(steps / 5), "month": steps // 5 % 12 + 1})
    results = run({"kind": "series", "data": table, "label": "month", "inputs": "wave"})
    (axes,) = results.figure("confusion").axes
    assert texts(axes.get_yticklabels()) == [str(month) for month in range(1, 13)]


def test_forest_panels_share_a_scale_or_say_that_they_do_not(stored):
    alike, unlike = stored("reservoirs").figure(), stored("activations").figure()
    assert len({axes.get_xlim() for axes in alike.axes}) == 1
    assert "own scale" not in alike.get_supxlabel()
    assert "own scale" in unlike.get_supxlabel()


def test_a_caption_says_when_panels_are_left_out():
    arms = {f"arm {n}": {"reservoir": {"leak_rate": n / 10}} for n in range(3, 10)}
    sweep = {"reservoir.input_scaling": [0.1, 1], "reservoir.input_bias": [0, 1]}
    results = run({"kind": "narma", "samples": 200}, arms=arms, sweep=sweep)
    assert "The first 6 of 7 arms are shown." in results.report("markdown")
    assert sum(bool(axes.images) for axes in results.figure("heat_map").axes) == 6


def test_the_page_marks_settled_verdicts(stored):
    page = stored("reservoirs").report("html")
    assert '<td class="better">better</td>' in page
    assert "<td>inconclusive</td>" in page


def test_the_ticks_of_a_forest_plot_do_not_run_into_each_other(stored):
    figure = stored("activations").figure("forest")
    figure.draw_without_rendering()
    for axes in filter(lambda axes: axes.get_visible() and axes.axison, figure.axes):
        boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
        assert all(right.x0 - left.x1 > 2 for left, right in itertools.pairwise(boxes))
