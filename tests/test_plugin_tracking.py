"""A plug-in behaves as under plain Python, and nothing that it used can change unnoticed."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from esn_campaign.campaign.source import FolderReader
from esn_campaign.errors import InputError
from esn_campaign.plugins import libraries
from esn_campaign.plugins.base import PluginSettings
from esn_campaign.plugins.dependencies import edited, for_record, outdated, remember_paths
from esn_campaign.plugins.objects import capture
from esn_campaign.plugins.tracking import collecting

CAMPAIGN = """\
task: {kind: narma, samples: 400, warmup: 50}
reservoir: {kind: random, units: 20, activation: {kind: python, file: home.py}}
seeds: [1]
"""
HOME = """\
import math, os
import numpy as np
G = float(np.loadtxt(os.path.expanduser("~/gain.txt")))
def f(s):
    return math.tanh(G * s)
"""


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    import platformdirs

    monkeypatch.setenv("XDG_CACHE_HOME", platformdirs.user_cache_dir())  # keep the kernels
    monkeypatch.setenv("HOME", str(folder := tmp_path_factory.mktemp("home")))
    return folder


def call(project, file="lab/f.py", **parameters):
    """What the function returns, what it depended on, and the files of its cell."""
    plugin = PluginSettings.parse({"file": file, **parameters})
    files = {each.name: each for each in plugin.sources(FolderReader(project.folder))}
    with collecting() as dependencies:
        value = plugin.load(files)()
    return value, dependencies, files


@pytest.mark.parametrize(
    ("expression", "changed"),
    [
        ("open('a' + '.txt').read()", "lab/a.txt"),
        ("Path('..', 'up').read_text()", "up"),
        ("(Path(__file__).parent / 'curves' / 'new').exists()", "lab/curves/new"),
        ("os.path.isfile('curves/new')", "lab/curves/new"),
        ("sorted(glob.glob('curves/*'))", "lab/curves/new"),
        ("sum(1 for _ in Path('curves').iterdir())", "lab/curves/new"),
        ("importlib.import_module('gain').G", "lab/gain.py"),
        ("sys.path.append('../far') or __import__('distant').G", "far/distant.py"),
        ("ThreadPoolExecutor().submit(Path('../up').read_text).result()", "up"),
    ],
)
def test_it_gives_what_python_gives_and_every_change_is_seen(project, expression, changed):
    imports = "import glob, importlib, os, sys\nfrom pathlib import Path\n"
    imports += "from concurrent.futures import ThreadPoolExecutor\n"
    ending = "if __name__ == '__main__':\n    print(f())\n"
    project.write(f"{imports}def f():\n    return {expression}\n{ending}", "lab/f.py")
    for name in ("lab/a.txt", "up", "lab/curves/old", "lab/gain.py", "far/distant.py"):
        project.write("G = 1", name)
    before, dependencies, _ = call(project)
    assert outdated(dependencies) == []
    project.write("G = 2", changed)
    assert outdated(dependencies) != []
    plain = subprocess.check_output([sys.executable, "-B", "f.py"], cwd="lab", text=True)
    assert str(call(project)[0]) == plain.strip() != str(before)


def test_what_it_writes_is_no_dependency(project):
    body = "    with open('log', 'a') as log:\n        log.write('.')\n"
    project.write(f"def f():\n{body}    return open('log').read()\n", "lab/f.py")
    _, dependencies, _ = call(project)
    assert call(project)[0] == ".."
    assert outdated(dependencies) == []


def test_an_installed_package_is_a_dependency(project, monkeypatch):
    folder = project.write("G = 1", "site-packages/labkit/__init__.py").parent.parent
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(libraries, "_package_folders", lambda: (folder,))
    monkeypatch.setattr(libraries, "_library_prefixes", libraries._library_prefixes.__wrapped__)
    monkeypatch.setattr("esn_campaign.plugins.tracking._packages", set())
    project.write("import labkit\ndef f():\n    return labkit.G\n", "lab/f.py")
    _, dependencies, files = call(project)
    del sys.modules["labkit"]
    project.write("G = 2", "site-packages/labkit/__init__.py")
    libraries.package_digest.cache_clear()
    assert outdated(dependencies) == ["package:labkit"]
    assert for_record(dependencies, files) == {}


def test_two_plugins_keep_their_own_helpers_and_leave_nothing_behind(project):
    for name in "ab":
        project.write("import helper\ndef f():\n    return helper.NAME\n", f"{name}/f.py")
        project.write(f"NAME = {name!r}", f"{name}/helper.py")
    path = list(sys.path)
    assert [call(project, f"{name}/f.py")[0] for name in "aba"] == ["a", "b", "a"]
    assert "helper" not in sys.modules
    assert sys.path == path


def test_parameters_have_the_types_that_python_would_give_them(project):
    project.write("def f(n, x, on, name, taps):\n    return n, x, on, name, taps\n", "lab/f.py")
    value = call(project, n="3", x="1e-2", on="false", name="rbf", taps=["1", "2.5", "a"])[0]
    assert repr(value) == "(3, 0.01, False, 'rbf', [1, 2.5, 'a'])"


def test_a_file_outside_the_folder_has_no_path_in_the_record(project, home):
    (home / "gain").write_text("1")
    project.write("from pathlib import Path\nf = (Path.home() / 'gain').read_text\n", "lab/f.py")
    _, dependencies, files = call(project, function="f")
    opened = for_record(dependencies, files)
    assert list(opened) == ["…/gain"]
    remember_paths(dependencies, project.folder)
    assert edited(opened, files, project.folder) == []
    (home / "gain").write_text("2")
    assert edited(opened, files, project.folder) == ["…/gain"]


def test_run_takes_an_edit_outside_the_folder_for_a_changed_plugin(project, home):
    project.write(CAMPAIGN)
    project.write(HOME, "home.py")
    (home / "gain.txt").write_text("1")
    project.cli("run", "c")
    before = project.rows()[0]["nrmse"]
    assert "\n0 cells computed" in project.cli("run", "c").stderr
    (home / "gain.txt").write_text("3")
    project.cli("run", "c")
    assert project.rows()[0]["nrmse"] != before
    record = (project.results / "record.json").read_text()
    assert str(home) not in record
    assert list(json.loads(record)["variants"][0]["cells"][0]["opened"]) == ["…/gain.txt"]


def test_a_copy_of_the_project_does_not_trust_the_originals_files(project):
    from esn_campaign.runner.result import Result
    from esn_campaign.runner.store import Store, ignored_folder

    project.write("def f():\n    return open('gain').read()\n", "lab/f.py")
    project.write("1", "lab/gain")
    store = Store(ignored_folder(project.folder / "store"))
    store.put("key", Result("ok", {}, {}, dependencies=call(project)[1]))
    assert store.get("key")
    assert Store(shutil.copytree(store.folder, project.folder / "copy")).get("key") is None


NOTEBOOK = """\
import functools
import numpy as np
GAIN, TABLE, NAMES = 2.0, np.arange(5000.0), {"a", "b", "c"}
@functools.cache
def helper(x, power=2):
    return x**power + TABLE[2500]
