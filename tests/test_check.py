import json
from xml.etree import ElementTree

import pytest
from conftest import TINY
from test_run import change_the_weight_draw

from esn_campaign.analysis.differences import cell_differences
from esn_campaign.analysis.record import CellRecord


def misses(project, *options):
    return project.cli("check", "c", *options, status=1).stdout


def test_it_passes_and_writes_nothing(recorded):
    for cell in recorded.stored():
        cell.unlink()
    before = recorded.files()
    assert "12 of 12 cells hold" in recorded.cli("check", "c").stdout
    assert (recorded.files(), recorded.stored()) == (before, [])


def test_a_changed_weight_draw_trips_it(recorded, monkeypatch):
    change_the_weight_draw(monkeypatch)
    text = misses(recorded, "--junit", "out/check.xml")
    assert (
        f"arm=A, input_scaling=0.1, seed=1: nrmse recorded {recorded.rows()[0]['nrmse']}, now"
        in text
    )
    assert "only the code changed" in text
    assert ElementTree.parse("out/check.xml").find("testsuite").get("failures") == "12"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs: 2", "epochs: 3", "the settings changed (readout.epochs from 2 to 3)"),
        ("[1, 2, 3]", "[1, 2, 3, 4]", "seed=4: it is missing from the record"),
        ("[1, 2, 3]", "[1, 2]", "seed=3: it is recorded, but"),
        ("baseline: tanh", "baseline: A", "baseline: the settings changed"),
    ],
)
def test_a_changed_campaign_trips_it(recorded, old, new, message):
    recorded.edit("c.yaml", old, new)
    assert message in misses(recorded)


def test_changed_data_trips_it(project):
    project.write("".join(f"{n % 7}\n" for n in range(200)), "x.txt")
    project.write("{task: {kind: series, path: x.txt}, reservoir: cycle, seeds: [1]}")
    project.cli("run", "c")
    project.edit("x.txt", "3", "4")
    assert "the data or plug-in changed (x.txt)" in misses(project)
    assert "1 cells computed" in project.cli("run", "c").stderr


@pytest.mark.parametrize("value", [0.5, float("nan"), None])
@pytest.mark.parametrize("name", ["record.json", "cells.csv", "summary.csv"])
def test_an_edited_record_trips_it(recorded, name, value):
    figure = (
        recorded.rows("summary.csv")[0]["mean"]
        if "summary" in name
        else recorded.rows()[0]["nrmse"]
    )
    recorded.edit(f"results/c/{name}", figure, json.dumps(value))
    assert figure in misses(recorded)


def test_a_missing_record_or_nothing_to_compare_trips_it(project):
    project.write()
    assert "has none" in misses(project)
    assert "nothing to compare" in misses(project, "--expect-only")
    project.cli("run", "c")
    assert "nothing to compare" in misses(project, "--only", "arm=B")
    (project.results / "summary.csv").unlink()
    assert "summary.csv: it is missing" in misses(project)


def test_only(recorded):
    recorded.write(TINY + "expect: [{metric: nrmse, min: 0}]")
    text = recorded.cli(
        "check", "c", "--only", "arm=A,input_scaling=0.10", "--only", "seed=2"
    ).stdout
    assert "1 of 1 expectations hold, 3 skipped; 6 of 6 cells hold, 6 skipped" in text
    recorded.cli("check", "c", "--only", "sed=1", status=2)
    assert "seed=9 matches no cell" in misses(recorded, "--only", "arm=A", "--only", "seed=9")


def test_a_junit_report_replaces_only_xml(recorded):
    before = recorded.files()
    recorded.cli("check", "c", "--junit", recorded.results / "record.json", status=2)
    assert recorded.files() == before


@pytest.mark.parametrize("statistic", ["mean", "std", "delta", "ratio"])
def test_expectations_hold_only_within_their_tolerance(recorded, statistic):
    line = recorded.rows("summary.csv")[2]
    for error, status in [(0.0009, 0), (0.0011, 1)]:
        figure = float(line[statistic]) + error
        rule = f"metric: nrmse, of: {statistic}, arm: A, values: {{0.3: {figure}}}"
        recorded.write(f"{TINY}expect: [{{{rule}, tolerance: 0.001}}]")
        recorded.cli("check", "c", "--expect-only", "--out", "nowhere", status=status)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("metric: nrmse, of: cell, seed: 2, max: 0.01", "seed=2: expected at most 0.01"),
        ("metric: nrmse, at: mean, min: 99", "row=mean: expected at least 99"),
        ("metric: nrmse, arm: B, min: 0", "matches no cell"),
        ("metric: nrmse, at: {input_scaling: 7}, min: 0", "matches no cell"),
        ("metric: nrmse, at: {dim: 5}, min: 0", "matches no cell"),
        ("metric: total_mc, min: 0", "computed no value"),
        ("metric: flagged_windows, windows: [1]", "expected windows 1"),
    ],
)
def test_expectations_that_miss(recorded, rule, message):
    recorded.write(f"{TINY}expect: [{{{rule}}}]")
    assert message in misses(recorded)


def test_an_edited_report_trips_it(recorded):
    recorded.edit("results/c/report.md", "lower is better", "higher is better")
    assert "MISS report.md: line" in misses(recorded)


def test_files_that_an_earlier_release_worded_otherwise_hold(recorded, monkeypatch):
    monkeypatch.setattr("esn_campaign.report.formats.markdown.render", lambda document: "new")
    recorded.cli("check", "c")


@pytest.mark.parametrize(("then", "now"), [("\n", "\r\n"), ("\r\n", "\n")])
def test_a_checkout_with_other_line_ends_holds(project, then, now):
    data = "".join(f"{n % 7}\n" for n in range(200))
    project.write(data.replace("\n", then).encode(), "x.txt")
    project.write("{task: {kind: series, path: x.txt}, reservoir: cycle, seeds: [1]}")
    project.cli("run", "c")
    project.write(data.replace("\n", now).encode(), "x.txt")
    for name, content in project.files().items():
        (project.results / name).write_bytes(content.replace(b"\n", now.encode()))
    project.cli("check", "c")
    assert "files unchanged" in project.cli("run", "c").stderr


def test_junit_failures_have_text_and_names_of_their_own_and_never_linger(recorded):
    recorded.write(TINY + "expect: [{metric: nrmse, min: 98}, {metric: nrmse, min: 99}]")
    misses(recorded, "--junit", "check.xml")
    cases = ElementTree.parse("check.xml").findall(".//testcase[failure]")
    assert len({case.get("name") for case in cases}) == 8
    assert all("expected at least" in case.find("failure").text for case in cases)
    recorded.edit("c.yaml", "dim", "dmi")
    recorded.cli("check", "c", "--junit", "check.xml", status=2)
    assert not (recorded.folder / "check.xml").exists()


@pytest.mark.parametrize(
    ("name", "shift", "stated", "holds"),
    [
        ("nrmse", 2e-5, {}, True),
        ("nrmse", 2e-4, {}, False),
        ("nrmse", 2e-5, {"nrmse": 1e-6}, False),
        ("lyapunov", 2e-5, {}, False),
    ],
)
def test_an_ill_conditioned_fit_widens_the_tolerance_of_scores(name, shift, stated, holds):
    old = CellRecord(seed=1, status="ok", values={name: 0.5})
    new = CellRecord(seed=1, status="ok", values={name: 0.5 + shift}, tolerance=5e-5)
    assert (not cell_differences(old, new, stated)) == holds
