"""The manual's code and the examples, run as a reader would run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from helpers import DATA, ROOT
from nbclient import NotebookClient

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES += sorted(DATA.glob("manual-*/*.md"))  # the code of released manuals, which is never edited


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    firsts = {}  # Code that a release shares with today's manual runs once.
    for page in PAGES:
        firsts.setdefault(tuple(blocks(page, language)), page)
    pages = [page for code, page in firsts.items() if code]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def run(tmp_path):
    for folder in ("algorithms", "problems"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def call(*command):
        env = {**os.environ, "PATH": path, "MPLBACKEND": "Agg"}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return call


@pages_with("python")
def test_python_blocks(page, run, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    run(sys.executable, "page.py")


@pages_with("bash")
def test_commands(page, run):
    """Blocks marked `bash` run here. Those marked `sh` install things, or run for long."""
    run("bash", "-ec", "\n".join(blocks(page, "bash")))


@pages_with("toml")
def test_toml_blocks(page, run, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / "algorithms" / "block.toml").write_text(block)
        reader = "load_lineup" if "[algorithms" in block else "run_recipe"
        run(
            sys.executable, "-c", f"import icop_pymoo; icop_pymoo.{reader}('algorithms/block.toml')"
        )


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.name)
def test_examples(example, run, tmp_path):
    run(sys.executable, example, "--quick")
    assert list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("page", "file"), [("own.md", "algorithms/hill_climber.py"), ("paper.md", "examples/paper.py")]
)
def test_a_page_shows_the_file_that_it_names(page, file):
    assert (ROOT / file).read_text("utf-8") in blocks(ROOT / "docs" / page, "py")


def test_the_tutorial_in_a_notebook(tmp_path, monkeypatch):
    """Its optimiser is defined in a cell, and runs in workers. A second pass resumes the study."""
    monkeypatch.delenv("MPLBACKEND", raising=False)
    cells = blocks(ROOT / "docs" / "index.md", "python")
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells * 2)))
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)

    def printed(stream, cells):
        return "".join(o.text for cell in cells for o in cell.outputs if o.get("name") == stream)

    first, second = notebook.cells[: len(cells)], notebook.cells[len(cells) :]
    assert "mine" in printed("stdout", first)
    assert printed("stdout", first) == printed("stdout", second)
    assert "Warning" not in printed("stderr", notebook.cells)
    assert any("image/png" in o.get("data", {}) for cell in first for o in cell.outputs)
