"""Edits to a copy of the package: the stored run is dropped, and `bench check` notices a worse method."""

import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from helpers import edit

SUITE = '[[run]]\ntasks = ["hashtag"]\ndatasets = ["demo"]\nmethods = ["popular", "user-popular"]\n'


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "site" / "socialbench"
    for part in ("", "tasks", "methods", "benchmarks", "reference"):
        source = import_module(f"socialbench.{part}".rstrip(".")).__path__[0]
        shutil.copytree(source, copy / part, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    return copy


def bench(package, *arguments):
    environment = os.environ | {"PYTHONPATH": str(package.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "socialbench", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


def test_a_run_starts_again_after_an_edit_to_any_code_that_it_uses_and_to_no_other(package):
    def is_reused():
        return json.loads(bench(package, "run", "hashtag", "user-popular", "--json").stdout)["cached"]

    def add_line(file):
        with (package / file).open("a") as source:
            source.write("\nEDITED = true\n" if file.endswith(".toml") else "\nEDITED = True\n")

    assert not is_reused()
    add_line("methods/hashtags/item_popular.py")
    add_line("cli/views.py")
    assert is_reused()
    for file in (
        "methods/hashtags/user_popular.py",
        "methods/parts/tag_counts.py",
        "tasks/splitting.py",
        "evaluation/ranking.py",
        "benchmarks/datasets/demo.toml",
    ):
        add_line(file)
        assert not is_reused(), file
    assert len(list(Path("results/local").iterdir())) == 2


def test_check_fails_when_a_method_is_made_worse(package):
    Path("suite.toml").write_text(SUITE)
    assert bench(package, "check", "suite.toml").returncode == 0
    edit(package / "methods/hashtags/user_popular.py", "[queries.user]", "[queries.user[::-1]]")
    failed = bench(package, "check", "suite.toml")
    assert failed.returncode == 1
    assert "f1@5 moved by -" in failed.stdout
    assert "1 of 2 runs agree" in failed.stdout


def test_check_fails_when_a_metric_other_than_the_main_one_moves(package):
    Path("suite.toml").write_text(
        '[[run]]\ntasks = ["topic-rec"]\ndatasets = ["demo"]\nmethods = ["popular"]'
    )
    edit(package / "evaluation/topics.py", "if best else 0.0", "* 4")
    failed = bench(package, "check", "suite.toml")
    assert failed.returncode == 1
    assert "accuracy moved" in failed.stdout


def test_a_run_of_code_that_was_edited_after_its_import_is_not_reused(package):
    script = (
        "import socialbench.methods.hashtags.popular as method, socialbench\n"
        "with open(method.__file__, 'a') as file: file.write('EDITED = True')\n"
        "socialbench.run('hashtag', 'popular')"
    )
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(package.parent)}, check=True
    )
    assert not json.loads(bench(package, "run", "hashtag", "popular", "--json").stdout)["cached"]
