"""The manual's commands and snippets run, and its references are complete."""

import os
import re
import shlex
import subprocess
import sysconfig

import numpy as np
import pytest
import write_reference
from conftest import ROOT

import esn_campaign
from esn_campaign.campaign.spec import DESCRIPTIONS, Expectation

PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
ENVIRONMENT = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
READINGS = "step,level,rain,state\n" + "".join(
    f"{t},{np.sin(t / 5):.3f},{np.cos(t / 3):.3f},{'rising' if np.cos(t / 5) > 0 else 'falling'}\n"
    for t in range(600)
)


def blocks(page):
    return re.findall(r"(?ms)^```(sh|yaml|python)\n(.*?)^```", PAGES[page].read_text())


def shell(command, **variables):
    done = subprocess.run(
        command, shell=True, env=ENVIRONMENT | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_a_page_can_be_followed(project, page):
    project.write(READINGS, "readings.csv")
    for language, text in blocks(page):
        if named := re.match(r"# (\w+\.\w+)(, continued)?\n", text):
            with (project.folder / named[1]).open("a") as file:
                file.write(text)
        elif language == "python":
            exec(text, {})
        else:
            assert language == "sh", "a campaign snippet starts with the name of its file"
            for command in text.splitlines():
                if command.startswith("make"):  # CI runs the targets themselves
                    command = command.replace("make", f"make --dry-run -C '{ROOT}'", 1)
                # The studies take minutes; `make check-studies` recomputes some of their cells.
                if page == "findings" and command.startswith("esn-campaign run "):
                    project.cli("plan", *shlex.split(command, comments=True)[2:])
                else:
                    shell(command)


def test_the_tutorial_shows_the_table_that_its_campaign_gives(project):
    (_, activation), (_, campaign), *_ = blocks("tutorial")
    project.write(activation, "softsign.py")
    project.write(campaign, "mine.yaml")
    (table,) = re.findall(r"(?ms)^```text\n(.*?)^```", PAGES["tutorial"].read_text())
    assert table in project.cli("run", "mine").stdout


@pytest.mark.parametrize("page", PAGES)
def test_links_to_a_section_find_its_heading(page):
    for file, section in re.findall(r"\]\(([\w./]*)#([^)]+)\)", PAGES[page].read_text()):
        text = (PAGES[page].parent / file if file else PAGES[page]).read_text()
        headings = [re.sub(r"[^\w -]", "", each) for each in re.findall(r"(?m)^#+ (.*)", text)]
        assert section in [each.lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", PAGES[page].read_text())
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_the_reference_is_current():
    assert PAGES["reference"].read_text() == write_reference.page(), "run `make reference`"


def test_every_section_and_setting_is_explained():
    text = PAGES["campaigns"].read_text() + PAGES["check"].read_text()
    names = [*DESCRIPTIONS, *Expectation.model_fields]
    assert [name for name in names if f"`{name}`" not in text] == []
    assert not re.findall(r"(?m)^.*\|  \|$", write_reference.page())


def test_the_readme_shows_the_recorded_tables(monkeypatch):
    monkeypatch.chdir(ROOT)
    table = esn_campaign.load("narma30").report().split("\n\n")[1]
    assert table in PAGES["README"].read_text()
    suite = shell("esn-campaign report activations --details").split("\n\n")
    assert next(t for t in suite if t.startswith("A against tanh (")) in PAGES["README"].read_text()


def test_the_shell_completes_campaigns(project):
    project.write("task: sine", "narrow.yaml")
    words = {"COMP_WORDS": "esn-campaign run nar", "COMP_CWORD": "2"}
    offered = shell("esn-campaign", _ESN_CAMPAIGN_COMPLETE="complete_bash", **words).split()
    assert {"narrow.yaml", "narma30"} <= {*offered}
