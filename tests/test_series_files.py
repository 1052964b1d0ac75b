"""Files that are easy to misread, other formats, and the rows that arms share."""

import gzip
import io
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from test_series import DAYS, PLAIN, VALUES, comma, read, replace_line, table

from esn_campaign.errors import InputError
from esn_campaign.files import File
from esn_campaign.reading import formats
from esn_campaign.reading.table import Table
from esn_campaign.tasks import TASKS
from esn_campaign.tasks.series.columns import Request, take_columns

HOURS = pd.date_range("2021-10-30", periods=60, freq="h")
MONTHS = pd.date_range("2001-01-01", periods=60, freq="MS")
RESTART = "`sequence`.*`check_dates: false`"
FRAME = pd.DataFrame({"date": pd.to_datetime(DAYS), "temp": VALUES})


def timed(times, header="when,y", separator=","):
    return "\n".join([header, *(f"{t}{separator}{v}" for t, v in zip(times, VALUES, strict=True))])


TIMES = {
    "ctime": timed(HOURS.strftime("%a %b %d %H:%M:%S %Y")),
    "am and pm": timed(HOURS.strftime("%m/%d/%Y %I:%M:%S %p"), separator=", "),
    "short years first": timed(pd.date_range("2021-10-20", periods=60).strftime("%y-%m-%d")),
    "hours to 24": timed([f"{h:%Y-%m-%d} {h.hour + 1:02}:00" for h in HOURS]),
    "hours to 24, apart": timed([f"{h:%d.%m.%Y},{h.hour + 1}:00" for h in HOURS], "date,time,y"),
    "hours to 24, in parts": timed(
        [f"{h:%Y,%m,%d},{h.hour + 1}" for h in HOURS], "year,month,day,hour,y"
    ),
    "a column of hours": timed([f"{h:%Y-%m-%d},{h.hour + 1}" for h in HOURS], "date,hour,y"),
    "fractions of seconds": timed(
        [f"2020,1,1,0,0,{n / 4}" for n in range(60)], "year,month,day,hour,minute,second,y"
    ),
    "100 ns apart": timed([f"2020-01-01 00:00:00.{n:07}" for n in range(60)]),
    "before 1677": timed([f"{1500 + n}-01-01" for n in range(60)]),
    "past midnight": timed(HOURS.strftime("%H:%M")),
    "weeks": timed(pd.date_range("2020-06-01", periods=60, freq="7D").strftime("%G-W%V")),
    "quarters": timed([f"Q{n % 4 + 1} {2000 + n // 4}" for n in range(60)]),
    "compact months": timed(MONTHS.strftime("%Y%m"), "month,y"),
    "month names": timed(MONTHS.strftime("%B %Y")),
    "unix": timed(range(1600000000, 1600003600, 60), "unix_time,y"),
    "seconds": timed(np.arange(60) / 8, "t (s),y"),
    "counter": timed(range(60), "k,y"),
    "zones": timed(HOURS.tz_localize("UTC").tz_convert("Europe/Berlin")),
}


@pytest.mark.parametrize("form", TIMES)
def test_times_are_read_in_order_only(form):
    assert read(TIMES[form]).targets[:, 0].tolist() == VALUES.tolist()
    header, *rows = TIMES[form].split("\n")
    for disordered in rows[::-1], np.random.default_rng(0).permutation(rows):
        with pytest.raises(InputError, match=r"line \d+: .*(backwards|repeats)"):
            read("\n".join([header, *disordered]), target="y")


@pytest.mark.parametrize("form", TIMES)
@pytest.mark.parametrize("name", ["Total", "", "All"])
def test_a_total_is_refused_with_its_line(form, name):
    commas = "," * TIMES[form].split("\n")[0].count(",")
    with pytest.raises(InputError, match=r"line 62: .*summary"):
        read(f"{TIMES[form]}\n{name}{commas}{VALUES.sum():.2f}")


@pytest.mark.parametrize(("zone", "step"), [("Europe/Berlin", "h"), ("Europe/London", "10min")])
def test_the_hour_that_repeats_in_autumn_is_kept(zone, step):
    times = pd.date_range("2021-10-30 20:00", periods=60, freq=step, tz=zone).tz_localize(None)
    columns = read(timed(times))
    assert len(columns.targets) == 60
    assert "clocks change" in " ".join(columns.remarks)
    with pytest.raises(InputError, match=r"repeats|backwards"):
        read(timed(times - pd.Timedelta(days=100)))


