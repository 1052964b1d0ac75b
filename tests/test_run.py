import errno
import fcntl
import os
import signal
import subprocess
import time
from concurrent.futures import Future

import pytest
from conftest import TINY

from esn_campaign.campaign.load import load_campaign
from esn_campaign.numerics import twister
from esn_campaign.runner import resources, store
from esn_campaign.runner.result import Result
from esn_campaign.runner.runner import Runner

SLOW = TINY.replace("epochs: 2", "epochs: 1500")


def change_the_weight_draw(monkeypatch):
    draw = twister.uniform64
    monkeypatch.setattr(twister, "uniform64", lambda seed, count: draw(seed, count) * 0.999)


def test_tables_fit_and_a_rerun_changes_nothing(recorded):
    times = {path: path.stat().st_mtime_ns for path in recorded.results.glob("[!.]*")}
    result = recorded.cli("run", "c")
    assert "0 cells computed, 12 reused; files unchanged" in result.stderr
    assert "files unchanged" in recorded.cli("run", "c", "--fresh", "--jobs", 1).stderr
    assert times == {path: path.stat().st_mtime_ns for path in times}
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert list(recorded.rows()[0])[:5] == [
        "arm",
        "seed",
        "reservoir.input_scaling",
        "status",
        "nrmse",
    ]


def test_one_seed_has_a_blank_std(project):
    project.write(TINY.replace("[1, 2, 3]", "[1]"))
    assert "0.0000" not in project.cli("run", "c").stdout
    assert {(row["std"], row["verdict"]) for row in project.rows("summary.csv")} == {("", "")}


@pytest.mark.parametrize(
    ("old", "new", "computed"),
    [
        ("[1, 2, 3]", "[3, 1, 2, 4]", 4),
        ("n: lorentz", "n: relu", 6),
        ("  A:", "  B:", 0),
        ("0.1, 0.3", "0.3, 0.1", 0),
    ],
)
def test_only_new_cells_are_computed(recorded, old, new, computed):
    recorded.edit("c.yaml", old, new)
    assert f"\n{computed} cells computed" in recorded.cli("run", "c").stderr


def test_changed_model_code_is_not_served_from_the_store(recorded, monkeypatch):
    monkeypatch.setattr("esn_campaign.campaign.plan.model_digest", lambda: "other")
    assert "12 cells computed" in recorded.cli("run", "c").stderr


def test_damaged_cells_are_recomputed(recorded):
    before, (cut, edited, *_) = recorded.files(), recorded.stored()
    cut.write_bytes(cut.read_bytes()[:90])
    edited.write_bytes(edited.read_bytes().replace(b'"nrmse": ', b'"nrmse": 1'))
    assert "\n2 cells computed" in recorded.cli("run", "c").stderr
    assert recorded.files() == before


def test_a_regression_keeps_the_record_until_accepted(recorded, monkeypatch):
    before = recorded.files()
    change_the_weight_draw(monkeypatch)
    recorded.edit("c.yaml", "  A:", "  renamed:")
    assert (
        "arm=renamed, input_scaling=0.1, seed=1: nrmse recorded"
        in recorded.cli("run", "c", "--fresh", status=1).stderr
    )
    assert recorded.files() == before
    recorded.cli("run", "c", "--accept")
    recorded.cli("check", "c")


def test_differences_within_the_tolerance_leave_the_files(recorded, monkeypatch):
    before = recorded.files()
    change_the_weight_draw(monkeypatch)
    recorded.write(TINY + "record_tolerance: {nrmse: 1, r2: 1, lyapunov: 1, realized_radius: 1}")
    recorded.cli("run", "c", "--fresh")
    assert recorded.files() == before


def test_a_damaged_record_is_not_replaced_silently(recorded):
    before = recorded.files()
    recorded.edit("results/c/record.json", '"title"', "<<<<<<<")
    assert "damaged" in recorded.cli("run", "c", status=2).stderr
    recorded.cli("run", "c", "--accept")
    assert recorded.files() == before


def test_overrides_and_the_store_stay_out_of_git(recorded):
    before = recorded.files()
    recorded.cli("run", "c", "--set", "readout.epochs=3")
    subprocess.run(["git", "init", "-q"], check=True)
    untracked = subprocess.check_output(
        ["git", "ls-files", "--others", "--exclude-standard"], text=True
    )
    assert recorded.files() == before
    assert set(untracked.split()) == {"c.yaml", *(f"results/c/{name}" for name in before)}


def test_folders_of_others_are_refused(recorded):
    recorded.write(name="other/c.yaml")
    assert "--out" in recorded.cli("run", "other/c.yaml", status=2).stderr
    mine = recorded.write("mine", "notes/report.md")
    recorded.cli("run", "c", "--out", "notes", status=2)
    assert mine.read_text() == "mine"


def test_only_its_own_obsolete_files_are_deleted(recorded):
    mine = recorded.write("mine", "results/c/sketch.svg")
    recorded.edit("c.yaml", "{kind: hcnn, channels: 4, epochs: 2}", "ridge")
    recorded.cli("run", "c")
    assert mine.exists()
    assert not (recorded.results / "loss.svg").exists()


def test_a_failed_cell_is_named_and_leaves_no_mean(project):
    project.write(TINY.replace("n: lorentz", "n: linear, spectral_radius: 3"))
    result = project.cli("run", "c", status=1)
    assert "failed: arm=A, input_scaling=0.3, seed=2: the states are not finite" in result.stderr
    assert {(row["arm"], bool(row["mean"])) for row in project.rows("summary.csv")} == {
        ("A", False),
        ("tanh", True),
    }
    project.cli("check", "c", status=1)


