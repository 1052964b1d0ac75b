"""Stored results keep their meaning. The files in tests/data are never regenerated."""

import json
import re
import shutil

import pytest
import yaml
from conftest import ROOT
from test_run import change_the_weight_draw

import esn_campaign
from esn_campaign.analysis.migrations import FORMAT, migrate, was_default
from esn_campaign.campaign.load import load_campaign
from esn_campaign.results_folder import derived

DATA = ROOT / "tests/data"
ONE_CELL = ("--only", "arm=tanh,seed=73895")
DEFAULTS = json.loads((DATA / "defaults_format_1.json").read_text())


@pytest.fixture
def old(project):
    shutil.copytree(DATA / "format_1", project.folder, dirs_exist_ok=True)
    return project


@pytest.mark.parametrize("sample", DEFAULTS, ids=lambda sample: str(sample["campaign"]))
def test_every_new_setting_and_changed_default_has_its_line_in_the_migrations(project, sample):
    project.write("".join(f"{n % 7}\n" for n in range(2000)), "x.txt")
    then, rest = sample["settings"], {"format": 1, "seeds": [], "remarks": [], "methods": ""}
    migrate(rest | {"variants": [{"settings": then, "cells": []}]})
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


@pytest.mark.parametrize(("name", "cells"), [("sine", 4), ("narma30_tuned", 20)])
def test_old_results_open_whole(old, name, cells):
    results = esn_campaign.load(name)
    assert results.changes == []
    assert (results.cells.status == "ok").sum() == cells


def test_an_untouched_old_folder_passes_and_a_run_upgrades_it(old):
    cells = (old.folder / "results/sine/cells.csv").read_text()
    old.cli("check", "sine", *ONE_CELL)
    old.cli("run", "sine")
    assert json.loads((old.folder / "results/sine/record.json").read_text())["format"] == FORMAT
    assert (old.folder / "results/sine/cells.csv").read_text().count("\n") == cells.count("\n")
    old.cli("check", "sine", *ONE_CELL)


def test_an_old_table_may_lack_a_new_column_but_may_not_be_edited(old, monkeypatch):
    rows = derived.summary_rows
    monkeypatch.setattr(derived, "summary_rows", lambda r: [row | {"new": 1} for row in rows(r)])
    old.cli("check", "sine", *ONE_CELL)
    old.edit("results/sine/summary.csv", "nrmse,A,2,", "nrmse,A,3,")
    assert (
        "seeds at metric=nrmse, arm=A is '3'"
        in old.cli("check", "sine", *ONE_CELL, status=1).stdout
    )


def test_the_guard_holds_for_an_old_record(old, monkeypatch):
    before = old.files(old.folder / "results/sine")
    change_the_weight_draw(monkeypatch)
    assert "only the code changed" in old.cli("check", "sine", *ONE_CELL, status=1).stdout
    assert "differs from the record" in old.cli("run", "sine", status=1).stderr
    assert old.files(old.folder / "results/sine") == before


def test_an_old_choice_of_tuning_holds_and_accept_gives_it_a_final_round(old):
    def tunings():
        record = json.loads((old.folder / "results/tuned/record.json").read_text())
        return [variant["tuning"] for variant in record["variants"]]

    (before,) = tunings()
    old.cli("check", "tuned")
    old.cli("run", "tuned")
    assert tunings()[0]["chosen"] == before["chosen"]
    old.cli("run", "tuned", "--accept")
    (after,) = tunings()
    assert [t["score"] for t in after["trials"]] == [t["score"] for t in before["trials"]]
    assert len(after["finalists"]) == 4
    old.cli("check", "tuned")


def test_changed_defaults_keep_the_record_and_their_pins_bring_it_back(old):
    folder, file = old.folder / "results/kinds", old.folder / "campaigns/kinds.yaml"
    before = old.files(folder)
    said = old.cli("run", "kinds", status=1).stderr
    assert old.files(folder) == before
    assert "add `reservoir.units: 256` to the arm 'cycle'" in said
    assert "add `readout.kind: hcnn` to the arm 'cube'" in said
    assert "`readout.kind: hcnn`" in old.cli("check", "kinds", status=1).stdout
    with pytest.raises(esn_campaign.RegressionError, match=r"`readout\.kind: hcnn`"):
        esn_campaign.run("kinds")

    campaign = yaml.safe_load(file.read_text())
    for line, place in re.findall(r"add `(.*?)` (.*)", said):
        for name in re.findall(r"'(\w+)'", place):
            campaign["arms"][name] |= yaml.safe_load(line)
        for name in re.findall(r"`(\w+)`", place):
            campaign[name] |= yaml.safe_load(line)
    file.write_text(yaml.safe_dump(campaign, sort_keys=False))
    assert esn_campaign.load("kinds").changes == []


def test_accept_takes_a_new_default(old):
    old.cli("run", "kinds", "--accept")
    old.cli("check", "kinds")


def test_a_later_change_of_a_default_needs_no_table(recorded):
    # As if the release that made the record had had another default.
    file = recorded.results / "record.json"
    file.write_text(file.read_text().replace('"leak_rate": 1.0', '"leak_rate": 0.5'))
    recorded.edit("results/c/record.json", recorded.rows()[0]["nrmse"], "0.5")
    recorded.edit("c.yaml", "  A:", "  renamed:")
    said = recorded.cli("run", "c", status=1).stderr
    assert "The default of reservoir.leak_rate has changed, from 0.5 to 1" in said


def test_taking_a_line_out_of_the_campaign_is_the_users_own_change(recorded):
    recorded.edit("c.yaml", "channels: 4, ", "")
    assert "results written" in recorded.cli("run", "c").stderr