@pytest.mark.parametrize(
    "text",
    [
        timed(range(60), "time,450"),
        timed(range(60), "t,y\ns,1"),
        timed(np.arange(60) * 1e-6, "Record Length,60\nSample Interval,1e-06\nTIME,CH1"),
        table("date,450"),
        table("date,T"),
        timed(np.arange(60) / 2, "t y", " ").replace(".", ","),
        table("date y", " ", number=comma),
        table("date,note,y", number="a;b|c,{}".format),
        table("name,450"),
        timed(range(60), "t y", " ").replace("0 20", "0\u00a020", 1),
        timed([f"{2000 + n // 10},{n % 10}" for n in range(60)], "year,doy,y"),
        table('date,"air\ntemperature"'),
        table("Year,rate", number="{}%".format),
        table("date,price", number="${}".format),
        table("date;mass", ";", number=lambda value: f"{value} kg".replace(".", ",")),
        table("date,note,y", number='"a, b\n\n# c",{}'.format),
        replace_line(table(), 20, ["# checked, twice", table().split("\n")[19]]),
    ],
)
def test_headers_units_and_notes_are_not_data(text):
    assert read(text).targets[:, 0].tolist() == VALUES.tolist()


def two_sensors(times, interleaved):
    rows = [[f"{t},{s},{v}" for t, v in zip(times, VALUES, strict=True)] for s in "ab"]
    return "\n".join(["time,sensor,y", *np.ravel(rows, "F" if interleaved else "C")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (replace_line(PLAIN, 9, ["#DIV/0!"]), "line 9: .*gap inside"),
        ("y,t\n1,s\n" + "".join(f"{v},{n}\n" for n, v in enumerate(VALUES)), "line 2: .*units"),
        (table("date,NO,NO2", number="{0},{0}".format), "2 columns to choose from"),
        (table("date,a,b", number="({0}),{0}".format), "2 columns to choose from"),
        (timed(range(60), "year,note").replace(".", "x"), "no column of numbers but"),
        (replace_line(table(number="{}%".format), 9, ["2020-01-08,0.2"]), "line 9: .*unit"),
        ("450,550\n" + "".join(f"{v + 0.001},0.5\n" for v in VALUES), "line 1: .*skip_lines"),
        (table("date,y,note", number='{},"'.format), "line 2: A quote"),
        (table("date,y,note", number='{},"a\nb"'.format).replace("-01-05", "-01-04"), "line 10:"),
        *((two_sensors(t, i), RESTART) for t in (DAYS, range(60)) for i in (True, False)),
        (timed([*range(30)] * 2, "time,y"), f"line 32: .*{RESTART}"),
        (timed(["oops", *range(1, 60)], "time,y"), "line 2: .*like a row of data"),
        (replace_line(timed(range(60), "t y", " "), 2, ["20.0"]), "line 2: .*like a row"),
        (timed(["oops", *DAYS[1:]], "a,b"), "line 2: .*like a row of data"),
        (timed(["oops", *DAYS[1:]], "").strip(), "line 1: .*like a row of data"),
        ("t,y\noops,10\n" + "".join(f"{n},{n % 17}\n" for n in range(60)), "line 2: .*like a row"),
    ],
    ids=lambda value: value[:20],
)
def test_doubtful_files_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("labels", "settings", "classes"),
    [
        (["#1", "two", "#3"], {}, ["#1", "two", "#3"]),
        (["1", "1.0", "none"], {}, ["1", "none"]),
        (["a", "A", "b"], {"match_case": True}, ["a", "A", "b"]),
        (["a", "A", "b"], {"match_case": False}, ["a", "b"]),
    ],
)
def test_labels(labels, settings, classes):
    columns = read(timed(labels * 20, "c,x"), label="c", **settings)
    assert (columns.classes, len(columns.targets)) == (classes, 60)


def test_labels_that_differ_only_in_case_need_a_decision():
    with pytest.raises(InputError, match=r"line 3: .*match_case"):
        read(timed("aA" * 30, "c,x"), label="c")


def test_a_text_input_gives_a_channel_for_each_category():
    columns = read(timed(["NW", "SE", "calm"] * 20, "wind,y"), target="y", inputs=["y", "wind"])
    assert columns.channel_names == ["y", "wind = NW", "wind = SE", "wind = calm"]
    assert np.array_equal(columns.inputs, np.column_stack([VALUES, np.tile(np.eye(3), (20, 1))]))


