import subprocess
import sys

import numpy as np
import pytest
import yaml
from conftest import TINY
from test_run import change_the_weight_draw

import esn_campaign


def test_a_dict_gives_the_results_of_its_file_and_writes_nothing(project):
    campaign = yaml.safe_load(TINY) | {"seeds": np.arange(1, 4)}
    from_dict = esn_campaign.run(campaign)
    assert not list(project.folder.iterdir())
    assert from_dict.cells.equals(esn_campaign.run(project.write()).cells)
    assert from_dict.summary.equals(esn_campaign.load("c").summary)


def test_errors_are_exceptions(recorded, monkeypatch):
    with pytest.raises(esn_campaign.InputError, match="Did you mean 'dim'"):
        esn_campaign.Reservoir(dmi=5)
    with pytest.raises(esn_campaign.InputError, match="finite"):
        esn_campaign.Reservoir().states([1, np.nan])
    change_the_weight_draw(monkeypatch)
    with pytest.raises(esn_campaign.RegressionError, match="seed=1"):
        esn_campaign.run("c", fresh=True)


def test_a_reservoir_starts_from_rest_each_time():
    reservoir, inputs = esn_campaign.Reservoir("random", units=50, seed=3), np.ones((20, 2))
    assert reservoir.states(inputs).shape == (20, reservoir.units)
    assert (reservoir.states(inputs)[:5] == reservoir.states(inputs[:5])).all()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", "numpy pydantic"),
        ("plan c", "numba pandas scipy matplotlib"),
        ("run c", "numba pandas matplotlib"),
    ],
)
def test_quick_commands_leave_the_heavy_libraries_alone(recorded, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "esn_campaign", *arguments.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {line.split("|")[-1].strip() for line in log.splitlines()} & {*unwanted.split()}


def test_an_overridden_run_is_kept_apart_and_can_be_reported(recorded):
    overrides = {"reservoir.dim": np.int64(6), "seeds": range(2)}
    ran = esn_campaign.run("c", overrides=overrides)
    loaded = esn_campaign.load("c", overrides=overrides)
    assert len(ran.cells) == 8
    assert loaded.cells.equals(ran.cells)
    assert not loaded.changes
    assert len(esn_campaign.load("c").cells) == 12
    recorded.cli("run", "c", "--set", "seeds=[9]")
    assert recorded.cli("report", "c", "--set", "seeds=[9]").stdout.startswith("c (overridden)")
