import functools
import json
import re

import jsonschema
import pytest
import yaml
from conftest import ROOT, TINY

from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.schema import json_schema
from esn_campaign.errors import InputError

CAMPAIGNS = sorted((ROOT / "campaigns").glob("*.yaml"))
schema_of_campaigns = functools.cache(json_schema)


def keys(project, text, *overrides):
    return [cell.key for cell in load_campaign(project.write(text), overrides).cells()]


def settings(project, text, *overrides):
    campaign = load_campaign(project.write(text), overrides)
    return [(v.arm, v.point, v.experiment.settings()) for v in campaign.variants]


SAME = {
    "exponents": TINY.replace("200", "2e2").replace("0.1,", "1e-1,"),
    "leading zero": TINY.replace("warmup: 20", "warmup: 020"),
    "bom": b"\xef\xbb\xbf" + TINY.encode(),
    "crlf": TINY.replace("\n", "\r\n"),
    "utf-16": TINY.encode("utf-16"),
    "windows": ("# réservoir à 5°\n" + TINY).encode("cp1252"),
    "case": TINY.replace("activation: tanh", "Activation: Tanh").replace("narma", "NARMA"),
    "typed defaults": TINY.replace("dim: 5", "dim: 5, leak_rate: 1, kind: hypercube"),
    "merge": "x-shared: &s {dim: 5, history_depth: 9}\n" + TINY.replace("{dim: 5,", "{<<: *s,"),
    "empty sections": TINY.replace("{reservoir: {activation: tanh}}", "") + "margin:\nexpect:\n",
    "none for off": TINY.replace("dim: 5", "dim: 5, state_bits: None") + "tune: none\n",
    "seed range": TINY.replace("[1, 2, 3]", "{start: 1, count: 3}"),
    "tight list": TINY.replace("[1, 2, 3]", "[1,2,3]"),
    "dotted arm": TINY.replace("{reservoir: {activation: lorentz}}", "{reservoir.activation: A}"),
}


@pytest.mark.parametrize("form", SAME)
def test_files_as_people_type_them(project, form):
    assert keys(project, SAME[form]) == keys(project, TINY)


