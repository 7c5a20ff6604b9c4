"""The manual's examples run, its links lead somewhere, and it lists everything there is."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import sfa_tk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(sfa_tk.__path__, "sfa_tk.")]


def text(page):
    return Path(ROOT, page).read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_in_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for number, example in enumerate(examples(page), 1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), namespace)


def test_examples_in_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 50


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_function_is_listed():
    page = "docs/from-matlab.md"
    assert [name for name in sfa_tk.__all__ if not re.search(rf"\b{name}\b", text(page))] == []


def test_every_setting_is_listed():
    opts = sfa_tk.optsDefault()
    keys = [*opts.keys() - {"CL"}, *(f"CL.{key}" for key in opts.CL), *sfa_tk.parsDefault()]
    manual = text("docs/reference.md") + text("docs/space-folding.md")
    assert [key for key in keys if not re.search(rf"`(opts\.)?{key}`", manual)] == []
