"""Each seed has its own search, so that a verdict covers the luck of tuning."""

import json

import numpy as np
import pytest
import yaml

import esn_campaign
from esn_campaign.activations import ACTIVATIONS
from esn_campaign.activations.scale import input_scale
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.plan import Search
from esn_campaign.errors import InputError

CAMPAIGN = """\
task: {kind: narma, warmup: 20, samples: 400}
reservoir: {kind: random, units: 20}
tune: {budget: 9}
seeds: [1, 2, 3]
"""
RANGES = "ranges: {reservoir.input_scaling: {log: [0.01, 1]}}"


@pytest.mark.parametrize(
    ("text", "per_seed"),
    [
        ("{task: narma, tune: true}", True),
        ("{task: narma, tune: {per_seed: false}}", False),
        ("{task: narma, tune: {seeds: [77]}}", False),
        (f"{{task: narma, tune: {{{RANGES}}}}}", False),
        (f"{{task: narma, tune: {{{RANGES}, per_seed: true}}}}", True),
        (f"{{tasks: [narma, sine], tune: {{{RANGES}}}}}", True),
    ],
)
def test_when_each_seed_is_tuned_by_itself(text, per_seed):
    campaign = load_campaign(yaml.safe_load(text))
    assert len(campaign.searches()) == len(campaign.variants) * (5 if per_seed else 1)


def test_tuning_seeds_contradict_it():
    with pytest.raises(InputError, match="each search uses the seed that it is for"):
        load_campaign({"task": "narma", "tune": {"per_seed": True, "seeds": [77]}})


def test_each_seed_keeps_its_own_point_in_the_record_and_in_every_command(project):
    project.write(CAMPAIGN)
    assert "the reservoir, data and search" in " ".join(project.cli("run", "c").stdout.split())
    before = project.rows()
    assert len({row["reservoir.input_scaling"] for row in before}) == 3
    assert "3 of 3 cells hold" in project.cli("check", "c").stdout
    assert "3 done, 0 to compute" in project.cli("plan", "c").stdout

    project.cli("export", "c", "--only", "seed=3", "--predictions", "p.csv")
    table = np.genfromtxt("p.csv", delimiter=",", skip_header=1)[:, -2:]
    nrmse = np.sqrt(np.mean(np.diff(table) ** 2)) / table[:, 0].std()
    assert nrmse == pytest.approx(float(before[2]["nrmse"]), rel=1e-5)

    project.write(CAMPAIGN.replace("[1, 2, 3]", "[1, 2, 3, 4]"))
    assert "up to 11 cells" in project.cli("plan", "c").stdout
    project.cli("run", "c")
    assert project.rows()[:3] == before


def test_an_edited_validation_score_trips_the_check(project):
    project.write(CAMPAIGN)
    project.cli("run", "c")
    path = project.results / "record.json"
    record = json.loads(path.read_text())
    record["variants"][0]["cells"][1]["tuning"]["finalists"][1]["scores"][0] += 0.01
    path.write_text(json.dumps(record))
    assert "validation nrmse at" in project.cli("check", "c", status=1).stdout


def test_the_test_rows_play_no_part():
    series = np.sin(np.arange(900) / 3) + np.random.default_rng(0).normal(0, 0.01, 900)
    spoilt = np.append(series[:-100], -series[-100:])
    found = [
        esn_campaign.run(
            yaml.safe_load(CAMPAIGN) | {"task": {"kind": "series", "data": data}}
        ).cells
        for data in (series, spoilt)
    ]
    assert found[0].filter(like="reservoir.").equals(found[1].filter(like="reservoir."))
    assert (found[0].nrmse != found[1].nrmse).all()


@pytest.mark.parametrize(
    ("activation", "scale"),
    [
        ("tanh", 1),
        ({"kind": "tanh", "gain": 5}, 0.2),
        ("linear", 4 * np.tanh(0.25)),
        ("relu", 8 * np.tanh(0.25)),
        ("sigmoid", 8 * np.arctanh(2 * np.tanh(0.25))),
    ],
)
def test_input_scales_have_their_closed_forms(activation, scale):
    found = input_scale(ACTIVATIONS.parse(activation).compile({}))
    assert found == pytest.approx(scale, rel=2e-3)


def test_a_tanh_in_other_units_is_tuned_as_well_as_tanh(project):
    """Within tanh's own ranges it could reach only a tenth of the radius that it needs."""
    project.write("import math\n\ndef flat(s):\n    return math.tanh(s / 10)\n", "flat.py")
    arms = "arms: {tanh: {}, flat: {reservoir.activation: {kind: python, file: flat.py}}}"
    project.write(CAMPAIGN + arms)
    project.cli("run", "c")
    scores = np.array([float(row["nrmse"]) for row in project.rows()]).reshape(2, 3)
    assert scores[1] == pytest.approx(scores[0], rel=0.05)
    assert all(float(row["reservoir.spectral_radius"]) > 1.4 for row in project.rows()[3:])


def test_equal_arms_that_differ_by_the_luck_of_their_searches_are_not_told_apart(monkeypatch):
    """The arms are the same model, but every search gets other random draws."""
    draws, for_seed = iter(range(10**6)), Search.for_seed
    monkeypatch.setattr(
        Search,
        "for_seed",
        lambda self, seed: Search(**vars(for_seed(self, seed)) | {"sampler_seed": next(draws)}),
    )

    def false_verdicts(per_seed):
        campaign = yaml.safe_load(CAMPAIGN) | {
            "reservoir": {"kind": "random", "units": 20, "input_scaling": 4},
            "tune": {"budget": 8, "per_seed": per_seed},
            "seeds": {"count": 8},
            "arms": {f"copy {n}": {"task": {"samples": 400}} for n in range(12)},
        }
        summary = esn_campaign.run(campaign).summary.query("metric == 'nrmse'")
        return summary.verdict.isin(["better", "worse"]).sum()

    assert false_verdicts(per_seed=False) > 0
    assert false_verdicts(per_seed=True) == 0


def test_a_stated_starting_value_is_kept_and_a_default_one_is_scaled():
    reservoir = {"kind": "random", "activation": {"kind": "tanh", "gain": 2}, "input_bias": 0.5}
    campaign = yaml.safe_load(CAMPAIGN) | {"reservoir": reservoir, "tune": {"budget": 1}}
    first = esn_campaign.run(campaign).cells.iloc[0]
    assert (first["reservoir.input_bias"], first["reservoir.input_scaling"]) == (0.5, 0.05)
