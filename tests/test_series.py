import datetime
import io

import numpy as np
import pytest

import esn_campaign
from esn_campaign.errors import InputError
from esn_campaign.files import File
from esn_campaign.tasks import TASKS

VALUES = np.round(20 + 8 * np.sin(np.arange(60) * 0.7), 2)
DAYS = [datetime.date(2020, 1, 1) + datetime.timedelta(day) for day in range(60)]
PLAIN = "".join(f"{value}\n" for value in VALUES)


def table(header="date,temp", separator=",", date="%Y-%m-%d", number=str):
    lines = [
        f"{day:{date}}{separator}{number(value)}" for day, value in zip(DAYS, VALUES, strict=True)
    ]
    return "\n".join([header, *lines] if header else lines) + "\n"


def comma(value):
    return str(value).replace(".", ",")


def read(content, name="x.csv", **settings):
    task = TASKS.parse({"kind": "series", "path": name, "warmup": 2, **settings})
    file = File(name, content if isinstance(content, bytes) else content.encode())
    task.sources(lambda _: file)
    return task.columns({name: file})


def replace_line(text, number, new):
    lines = text.split("\n")
    return "\n".join([*lines[: number - 1], *new, *lines[number:]])


SAME = {
    "one column": PLAIN,
    "padded": PLAIN.replace("\n", " \n  "),
    "named": "temp\n" + PLAIN,
    "commented": "# by hand\n# temp\n" + PLAIN,
    "dated": table(),
    "no header": table(None),
    "crlf": table().replace("\n", "\r\n").strip(),
    "old mac": table().replace("\n", "\r"),
    "bom": b"\xef\xbb\xbf" + table().encode(),
    "a row of units": table("date,temp\n-,-"),
    "a line break in a note": table("date,temp,note", number=lambda v: f"{v},a").replace(
        ",a\n", ',"a\nb"\n', 1
    ),
    "utf-16": table().encode("utf-16"),
    "windows": table("date,température °C").encode("cp1252"),
    "semicolons": table("date;temp", ";", "%d.%m.%Y", comma),
    "quoted commas": table(number=lambda value: f'"{comma(value)}"'),
    "tabs": table("date\ttemp", "\t", "%m/%d/%Y"),
    "aligned": table("date     temp", "    "),
    "month names": table(date="%d %b %Y"),
    "title": "Temperatures, by day\n\n" + table(),
    "padded title": "Temperatures,\n,\n" + table(),
    "units": table("date,temp\n,°C"),
    "trailing separators": table().replace("\n", ",\n"),
    "empty rows": replace_line(table(), 1, ["date,temp", "", ","]).replace(
        "\n2020-02-01", "\n\n2020-02-01"
    )
    + ",\n,\n",
    "excel hint": "sep=;\n" + table("date;temp", ";"),
    "index column": ",temp\n" + "".join(f"{at},{value}\n" for at, value in enumerate(VALUES)),
    "pandas frame": "0\n" + PLAIN,
    "pandas series": table(",0"),
    "century": "".join(f"Jan-{(50 + at) % 100:02},{value}\n" for at, value in enumerate(VALUES)),
    "gaps at the ends": "temp\nNA\n" + PLAIN + "nan\n",
}


@pytest.mark.parametrize("form", SAME)
def test_files_as_people_save_them(form):
    assert read(SAME[form]).targets[:, 0].tolist() == VALUES.tolist()


@pytest.mark.parametrize("target", ["temp_c", " Temp C ", 2])
def test_columns_by_name_or_number(target):
    assert read(table("date, TEMP C"), target=target).targets[0, 0] == VALUES[0]


@pytest.mark.parametrize(
    ("header", "target"),
    [("# sample no  level (m)  rain", "level (m)"), ('"level" "rain"', "level"), ("0 1 2", "1")],
)
def test_names_stay_with_their_columns(header, target):
    rows = "".join(f"{at + 1} {value} {-value}\n" for at, value in enumerate(VALUES))
    assert read(f"{header}\n{rows}", target=target).targets[:, 0].tolist() == VALUES.tolist()


def test_a_leading_zero_among_counts_is_data():
    assert read("".join(f"{n % 7}\n" for n in range(60))).targets[0, 0] == 0


@pytest.mark.parametrize(
    ("settings", "horizon"), [({}, 1), ({"target": "a", "inputs": "b"}, 0), ({"horizon": 4}, 4)]
)
def test_the_methods_state_the_horizon(settings, horizon):
    task = TASKS.parse({"kind": "series", "path": "x.csv", "target": "a", **settings})
    content = "a,b\n" + "".join(f"{value},{value**2}\n" for value in VALUES)
    assert (
        f"horizon {horizon};" in task.settled({"x.csv": File("x.csv", content.encode())}).describe()
    )


@pytest.mark.parametrize("style", ["{:,.2f}", "{:.3e}", "{:_.2f}"])
def test_number_styles(style):
    def number(value):
        return style.format(value * -100).replace("_", "\u00a0").replace("-", "−")

    assert read(table("d;v", ";", number=number)).targets[:, 0] == pytest.approx(VALUES * -100)


