"""Whatever breaks in a suite, the rest is kept, and the same command resumes."""

import errno
import os
import random
import signal
import sys
from pathlib import Path

import pytest

import socialbench
from socialbench.cache.storage import atomic_write
from socialbench.results import outputs
from support.corpora import small_tables
from support.files import edit, save_folder, write_files
from support.suites import (
    FICKLE,
    MIXED,
    is_gone,
    predictions,
    start,
    statuses,
    until,
    waiting_run,
    write_suite,
)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs signals")]


def test_each_kind_of_failure_ends_its_own_run_alone(bench):
    causes = {"raise": "fickle.py, line 20: KeyError", "crash": "SIGSEGV", "exit": "exited with code 3"}
    finished = bench("suite", write_suite(*causes, ""), "--jobs", 2)
    assert finished.code == 1
    assert len(socialbench.load_records()) == 3
    kept = [path.read_text() for path in Path("results/local").glob("*.failed.txt")]
    for act, cause in causes.items():
        (text,) = [message for message in kept if f"act={act}" in message]
        assert all(cause in message for message in (text, finished.out, finished.err))
    assert 'fickle.py", line 22 in fit' in finished.err
    assert "some output" not in finished.out
    assert (
        "it failed last time: its process was ended by SIGSEGV"
        in bench("suite", "suite.toml", "--dry-run").out
    )
    Path("fickle.py").write_text(Path("fickle.py").read_text().replace("if act ==", "if None =="))
    assert statuses("suite.toml") == ["reused", *["ran"] * 4, "reused"]
    assert not list(Path("results/local").glob("*.failed.txt"))


@pytest.mark.parametrize(
    ("act", "limit", "cause"),
    [
        ("hang", "time_limit = 3", "time limit of 3 seconds"),
        ("swell", "memory_limit = 0.8", "limit of 0.8 GB"),
    ],
)
def test_a_limit_stops_a_run(act, limit, cause):
    outcomes = socialbench.run_suite(write_suite(act, more=limit))
    assert [outcome.status for outcome in outcomes] == ["ran", "failed", "ran"]
    assert cause in outcomes[1].cause


ON_IMPORT = {
    "hang": ("import ctypes; ctypes.PyDLL(None).sleep(600)", "time limit of 3 seconds"),
    "crash": ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
    "exit": ("import os; os._exit(3)", "exited with code 3"),
    "raise": ("import no_such_library", "no_such_library"),
}


@pytest.mark.parametrize(
    ("act", "method"), [*((act, "fickle.py") for act in ON_IMPORT), ("hang", "plugged"), ("raise", "plugged")]
)
def test_a_fault_on_import_fails_that_methods_runs_alone(act, method, tmp_path):
    fault, cause = ON_IMPORT[act]
    edit(write_suite("", seeds=[0, 1], more="time_limit = 3" * (act == "hang")), "fickle.py", method)
    plug_in = {
        "fickle.py": f"{fault}\n{FICKLE}",
        "plug-1.dist-info/METADATA": "Name: plug\nVersion: 1\n",
        "plug-1.dist-info/entry_points.txt": "[socialbench.methods]\nplugged = fickle:Fickle\n",
    }
    client = start("suite", "suite.toml", PYTHONPATH=str(write_files(tmp_path, plug_in)))
    try:
        assert client.wait(120) == (2 if act == "raise" else 1)
    finally:
        client.kill()
    assert "2 of 4 runs failed" in client.log.read_text()
    assert {record.method for record in socialbench.load_records()} == {"popular", "user-popular"}
    (kept,) = Path("results/local").glob("*.failed.txt")
    assert cause in kept.read_text()


def test_the_suite_itself_never_imports_a_method_and_resumes_once_it_is_mended():
    suite = write_suite("")
    Path("fickle.py").write_text("def (")
    assert statuses(suite, dry_run=True) == ["waiting", "failed", "waiting"]
    assert statuses(suite) == ["ran", "failed", "ran"]
    Path("fickle.py").write_text(f"{FICKLE}\nassert os.getpid() != {os.getpid()}\n")
    assert statuses(suite) == ["reused", "ran", "reused"]
    assert statuses(suite) == ["reused"] * 3
    assert not list(Path("results/local").glob("*.failed.txt"))
    edit(suite, "grid.act", "grid.akt")
    with pytest.raises(socialbench.InputError, match="Did you mean 'act'"):
        statuses(suite)


def test_a_killed_worker_fails_its_run_alone():
    client = start("suite", write_suite("wait"))
    started = (worker := waiting_run()).children()
    worker.kill()
    assert client.wait(300) == 1
    until(lambda: all(map(is_gone, started)))
    assert "SIGKILL" in client.log.read_text()
    assert {record.method for record in socialbench.load_records()} == {"popular", "user-popular"}


@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9"])
def test_a_stopped_client_leaves_no_process_and_resumes(how):
    client = start("suite", write_suite("wait"))
    worker = waiting_run()
    family = [worker, *worker.children()]
    if how == "Ctrl-C":
        os.killpg(client.pid, signal.SIGINT)
    else:
        client.kill()
    assert client.wait(300) in (130, -9)
    until(lambda: all(map(is_gone, family)))
    assert "Traceback" not in client.log.read_text()
    Path("go").touch()
    assert statuses("suite.toml") == ["reused", "ran", "ran"]
    assert sorted(path.suffix for path in Path("results/local").iterdir()) == [".json"] * 3 + [".parquet"] * 3


