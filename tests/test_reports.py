import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, TINY

import esn_campaign

NAMES = [
    "<b>",
    "[red]",
    "a_b & 50%",
    "a|b",
    "$x",
    "$y^$",
    "../x",
    "=1+1",
    "_under",
    "\\input{x} 猫",
    "Жук ℒ",
]


@pytest.fixture
def awkward(project):
    arms = {name: {"reservoir": {"leak_rate": 1 - at / 20}} for at, name in enumerate(NAMES)}
    project.write(
        TINY.split("baseline")[0]
        + f"title: {json.dumps(' '.join(NAMES))}\narms: {json.dumps(arms)}"
    )
    project.cli("run", "c")
    return project


def report(project, format):
    return project.cli("report", "c", "--format", format).stdout


def cells_of(html):
    class Cells(HTMLParser):
        def handle_data(self, data):
            if self.lasttag == "td":
                found.add(data)

    found = set()
    Cells().feed(html)
    return found


def test_names_stay_text(awkward):
    from markdown_it import MarkdownIt

    assert all(name in report(awkward, "terminal") for name in NAMES)
    assert {*NAMES} <= cells_of(report(awkward, "html"))
    assert {*NAMES} <= cells_of(MarkdownIt().enable("table").render(report(awkward, "markdown")))
    assert {*NAMES} == {cell["arm"] for cell in json.loads(report(awkward, "json"))["cells"]}
    assert {*NAMES} <= {*ElementTree.parse(awkward.results / "comparison.svg").getroot().itertext()}
    assert "'=1+1" in {row["arm"] for row in awkward.rows()}
    assert {path.name for path in awkward.folder.iterdir()} == {"c.yaml", "results"}


@pytest.mark.skipif(not os.environ.get("CI") and not shutil.which("pdflatex"), reason="needs TeX")
def test_latex_compiles_with_the_names_intact(awkward):
    awkward.write(report(awkward, "latex"), "r.tex")
    subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "r.tex"],
        check=True,
        capture_output=True,
    )
    text = subprocess.check_output(["pdftotext", "-layout", "r.pdf", "-"], text=True)
    assert all(
        name in text for name in ("<b>", "[red]", "& 50%", "a|b", "$x", "=1+1", "\\input{x}")
    )


def test_all_formats_show_the_same_table(recorded):
    row = json.loads(report(recorded, "json"))["tables"][0]["rows"][0]
    assert float(row[1]) == pytest.approx(float(recorded.rows("summary.csv")[0]["mean"]), abs=5e-5)
    for format in ("terminal", "markdown", "html", "latex"):
        text = report(recorded, format)
        assert re.search(".*".join(map(re.escape, row)), text)
        assert "NARMA-10 in the standard variant" in " ".join(text.split())
    assert not re.search(r'(src|href)="(?!data:)', report(recorded, "html"))


@pytest.mark.parametrize("format", ["terminal", "markdown", "html", "latex", "json"])
def test_a_changed_campaign_is_flagged_and_the_recorded_settings_are_used(recorded, format):
    recorded.edit("c.yaml", "epochs: 2", "epochs: 9")
    text = " ".join(report(recorded, format).split())
    assert "readout.epochs from 2 to 9" in text
    assert "for 2 epochs" in text


def test_results_open_without_their_campaign(recorded):
    (recorded.folder / "c.yaml").unlink()
    assert "no longer loads" in " ".join(report(recorded, "terminal").split())


def test_piped_output_is_plain(project):
    project.write()
    output = "".join(project.start("run", "c", env=os.environ | {"LC_ALL": "C"}).communicate())
    assert "Δ" in output
    assert not re.search("[\x1b\r━]", output)


def test_figures_for_a_paper(recorded):
    recorded.cli("report", "c", "--figures", "paper")
    assert (recorded.folder / "paper/c_comparison.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "name", [path.stem for path in sorted((ROOT / "campaigns").glob("*.yaml"))]
)
def test_every_campaign_has_current_results_that_fit_the_page(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    results = esn_campaign.load(name)
    assert results.changes == []
    assert (results.cells.status == "ok").all()
    assert results.report("markdown") == (ROOT / "results" / name / "report.md").read_text()
    assert max(map(len, results.report().splitlines())) <= 80


def test_format_1_still_opens(project):
    # This file is never regenerated: it stands for what users have stored.
    project.write((ROOT / "tests/data/record_format_1.json").read_bytes(), "results/c/record.json")
    results = esn_campaign.load("c")
    assert len(results.cells) == 8
    assert "Operating points" in results.report("html")
    project.edit("results/c/record.json", '"format": 1', '"format": 99')
    assert "later release" in project.cli("report", "c", status=2).stderr


def test_latex_shows_a_code_point_where_its_fonts_have_no_letter():
    from esn_campaign.report.formats.latex import escape

    assert all(f"U+{ord(letter):04X}" in escape(letter) for letter in "Жℒħ")
    assert "U+" not in escape("El Niño, Δ ± σ, R², 1–2 −3 †")


def test_many_inputs_are_summed_up_in_one_remark():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 50))).add_prefix("sensor ")
    task = {"kind": "series", "data": table, "target": 1, "inputs": "sensor *"}
    results = esn_campaign.run({"task": task, "reservoir": "none", "seeds": [1]})
    remarks = json.loads(results.report("json"))["remarks"]
    assert 1 <= sum("sensor" in remark for remark in remarks) <= 2


def test_the_methods_say_how_the_input_of_narma_is_scaled(recorded):
    assert "4u − 1" in json.loads(report(recorded, "json"))["methods"]