def wait_for_a_cell(project, process):
    while not project.stored():
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_resumes_to_the_same_files(project, stop, status):
    project.write(SLOW)
    process = project.start(
        "run", "c", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for_a_cell(project, process)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert (done := len(project.stored())) < 12
    assert f"{12 - done} cells computed" in project.cli("run", "c").stderr
    project.cli("run", "c", "--out", "results/unbroken")
    assert project.files() == project.files(project.folder / "results/unbroken")


def test_two_runs_at_once(project):
    project.write()
    for process in [project.start("run", "c") for _ in range(2)]:
        assert process.communicate() and process.returncode == 0
    project.cli("check", "c")


@pytest.mark.parametrize("room", [2, 8])
def test_a_full_disk_loses_nothing(recorded, monkeypatch, room):
    before, stage, writes = recorded.files(), store.stage, iter(range(room))

    def stage_while_there_is_room(*arguments):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return stage(*arguments)

    recorded.edit("c.yaml", "[1, 2, 3]", "[1, 2, 3, 4]")
    with monkeypatch.context() as patch:
        patch.setattr(store, "stage", stage_while_there_is_room)
        patch.setattr("esn_campaign.results_folder.stage", stage_while_there_is_room)
        assert "No space left" in recorded.cli("run", "c", status=1).stderr
    assert recorded.files() == before
    assert f"\n{max(0, 4 - room)} cells computed" in recorded.cli("run", "c").stderr


def test_a_cell_that_cannot_fit_is_refused_up_front(project):
    project.write(TINY.replace("dim: 5", "dim: 16").replace("200", "1e8"))
    for command in ("plan", "run"):
        assert "GB of memory" in project.cli(command, "c", status=2).stderr


def test_fewer_cells_run_at_once_when_memory_is_short(project):
    cells = list(load_campaign(project.write()).cells())

    class Workers:
        memory, most = 2.5 * cells[0].experiment.memory_bytes(), 0

        def slots(self):
            return 8

        def expect(self, cells):
            pass

        def submit(self, cells, progress, finished):
            progress(0)
            self.most = max(self.most, len(runner.tally.running))
            future = Future()
            future.set_result([Result("ok", {}, {})])
            return future

    runner = Runner(Workers())
    assert len(runner.results(cells)) == 12
    assert runner.workers.most == 2


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step",
            {
                "job/cpu.max": "50000 100000",
                "job/step/cpu.max": "max 100000",
                "job/memory.max": str(2**30),
            },
        ),
        (
            "2:cpu,cpuacct:/\n1:memory:/",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "90000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": str(2**30),
            },
        ),
    ],
)
def test_container_limits(project, monkeypatch, membership, files):
    for name, text in files.items():
        project.write(text, f"cgroup/{name}")
    monkeypatch.setattr(resources, "_CGROUPS", project.folder / "cgroup")
    monkeypatch.setattr(resources, "_MEMBERSHIP", project.write(membership, "membership"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert resources.usable_cores() == 1
    assert 0 < resources.usable_memory() < 2**30


def test_plan_counts_finished_cells(recorded):
    recorded.edit("c.yaml", "[1, 2, 3]", "[1, 2, 3, 4]")
    assert "16 cells: 12 done, 4 to compute" in recorded.cli("plan", "c").stdout


def test_a_renamed_campaign_takes_its_folder_with_consent(recorded):
    (recorded.folder / "c.yaml").rename("d.yaml")
    recorded.results.rename("results/d")
    assert "pass --accept" in recorded.cli("run", "d", status=2).stderr
    assert "0 cells computed" in recorded.cli("run", "d", "--accept").stderr
    recorded.cli("run", "d")


def test_a_second_process_compiles_nothing(project):
    project.write()
    environment = os.environ | {"NUMBA_CACHE_DIR": "kernels", "NUMBA_DEBUG_CACHE": "1"}
    first, second = (
        project.start("run", "c", "--fresh", env=environment).communicate()[0] for _ in range(2)
    )
    assert "data saved" in first
    assert "data loaded" in second
    assert "data saved" not in second


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 2, 3]", "[1]", "would be dropped: arm=A, input_scaling=0.1, seeds 2 and 3"),
        ("0.1, 0.3", "0.1", "would be dropped: arm=tanh, input_scaling=0.3"),
        ("  A: {reservoir: {activation: lorentz}}\n", "", "would be dropped: arm=A"),
        ("n: lorentz", "n: linear, spectral_radius: 9", "failures would replace"),
    ],
)
def test_losing_recorded_cells_needs_consent(recorded, old, new, message):
    before = recorded.files()
    recorded.edit("c.yaml", old, new)
    assert message in recorded.cli("run", "c", status=1).stderr
    assert recorded.files() == before
    recorded.cli("run", "c", "--accept", status=int("failures" in message))
    assert recorded.files() != before


def test_links_to_one_campaign_with_their_own_data_do_not_share_results(project):
    shared = project.write("{task: {kind: series, path: x.txt}, reservoir: cycle, seeds: [1]}")
    for name, period in (("a", 7), ("b", 5)):
        project.write("".join(f"{n % period}\n" for n in range(200)), f"{name}/x.txt")
        (project.folder / name / "c.yaml").symlink_to(shared)
    project.cli("run", "a/c.yaml")
    before = project.files()
    assert "holds the results of" in project.cli("run", "b/c.yaml", status=2).stderr
    project.cli("run", "b/c.yaml", "--accept", status=2)
    assert project.files() == before
    project.edit("a/x.txt", "3", "4")
    project.cli("run", "a/c.yaml")


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_results_are_written_where_files_cannot_be_locked(project, monkeypatch, code):
    def unsupported(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", unsupported)
    monkeypatch.setattr("esn_campaign.results_folder._LOCK_SECONDS", 0.1)
    project.write()
    project.cli("run", "c")
    assert len(project.rows()) == 12