def test_npy():
    np.save(content := io.BytesIO(), np.column_stack([VALUES * 2, VALUES]))
    columns = read(content.getvalue(), "x.npy", inputs=1, target=2)
    assert (columns.inputs == 2 * columns.targets).all()


REFUSED = {
    "line 10.*gap inside": replace_line(PLAIN, 10, [""]),
    "line 11.*gap inside": replace_line(table(), 11, ["2020-01-10,NA"]),
    "line 12.*text '2O.5'": replace_line(table(), 12, ["2020-01-11,2O.5"]),
    "line 2: .*text 'oops'": replace_line(table(), 2, ["2020-01-01,oops"]),
    "line 5.*repeats": replace_line(table(), 5, ["2020-01-03,1"]),
    "line 6.*runs backwards": replace_line(table(), 6, ["2019-01-03,1"]),
    "line 7.*3 cells": replace_line(table(), 7, ["2020-01-06,1,5"]),
    "line 8.*quote": replace_line(table(), 8, ['"2020-01-07,1']),
    "line 9.*huge": replace_line(PLAIN, 9, ["1e999"]),
    "line 1.*decimal comma": comma(PLAIN),
    "line 2.*decimal mark or group": table(
        "d\tv", "\t", number=lambda value: f"{value * 100:,.0f}"
    ),
    "line 2.*point could be": table(
        "d;v", ";", number=lambda v: f"{v * 50:_.0f}".replace("_", ".")
    ),
    "'year' runs backwards": "year,v\n"
    + "".join(f"{2020 - n},{v}\n" for n, v in enumerate(VALUES)),
    "constant": "5\n" * 60,
    "Too few rows": "1\n2\n3\n4\n",
    "has no rows": "",
    "No column of numbers": "a\nb\n",
    "line 62.*summary": "step,v\n"
    + "".join(f"{n},{v}\n" for n, v in enumerate(VALUES))
    + "Total,9",
    "2 columns to choose from": "a,b\n" + "".join(f"{v},{v}\n" for v in VALUES),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_line_and_the_cause(message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])


def test_a_wrong_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'temp'"):
        read(table(), target="tmp")


def test_skipped_dates_and_trimmed_gaps_are_reported():
    text = replace_line(replace_line(table(), 30, []), 2, ["2020-01-01,"])
    remarks = " ".join(read(text).remarks)
    assert "skip ahead at 1 place(s), first before 2020-01-30 on line 30" in remarks
    assert "1 row(s) at the start" in remarks


def test_dates_in_parts_are_checked():
    rows = "".join(f"2020.0,1.0,{1 + at % 20},{value}\n" for at, value in enumerate(VALUES))
    with pytest.raises(InputError, match=r"line 22.*backwards"):
        read("year,month,day,v\n" + rows)


def test_filling_looks_only_backwards():
    columns = read(replace_line(PLAIN, 10, ["-1.0"]), missing=-1, fill="previous")
    assert columns.inputs[9, 0] == VALUES[8]
    assert np.flatnonzero(~columns.known).tolist() == [9]


def forecast(project, values, **task):
    np.savetxt(project.folder / "x.txt", values)
    campaign = {
        "task": {"kind": "series", "path": "x.txt", **task},
        "seeds": [1],
        "readout": "ridge",
    }
    return esn_campaign.run(
        campaign | {"reservoir": {"kind": "delay_line", "units": 4}}
    ).cells.iloc[0]


def test_persistence_and_units_are_scored_on_known_test_rows(project):
    values = 500 + 40 * np.sin(np.arange(603) * 0.3)
    values[560] = np.nan
    cell = forecast(project, values, horizon=3, fill="previous")
    rows = np.setdiff1d(np.arange(100 + 400 + 3, 600), [557])
    values[560] = values[559]
    assert cell.persistence_rmse == pytest.approx(
        np.sqrt(np.mean((values[rows + 3] - values[rows]) ** 2))
    )
    assert cell.rmse == pytest.approx(cell.nrmse * values[rows + 3].std())
    assert cell.nrmse < cell.persistence_nrmse


def test_white_noise_cannot_be_forecast(project):
    assert forecast(project, np.random.default_rng(0).normal(size=3000)).nrmse > 0.98


def test_mapping_inputs_to_two_targets(project):
    u = np.random.default_rng(0).normal(size=(500, 2))
    cell = forecast(
        project,
        np.column_stack([u, u.sum(axis=1), 1e3 * np.roll(u[:, 0], 1)]),
        inputs=[1, 2],
        target=[3, 4],
    )
    assert cell.nrmse < 1e-5
    assert cell.rmse_2 > 10 * cell.rmse_1
    assert "persistence_nrmse" not in cell


def test_classifying_by_a_label_column(project):
    u = np.random.default_rng(0).choice([-1, 1], 400) + np.linspace(0, 0.1, 400)
    project.write("u,side\n" + "".join(f"{v},{'Up' if v > 0 else 'down'}\n" for v in u), "x.csv")
    project.write("{task: {kind: series, path: x.csv, label: side}, reservoir: cycle, seeds: [1]}")
    assert "true class" in project.cli("run", "c").stdout
    assert project.rows()[0]["accuracy"] == "1"