REFUSED = [
    ("dim: 5", "dmi: 5", "line 2: reservoir.dmi: .*Did you mean 'dim'"),
    ("dim: 5", "dim:5", "line 2: .*Write `dim: 5`"),
    ("dim: 5", "dim = 5", "line 2: .*Write `dim: 5`"),
    ("dim: 5", "dim", "line 2: reservoir.dim: This has no value"),
    ("dim: 5", "seeding: ", "line 2: reservoir.seeding: This has no value"),
    ("dim: 5", "dim: null", "line 2: reservoir.dim: This has no value"),
    ("dim: 5", "kind: ", "line 2: reservoir.kind: This has no value"),
    ("{dim: 5, history_depth: 2}", "", "line 2: reservoir: This has no value"),
    ("{dim: 5, history_depth: 2}", "null", "line 2: reservoir: This has no value"),
    ("activation: lorentz", "activation: ~", "line 9: .*activation: This has no value"),
    ("activation: lorentz", "activation: none", "line 9: .*no activation 'none'"),
    ("baseline: tanh", "baseline: null", "line 7: baseline: This has no value"),
    ("baseline: tanh", "baseline: none", "line 7: .*'none' is not an arm"),
    ("[1, 2, 3]", "null", "line 4: seeds: This has no value"),
    ("[0.1, 0.3]", "[0.1, null]", "line 6: .*This has no value"),
    ("[0.1, 0.3]", "[0,9,0,95]", "line 6: 0,9 reads as two values"),
    ("dim: 5", "dmi: null", "line 2: .*Did you mean 'dim'"),
    ("{reservoir: {activation: lorentz}}", "{reservoir.dim: }", "line 9: .*has no value"),
    ("baseline: tanh", "expect: [{metric: nrmse, max:0.1, min: 0}]", "line 7: .*`max: 0.1`"),
    ("baseline: tanh", "tune: {ranges: {reservoir.leak_rate: [0.1, 1]}}", "line 7: .*`log`"),
    ("samples: 200", "samples: 1,000", "line 1: .*write 1000;"),
    ("samples: 200", "samples: 20.000", "line 1: .*20 or 20000"),
    ("baseline: tanh", "expect: [{metric: nrmse, value: 0, max: 9}]", "line 7: .*`tolerance`"),
    (
        "baseline: tanh",
        "tune: {ranges: {reservoir.activation: {choice: [relu, tanh]}}}",
        "line 7: .*differ only in settings that are tuned",
    ),
    ("[1, 2, 3]", "10", "line 4: .*{count: 10}"),
    ("reservoir.input_scaling", "reservoir.units", "line 6: .*needs a reservoir of kind random"),
    ("dim: 5", "dim: 4", "line 2: .*Use 5 or more"),
    ("dim: 5", "dim: 5.5", "line 2: .*not a whole number"),
    ("dim: 5", "dim: [5, 6]", "line 2: .*under `sweep`"),
    ("dim: 5", "leak_rate: nan", "line 2: .*finite"),
    ("dim: 5", "leak_rate: 0,5", "line 2: 0,5 reads as two values"),
    ("dim: 5", "dim: 5, dim: 6", "line 2: .*repeated"),
    ("dim: 5", "seeding: archiv", "line 2: .*Did you mean 'archive'"),
    ("  tanh:", "\ttanh:", "line 10: .*tab"),
    ("[0.1, 0.3]", "[0,9, 0,95]", "line 6: 0,9 reads as two values"),
    ("[0.1, 0.3]", "[0.1, 0.10]", "line 6: .*repeated"),
    ("[0.1, 0.3]", "[0.1, -1]", "line 6: .*too small"),
    ("[1, 2, 3]", "[1, 2, 1]", "line 4: .*repeated"),
    ("baseline: tanh", "baseline: tan", "line 7: .*Did you mean 'tanh'"),
    ("baseline: tanh", "baselin: tanh", "line 7: .*Did you mean 'baseline'"),
    ("activation: lorentz", "input_scaling: 1", "line 6: .*'A' sets this too"),
    ("activation: lorentz", "activation: softmax", "line 9: .*whole vector"),
    (
        "activation: lorentz",
        "activation: {kind: A, sigma: 1, inv_sigma2: 1}",
        "line 9: .*Remove one",
    ),
    (
        "reservoir.input_scaling",
        "input_scaling",
        "line 6: .*Did you mean 'reservoir.input_scaling'",
    ),
    ("samples: 200", "samples: 200, train_fraction: 0.999", "line 1: .*1 test rows"),
    ("{dim: 5, history_depth: 2}", "{kind: cycle, units: 50}", "line 3: .*readout: ridge"),
    ("kind: narma, warmup: 20, samples: 200", "kind: memory_capacity", "line 3: .*own readout"),
    ("kind: narma, warmup: 20, samples: 200", "kind: series, path: no.csv", "line 1: .*no file"),
    ("baseline: tanh", "expect: [{metric: nrmse, value: 1}]", "line 7: .*never fail"),
    ("baseline: tanh", "margin: {nrmsee: 1}", "line 7: .*Did you mean 'nrmse'"),
    ("baseline: tanh", "title: &a [*a]", "line 7: .*anchor"),
    ("baseline: tanh", "title: !!python/object:os.system x", "line 7: .*tag"),
    ("  A:", '  "\\e[31m":', "line 9: .*printable"),
]


@pytest.mark.parametrize(("old", "new", "message"), REFUSED)
def test_refusals_give_the_line_and_the_remedy(project, old, new, message):
    with pytest.raises(InputError, match=f"c.yaml, {message}"):
        keys(project, TINY.replace(old, new))


def test_an_override_needs_a_value(project):
    with pytest.raises(InputError, match="path=value"):
        keys(project, TINY, "reservoir.dim=")


def test_all_errors_come_at_once_and_before_any_work(project):
    project.write(
        TINY.replace("dim", "dmi").replace("epochs: 2", "epochs: 0").replace("2, 3]", "1]")
        + "seed: 1\n"
    )
    errors = project.cli("run", "c", status=2).stderr.splitlines()
    assert sorted(error.split(":")[1] for error in errors) == [
        f" c.yaml, line {n}" for n in (11, 2, 3, 4)
    ]
    assert not project.results.exists()


BOMB = "x0: &x0 [a, a]\n" + "".join(f"x{n + 1}: &x{n + 1} [{f'*x{n}, ' * 9}a]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 300_000, "limit is 262,144"),
        ("task: " + "[" * 30 + "]" * 30, "nested more than 20"),
        ("task: " + "[" * 50_000, "line 1: .*nest"),
        (BOMB, "expands to over"),
        (TINY.replace("[1, 2, 3]", "{count: 30000}"), "120,000 cells"),
        ("", "at least a task"),
    ],
    ids=["size", "nesting", "vast nesting", "aliases", "cells", "empty"],
)
def test_limits(project, text, message):
    with pytest.raises(InputError, match=message):
        keys(project, text)


@pytest.mark.parametrize("kind", ["kind: random, ", ""])
def test_an_arm_that_changes_a_kind_keeps_the_settings_that_it_shares(project, kind):
    text = f"""\
    task: narma
    reservoir: {{{kind}units: 100, connectivity: 0.5, leak_rate: 0.3}}
    arms: {{a: {{reservoir: random}}, b: {{reservoir: cycle}}, c: {{reservoir: hypercube}}}}
    """
    found = [each["reservoir"] for _, _, each in settings(project, text)]
    assert [each.get("units") for each in found] == [100, 100, None]
    assert [each["leak_rate"] for each in found] == [0.3] * 3


