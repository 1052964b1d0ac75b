"""The example notebook runs in a real Jupyter kernel."""

import nbformat
from conftest import ROOT
from nbclient import NotebookClient


def read():
    return nbformat.read(ROOT / "examples/first_comparison.ipynb", as_version=4)


def test_it_is_stored_without_outputs():
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in read().cells)


def test_it_shows_tables_and_figures_and_leaves_no_files(project, tmp_path_factory, monkeypatch):
    # Without the user's own Jupyter settings, the kernel is the Python that runs this test.
    for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("jupyter")))
    notebook = NotebookClient(read()).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    assert sum("image/png" in output.data for output in outputs) == 2
    pages = [output.data["text/html"] for output in outputs if "text/html" in output.data]
    assert sum("<th>verdict</th>" in page for page in pages) == 2
    assert not any("Failed cells" in page for page in pages)
    assert "predicted_level" in pages[-1]
    assert list(project.folder.iterdir()) == []