class Base:
    offset = 1
    @property
    def shift(self):
        return 7
def make(scale):
    class Mine(Base):
        def __call__(self):
            return [helper(GAIN) * scale + self.offset + self.shift for _ in NAMES][0]
    return Mine
target = make(3)
"""


def notebook(text):
    cell = {"__name__": "__main__"}
    exec(text, cell)
    return cell["target"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2.0", "2.5"),
        ("@functools", "TABLE[2500] = 0\n@functools"),
        ("power=2", "power=3"),
        ("x**", "x/"),
        ("offset = 1", "offset = 2"),
        ("return 7", "return 8"),
        ("make(3)", "make(4)"),
    ],
)
def test_any_edit_of_an_object_changes_its_digest(old, new):
    before, after = (capture(notebook(text)) for text in (NOTEBOOK, NOTEBOOK.replace(old, new)))
    assert before.digest != after.digest
    loaded = [
        PluginSettings(file=each.name).load({each.name: each})()() for each in (before, after)
    ]
    assert loaded[0] == 7520 != loaded[1]


def test_an_objects_digest_is_the_same_in_every_session(project):
    ending = "from esn_campaign.plugins.objects import capture\nprint(capture(target).digest)\n"
    project.write(NOTEBOOK + ending, "first.py")
    project.write(f"\n# a remark\nUNUSED = 1\n{NOTEBOOK}target()()\n{ending}", "second.py")
    digests = [
        subprocess.check_output([sys.executable, name]) for name in ("first.py", "second.py")
    ]
    assert digests[0] == digests[1]


def test_an_object_takes_along_the_modules_that_it_has_in_memory(project, monkeypatch):
    project.write("GAIN = 2\ndef gain():\n    return GAIN\n", "labkit/curves.py")
    monkeypatch.syspath_prepend(project.folder)
    target = notebook("import labkit.curves\ntarget = lambda: labkit.curves.gain()")
    before = capture(target)
    sys.modules["labkit.curves"].GAIN = 3
    after = capture(target)
    del sys.modules["labkit"], sys.modules["labkit.curves"]
    assert before.digest != after.digest
    assert PluginSettings(file=after.name).load({after.name: after})() == 3


def test_an_object_that_cannot_travel_is_refused():
    numbers = (number for number in np.arange(3))
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        capture(lambda: next(numbers))
