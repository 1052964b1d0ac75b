"""Stored results keep their meaning. The files in tests/data are never regenerated."""

import json
import shutil

import pytest
from conftest import ROOT

import esn_campaign
from esn_campaign.analysis.migrations import migrate, was_default
from esn_campaign.campaign.load import load_campaign

DATA = ROOT / "tests/data"
DEFAULTS = json.loads((DATA / "defaults_format_1.json").read_text())


@pytest.fixture
def old(project):
    shutil.copytree(DATA / "format_1", project.folder, dirs_exist_ok=True)
    return project


@pytest.mark.parametrize("sample", DEFAULTS, ids=lambda sample: str(sample["campaign"]))
def test_every_new_setting_and_changed_default_has_its_line_in_the_migrations(project, sample):
    project.write("".join(f"{n % 7}\n" for n in range(2000)), "x.txt")
    then = sample["settings"]
    migrate({"format": 1, "remarks": [], "variants": [{"settings": then}]})
    now = load_campaign(sample["campaign"]).variants[0].experiment.settings()
    unexplained = [
        f"{section}.{name}"
        for section in now
        for name in now[section] | then[section]
        if json.dumps(now[section].get(name), sort_keys=True)
        != json.dumps(then[section].get(name), sort_keys=True)
        and not was_default(then, f"{section}.{name}")
    ]
    assert not unexplained, "add these to ADDED or FORMER_DEFAULTS in analysis/migrations.py"


@pytest.mark.parametrize(("name", "cells"), [("sine", 2), ("narma30_tuned", 20)])
def test_old_results_open_whole(old, name, cells):
    results = esn_campaign.load(name)
    assert results.changes == []
    assert (results.cells.status == "ok").sum() == cells