@pytest.mark.parametrize(
    ("rest", "readouts"),
    [
        ("arms: {a: {}, b: {reservoir.dim: 6}}", "hcnn hcnn"),
        ("arms: {a: {}, b: {reservoir: random}}", "ridge ridge"),
        ("sweep: {reservoir.kind: [hypercube, cycle]}", "ridge ridge"),
        ("arms: {a: {readout: hcnn}, b: {reservoir: random}}", "hcnn ridge"),
        ("arms: {a: {readout.epochs: 3}, b: {reservoir: random}}", "hcnn ridge"),
        ("arms: {a: {}, b: {reservoir: cycle}}\nsweep: {readout.strength: [1, 2]}", "ridge " * 4),
    ],
)
def test_arms_share_a_readout_unless_they_name_one(project, rest, readouts):
    found = settings(project, f"task: narma\n{rest}")
    assert [each["readout"]["kind"] for _, _, each in found] == readouts.split()


def test_run_and_plan_say_what_differs_from_the_baseline(project):
    project.write("""
        task: {kind: narma, samples: 200}
        reservoir: {kind: cycle, units: 8}
        arms: {a: {}, b: {reservoir: {kind: random, connectivity: 0.5, leak_rate: 0.3}}}
    """)
    for command in ("plan", "run"):
        text = " ".join(project.cli(command, "c").stdout.split())
        assert "b against a: reservoir random (" in text
        assert "connectivity 0.5" in text
        assert "vs cycle; reservoir.leak_rate 0.3 vs 1." in text


def test_none_is_a_name(project):
    text = "task: narma\nbaseline: none\narms: {leaky: {reservoir.leak_rate: 0.5}, none: {}}"
    assert load_campaign(project.write(text)).baseline == "none"


@pytest.mark.parametrize("values", [[-1, 0, 1], [1, 0, -1], [-2, -1, 0, 1], [0, -1]])
def test_a_list_without_spaces_is_a_list(project, values):
    written = ",".join(map(str, values))
    text = TINY.replace("input_scaling: [0.1, 0.3]", f"activation.gamma: [{written}]")
    assert [[*row.values()] for row in load_campaign(project.write(text)).rows] == [
        [value] for value in values
    ]


def test_a_sweep_cannot_replace_an_arms_setting_under_its_other_name(project):
    text = TINY.replace("input_scaling", "activation.sigma")
    with pytest.raises(InputError, match=r"'A' sets this as reservoir\.activation\.inv_sigma2"):
        keys(project, text.replace("n: lorentz", "n: {kind: lorentz, inv_sigma2: 9}"))


def test_a_swept_kind_keeps_the_settings_that_it_shares(project):
    text = """\
    task: narma
    reservoir: {kind: random, units: 20, connectivity: 0.5}
    sweep: {reservoir.kind: [cycle]}
    arms: {leaky: {reservoir: {leak_rate: 0.3}}}
    """
    cycle = settings(project, text, "reservoir.input_scaling=2")[0][2]["reservoir"]
    assert [cycle[k] for k in ("kind", "units", "leak_rate", "input_scaling")] == [
        "cycle",
        20,
        0.3,
        2,
    ]
    with pytest.raises(InputError, match="Did you mean 'units'"):
        settings(project, text.replace("units", "unitz"))


def test_arms_cannot_drift_to_different_horizons(project):
    project.write("x,y\n" + "".join(f"{n % 7},{n % 5}\n" for n in range(300)), "d.csv")
    text = "task: {kind: series, path: d.csv, target: x}\narms: {a: {}, b: {task.inputs: y}}"
    with pytest.raises(InputError, match="Set `horizon`"):
        keys(project, text)
    assert len(keys(project, text, "task.horizon=1")) == 10


def test_an_arm_without_the_swept_setting_is_computed_once(project):
    project.write(TINY.replace("input_scaling", "activation.gamma"))
    assert "9 cells computed" in project.cli("run", "c").stderr
    means = [row["mean"] for row in project.rows("summary.csv") if row["metric"] == "nrmse"]
    assert means[1] == means[3]
    assert means[0] != means[2]


