"""The manual's commands run, its links lead somewhere, and it names every function."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from curvesieve.core.cli.main import main
from curvesieve.core.examples import EXAMPLES
from curvesieve.core.formulas.functions import NAMED
from curvesieve.core.rules.reading import read_rule
from curvesieve.gui.manual import PAGES

ROOT = Path(__file__).parents[1]
DOCUMENTS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(name), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", ["docs/command-line.md", "docs/tutorial.md", "docs/fitting.md"])
def test_commands_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))
    commands = [shlex.split(line) for block in blocks(name, "sh") for line in block.splitlines()]
    assert commands
    for program, *words in commands:
        assert (program, main(words)) == ("curvesieve-cli", 0), capsys.readouterr().err


def test_the_python_example_runs(capsys):
    (example,) = blocks("docs/python.md", "python")
    exec(example, {})  # noqa: S102
    assert "Unbounded at t = 950" in capsys.readouterr().out


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: path.name)
def test_links_lead_somewhere(document):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)[^)]*\)", document.read_text(encoding="utf-8"))
    assert [target for target in targets if not (document.parent / target).exists()] == []


def test_every_page_is_listed_and_the_programs_pages_exist():
    assert [page.name for page in DOCUMENTS[1:] if f"docs/{page.name}" not in text_of("README.md")] == []
    assert set(PAGES) <= {page.stem for page in DOCUMENTS}


def test_the_language_page_names_every_function_and_its_rules_read():
    page = text_of("docs/language.md")
    assert [name for name in NAMED if not re.search(rf"`{name}[`(]", page)] == []
    cells = [
        line.split("|")[1]
        for line in page.split("## Rules")[1].split("## Limits")[0].splitlines()
        if line.startswith("| `")
    ]
    assert all(
        read_rule(rule, ["t"], ["H2"]).clauses for cell in cells for rule in re.findall("`(.*?)`", cell)
    )