def test_what_a_killed_writer_leaves_is_ignored_then_removed_and_a_live_one_is_left_alone():
    Path("writer.py").write_text(
        "import os, pathlib\nfrom socialbench.cache.storage import atomic_write\n"
        "with atomic_write(pathlib.Path('results/local/a.json')) as file:\n    file.write_text('{'); "
        "os._exit(9)"
    )
    assert start(module="writer").wait(300) == 9
    (left,) = Path("results/local").iterdir()
    with atomic_write(Path("results/local/notes.txt")) as live:
        live.write_text("mine")
        assert statuses(write_suite("")) == ["ran"] * 3
    assert not left.exists()


def test_a_full_disk_leaves_the_earlier_run_whole(bench, monkeypatch):
    socialbench.run("hashtag", "popular")
    before = {path: path.read_bytes() for path in Path("results/local").iterdir()}

    def write_half(table, path):
        path.write_bytes(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(outputs.pq, "write_table", write_half)
    finished = bench("run", "hashtag", "popular", "--force")
    assert (finished.code, ".parquet: No space left" in finished.err) == (1, True)
    assert {path: path.read_bytes() for path in Path("results/local").iterdir()} == before


def test_a_suite_that_can_not_write_its_files_fails_cleanly_and_resumes(demo):
    Path("limited.py").write_text(
        "import resource, socialbench.cli\nresource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))\n"
        "socialbench.cli.main()"
    )
    client = start("suite", write_suite("", dataset="demo"), module="limited", PYTHONDONTWRITEBYTECODE="1")
    assert client.wait(300) == 1
    assert [path.suffixes[-2:] for path in Path("results/local").iterdir()] == [[".failed", ".txt"]] * 3
    assert statuses("suite.toml") == ["ran"] * 3


def test_two_suites_in_one_folder_make_each_run_once():
    clients = [start("suite", write_suite("wait", seeds=range(4))) for _ in range(2)]
    # Both are then in a run, so neither had finished before the other began.
    until(lambda: len(list(Path().glob("*.started"))) == 2)
    Path("go").touch()
    assert [client.wait(300) for client in clients] == [0, 0]
    assert sum(client.log.read_text().count("] ran ") for client in clients) == 6
    assert len(socialbench.load_records()) == 6


def test_a_damaged_record_is_named_and_made_again(bench):
    socialbench.run_suite(write_suite(""))
    (path,) = Path("results/local").glob("*.popular-*.json")
    path.write_bytes(path.read_bytes()[:500])
    finished = bench("suite", "suite.toml")
    assert (finished.code, finished.err.count(f"{path.name} is a damaged record")) == (0, 1)
    assert len(socialbench.load_records()) == 3


def test_damaged_cache_entries_are_rebuilt_and_the_cache_can_be_cleared(bench, monkeypatch):
    monkeypatch.setenv("SOCIALBENCH_CACHE", "cache")
    options = {"settings": {"walks": 1, "dimensions": 16, "c": 1, "prior": 0}, "force": True}
    expected, draw = socialbench.run("region", "deepwalk", **options).digests, random.Random(0)
    entries = [*Path("cache").glob("*/*.zip"), *Path("cache").glob("*/*.npz")]
    assert len(entries) == 2
    for cut in (True, False, False):
        for path in entries:
            content = bytearray(path.read_bytes())
            for _ in range(20):
                content[draw.choice([draw.randrange(len(content)), -draw.randrange(300)])] ^= 0xFF
            path.write_bytes(content[: len(content) // 2] if cut else content)
        assert socialbench.run("region", "deepwalk", **options).digests == expected
    Path("cache/datasets/my-notes.zip").write_text("mine")
    Path(f"cache/datasets/{'0' * 32}.txt").write_text("mine")
    assert ["representations", "1"] in [line.split()[:2] for line in bench("cache").out.splitlines()]
    assert "Removed 1 entries" in bench("cache", "clear", "representations").out
    assert [path.exists() for path in entries] == [True, False]
    assert bench("cache", "clear", "dataset").code == 2
    assert bench("cache", "clear").code == 0
    assert [path.name for path in Path("cache").glob("*/*.zip")] == ["my-notes.zip"]
    assert Path(f"cache/datasets/{'0' * 32}.txt").exists()


@pytest.mark.usefixtures("all_threads")
def test_predictions_are_identical_for_any_jobs_order_and_hash_seed():
    save_folder("mine", small_tables())
    Path("forward.toml").write_text(MIXED)
    Path("backward.toml").write_text("".join(f"[[run]]{block}" for block in MIXED.split("[[run]]")[:0:-1]))
    ways = {"one": ("forward.toml", 1), "two": ("backward.toml", 2)}
    for seed, (name, (suite, jobs)) in enumerate(ways.items(), 1):
        environment = {"PYTHONHASHSEED": str(seed), "SOCIALBENCH_CACHE": f"cache-{name}"}
        assert start("suite", suite, "--jobs", jobs, "--results", name, **environment).wait(300) == 0
    assert len(predictions("one")) == 8
    assert predictions("one") == predictions("two")
    # A suite fixes its workers' hash seed, and a single run has the user's.
    assert (
        start("run", "hashtag", "naive-bayes", "--tune", 3, "--results", "alone", PYTHONHASHSEED="3").wait(
            300
        )
        == 0
    )
    assert predictions("alone").items() < predictions("one").items()


@pytest.mark.usefixtures("all_threads")
def test_a_worker_has_one_thread_for_sums_and_its_share_of_the_cores():
    write_suite("", seeds=[0, 1])
    check = (
        "import joblib, numba, pyarrow, threadpoolctl\n        "
        "assert {pool['num_threads'] for pool in threadpoolctl.threadpool_info()} == {1}\n        "
        "assert pyarrow.cpu_count() == numba.get_num_threads() == 1\n        "
        "assert joblib.cpu_count() <= max(1, os.cpu_count() // 2)"
    )
    Path("fickle.py").write_text(Path("fickle.py").read_text().replace('print("some output")', check))
    assert statuses("suite.toml", jobs=2) == ["ran"] * 4