def test_overrides(project):
    overrides = [
        "reservoir.activation.sigma=0.5",
        "arms.tanh.readout.epochs=7",
        "reservoir.input_scaling=2",
    ]
    (_, point, a), (_, _, tanh) = settings(
        project, TINY.replace("n: lorentz", "n: {kind: A, inv_sigma2: 9}"), *overrides
    )
    assert point == {"reservoir.input_scaling": 2}
    assert a["reservoir"]["activation"] == {"kind": "lorentz", "gamma": 1.1, "sigma": 0.5}
    assert (a["readout"]["epochs"], tanh["readout"]["epochs"]) == (2, 7)
    assert len(keys(project, TINY, "seeds=[9]")) == 4
    for wrong in ("reservoir.dmi=5", "arms.B.reservoir.dim=5", "reservoir.dim=x", "dim"):
        with pytest.raises(InputError, match="--set"):
            keys(project, TINY, wrong)


def test_a_missing_campaign_gets_a_suggestion(project):
    assert "Did you mean 'narma30'" in project.cli("plan", "narma3.yaml", status=2).stderr


def test_new_never_overwrites(project):
    project.cli("new", "mine")
    assert "20 cells: 0 done" in project.cli("plan", "mine").stdout
    project.write("precious", "mine.yaml")
    project.cli("new", "mine", status=2)
    assert (project.folder / "mine.yaml").read_text() == "precious"


def test_list(project):
    text = project.cli("list").stdout
    assert all(
        name in text for name in ("narma30", "mackey_glass", "delay_line", "ridge", "softplus")
    )
    assert "history_depth" in project.cli("list", "hypercube").stdout


def test_the_schema_accepts_our_campaigns_and_refuses_a_typo(project):
    schema = json.loads(project.cli("schema").stdout)
    validator = jsonschema.Draft202012Validator(schema)
    for path in CAMPAIGNS:
        # Editors read YAML 1.2, in which 1e-4 is a number and keys become text.
        text = re.sub(r"(?<![.\d])(\d)e-4", r"\1.0e-4", path.read_text())
        validator.validate(json.loads(json.dumps(yaml.safe_load(text))))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"reservoir": {"dmi": 5}}, schema)


def test_the_layers_of_a_stack_are_reached_by_number(project):
    text = """\
    task: narma
    reservoir: {kind: stack, layers: [{kind: random, units: 9, activation: lorentz}, cycle]}
    sweep: {reservoir.layers.2.units: [4, 5]}
    arms: {a: {reservoir.layers.1.activation.gamma: 2, reservoir.layers.1.leak_rate: 0.5}}
    """
    _, point, found = settings(project, text, "reservoir.layers.1.units=7")[1]
    first, second = found["reservoir"]["layers"]
    assert point == {"reservoir.layers.2.units": 5}
    assert (first["units"], first["activation"]["gamma"], first["leak_rate"]) == (7, 2, 0.5)
    assert (second["kind"], second["units"]) == ("cycle", 5)
    for old, new in [("layers.2", "layers.3"), ("layers.1.leak", "layers.0.leak")]:
        with pytest.raises(InputError, match=r"line \d: .*layers\.[03].*(No arm has|no such)"):
            keys(project, text.replace(old, new))


def test_seeding_takes_the_input_bias_from_every_arm_that_does_not_state_one(project):
    text = """\
    task: narma
    reservoir: {seeding: archive}
    arms: {a: {}, b: {reservoir: cycle}, c: {reservoir: {kind: cycle, input_bias: 0.3}}}
    """
    assert [each["reservoir"]["input_bias"] for *_, each in settings(project, text)] == [0, 0, 0.3]


@pytest.mark.parametrize(
    "text",
    [
        "{task: Mackey-Glass, reservoir: {activation: A}, readout: {strength: auto}}",
        "{task: {kind: lorenz, free_run: 2000}, tune: true, margin: 5%}",
        "{task: {kind: lorenz, free_run: {starts: 5}}, tune: {budget: 4}, margin: {nrmse: 2%}}",
        "{tasks: [standard, sine, {mine: {kind: parity}}], reservoir: NGRC}",
        "{tasks: {a: narma}, reservoir: {kind: stack, layers: [cycle, {kind: random, units: 9}]}}",
        "{task: narma, reservoir: {kind: python, file: device.py, tau: 3}}",
        "{task: {kind: memory_capacity, input: {path: chip.txt, column: 3}}}",
    ],
)
def test_the_schema_accepts_short_forms_and_other_spellings(text):
    jsonschema.Draft202012Validator(schema_of_campaigns()).validate(yaml.safe_load(text))


def test_a_group_of_settings_is_changed_one_setting_at_a_time():
    campaign = {
        "task": {"kind": "lorenz", "free_run": 300},
        "sweep": {"task.free_run.threshold": [0.2, 0.3]},
    }
    variants = load_campaign(campaign, ["task.free_run.starts=7"]).variants
    runs = [variant.experiment.task.free_run for variant in variants]
    assert [(r.steps, r.starts, r.threshold) for r in runs] == [(300, 7, 0.2), (300, 7, 0.3)]