def test_patterns_take_brackets_literally_and_are_summed_up():
    names = [f"{n}_{kind}" for n in range(30) for kind in ("V[V]", "I[A]")]
    frame = pd.DataFrame(VALUES[:, None] + np.arange(60), columns=names)
    columns = read(frame.to_csv(sep=" ", index=False), target="8_V[V]", inputs="*_V[V]")
    assert (columns.target_names, columns.input_names) == (["8_V[V]"], names[::2])
    assert len(columns.remarks) == 3


def written(write, *arguments, **options):
    write(content := io.BytesIO(), *arguments, **options)
    return content.getvalue()


def workbook(content):
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        pd.DataFrame(["Notes"]).to_excel(writer, sheet_name="about")
        FRAME.to_excel(writer, sheet_name="data", index=False, startrow=2, startcol=1)


def test_other_formats_give_the_same_columns():
    dated = [
        read(gzip.compress(table().encode()), "x.csv.gz"),
        read(written(FRAME.set_index("date").to_parquet), "x.parquet"),
        read(written(workbook), "x.xlsx", sheet="data"),
        take_columns(Table.of(FRAME, "data"), Request()),
    ]
    bare = [
        read(written(savemat, {"u": VALUES * 2, "y": VALUES}), "x.mat", key="y"),
        read(written(np.savez, y=VALUES), "x.npz"),
        take_columns(Table.of(VALUES, "data"), Request()),
    ]
    assert all(each.targets[:, 0].tolist() == VALUES.tolist() for each in dated + bare)
    assert all(np.array_equal(each.dates, FRAME.date) for each in dated)
    with pytest.raises(InputError, match=r"Set `sheet`.*about, data"):
        read(written(workbook), "x.xlsx")


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"pip install .*\[parquet\]"):
        read(b"PAR1", "x.parquet")


def series(**settings):
    return TASKS.parse({"kind": "series", "path": "x.csv", **settings})


@pytest.mark.parametrize(("rows", "warmup"), [(118, 23), (500, 100), (5000, 100)])
def test_the_default_warmup_suits_the_length(rows, warmup):
    files = {"x.csv": File("x.csv", written(np.savetxt, np.sin(np.arange(rows))))}
    assert sum(series().split(files)) == rows - warmup - 1


@pytest.mark.parametrize("fill", [None, "previous"])
def test_arms_are_kept_to_the_rows_that_all_have(monkeypatch, fill):
    frame = pd.DataFrame({"level": VALUES, "noise": VALUES[::-1]})
    frame.loc[:4, "noise"] = frame.loc[50:, "noise"] = np.nan
    files = {"x.csv": File("x.csv", frame.to_csv(index=False).encode())}
    parses, parse = [], formats.parse_delimited
    monkeypatch.setattr(formats, "parse_delimited", lambda *a: parses.append(a) or parse(*a))
    arms = [series(target="level", inputs=i, fill=fill) for i in ("level", ["level", "noise"])]
    assert arms[0].scored(files) != arms[1].scored(files)
    aligned = [arm.aligned_with([(each, files) for each in arms]) for arm in arms]
    assert aligned[0].scored(files) == aligned[1].scored(files)
    assert aligned[0].columns(files).targets[:, 0].tolist() == VALUES[5:50].tolist()
    assert arms[0].aligned_with([(arms[0], files)] * 2) == arms[0].settled(files)
    assert len(parses) == 1


def test_a_comma_between_a_date_and_a_count_is_no_decimal_mark():
    text = table(None, date="%d %b %Y", number=int)
    assert read(text).targets[:, 0].tolist() == np.floor(VALUES).tolist()


def test_a_time_that_starts_again_is_read_on_request():
    columns = read(timed([*range(30)] * 2, "time,y"), check_dates=False)
    assert columns.targets[:, 0].tolist() == VALUES.tolist()


def test_a_long_file_keeps_its_line_numbers():
    rows = [f"{n},{n % 7}.5,ok" for n in range(5000)]
    rows[10], rows[2000], rows[4000] = '10,0.5,"a\nb"', "# checked", "4000,oops,ok"
    with pytest.raises(InputError, match=r"line 4003: .*'oops'"):
        read("\n".join(["step,y,note", *rows]), target="y")


def test_an_accent_late_in_a_long_file_is_read():
    rows = [f"{n % 7}.5,calm" for n in range(30_000)] + ["1.5,légère"]
    columns = read("\n".join(["y,wind", *rows]).encode("cp1252"), target="y", inputs="wind")
    assert columns.categories == [["calm", "légère"]]
