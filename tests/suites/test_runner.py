import re
import subprocess
from itertools import product
from pathlib import Path

import pytest

import socialbench
from socialbench import registry
from socialbench.data import loading
from socialbench.registry import extras
from socialbench.suites.executors import worker
from socialbench.suites.suite_file import read_suite
from support.corpora import small_tables
from support.files import edit, save_folder, write_files
from support.suites import statuses

SUITE = """
[[run]]
tasks = ["hashtag"]
datasets = ["demo"]
methods = ["popular", "user-popular"]
seeds = [0, 1]
"""


@pytest.fixture
def suite():
    Path("suite.toml").write_text(SUITE)
    return "suite.toml"


def test_a_suite_ends_in_a_leaderboard_of_its_runs(bench, suite):
    finished = bench("suite", suite)
    assert finished.code == 0
    assert "[4/4] ran" in finished.err
    assert finished.out.splitlines()[2].split()[:2] == ["1*", "user-popular"]


@pytest.mark.slow
def test_a_finished_suite_is_reused_without_a_process_or_its_tables(suite, monkeypatch):
    edit(suite, '"user-popular"', '"item-popular"')
    assert statuses(suite) == statuses(suite, force=True) == ["ran"] * 4
    monkeypatch.setattr(subprocess, "Popen", None)
    monkeypatch.setattr(loading, "load_corpus", None)
    assert statuses(suite) == ["reused"] * 4


def test_a_grid_is_crossed_with_the_listed_settings_and_the_seeds():
    block = SUITE.replace('"popular", "user-popular"', '"knn"')
    Path("suite.toml").write_text(f"{block}settings = [{{}}, {{ power = 1 }}]\ngrid.neighbours = [5, 60, 5]")
    found = [
        (job.config.settings["power"], job.config.settings["neighbours"], job.seed)
        for job in read_suite("suite.toml")
    ]
    assert found == list(product([2, 1], [5, 60], [0, 1]))


def test_a_dry_run_says_what_will_run_what_is_stored_and_what_can_not(bench, monkeypatch):
    save_folder("data", small_tables())
    block = 'tasks = ["gender", "age"]\ndatasets = ["data"]\nmethods = ["majority", "onehot", "line"]'
    other = 'tasks = ["gender", "hashtag"]\ndatasets = ["pan17-es"]\nmethods = ["popular", "clip-mlp"]'
    Path("suite.toml").write_text(f"[[run]]\n{block}\n[[run]]\n{other}")
    socialbench.run("gender", "majority", "data")
    before = sorted(Path("results/local").iterdir())
    monkeypatch.setenv("SOCIALBENCH_CACHE", "empty")
    monkeypatch.setattr(extras, "is_installed", lambda extra: False)
    finished = bench("suite", "suite.toml", "--dry-run")
    expected = [
        "stored +gender majority", "will run +gender onehot", "can't run +gender line .* needs follows",
        "can't run +age onehot .* has a label for age", "can't run +gender popular .* not a method of gender",
        "can't run +gender clip-mlp .* neural extra", "will run +hashtag popular .* not fetched yet",
        "2 will run, 1 stored, 7 can't run",
    ]  # fmt: skip
    assert [line for line in expected if not re.search(line, finished.out)] == []
    assert (finished.code, sorted(Path("results/local").iterdir())) == (0, before)


@pytest.mark.slow
def test_a_folder_is_found_beside_the_file_and_a_pair_that_does_not_fit_is_skipped():
    save_folder("project/data", small_tables())
    Path("project/suite.toml").write_text(SUITE.replace("demo", "data").replace("user-", "item-"))
    outcomes = socialbench.run_suite("project/suite.toml")
    assert [outcome.status for outcome in outcomes] == ["ran", "ran", "skipped", "skipped"]
    assert "item-popular needs items" in outcomes[-1].cause
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", None)
        assert socialbench.run_suite("project/suite.toml")[-1].cause == outcomes[-1].cause


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("user-popular", "user-populr", "Did you mean 'user-popular'"),
        ("seeds", "seed", "Did you mean 'seeds'"),
        ('"demo"', '"dmeo"', "Did you mean 'demo'"),
        ('tasks = ["hashtag"]', "", "tasks is missing"),
        ("[0, 1]", "[0, 1", "suite.toml"),
        ("user-popular", "onehot", "not a method of task hashtag"),
        ("seeds = [0, 1]", "grid = { power = 2 }", "gives each setting a list"),
        ("seeds = [0, 1]", "time_limit = 0", "time_limit=0"),
        ("[0, 1]", f"{[*range(1000)]}\ngrid.a = {[*range(1000)]}", "the limit is 100,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_in_the_file_is_found_before_anything_runs(bench, suite, old, new, message):
    edit(suite, old, new)
    refused = bench("suite", suite)
    assert refused.code == 2
    assert message in refused.err
    assert not Path("results").exists()


@pytest.mark.parametrize("name", registry.suites())
def test_built_in_suites_are_valid_and_described(name):
    assert read_suite(name)
    assert registry.suite_summary(registry.suites()[name])


@pytest.mark.slow
def test_check_fails_without_a_reference_or_on_other_data():
    folder = save_folder("data", small_tables())
    Path("suite.toml").write_text(SUITE.replace("demo", "data"))
    socialbench.run("hashtag", "popular", folder, results="reference")

    def problems():
        return [verdict.problem for verdict in socialbench.check("suite.toml", reference="reference")][:2]

    assert problems() == ["", "no reference record"]
    edit(folder / "posts.csv", "#weekend", "#monday")
    assert problems()[0] == "the data has changed"


TABLES = """
[columns]
gender = ["f1", "auc"]

[[run]]
table = "Baselines"
tasks = ["gender"]
datasets = ["demo"]
methods = ["majority", "onehot"]

[[run]]
table = "Vocabulary"
tasks = ["gender"]
datasets = ["demo"]
methods = ["onehot"]
settings = [{}, { words = 5 }]
"""


@pytest.mark.slow
def test_titled_tables_share_a_run_and_show_their_columns(bench):
    Path("suite.toml").write_text(TABLES)
    finished = bench("suite", "suite.toml")
    baselines, vocabulary = finished.out.removeprefix("Baselines").split("Vocabulary")
    records = {(r.method, r.settings.get("words")): r for r in socialbench.load_records()}
    assert len(records) == finished.err.count(" ran ") == 3
    shared = "  ".join(f"{records['onehot', 10_000].metrics[name]:.4f}" for name in ("f1", "auc"))
    assert [part in baselines for part in (shared, "majority", "words=5")] == [True, True, False]
    assert [part in vocabulary for part in (shared, "majority", "words=5")] == [True, False, True]
    Path("suite.toml").write_text(TABLES.replace("auc", "auk"))
    assert "Did you mean 'auc'?" in bench("suite", "suite.toml").err


@pytest.mark.slow
def test_a_block_that_is_left_out_is_listed_and_neither_run_nor_checked(bench):
    costly = SUITE.replace('"user-popular"', '"bll"') + 'left_out = "It takes a day."'
    Path("suite.toml").write_text(SUITE + costly)
    finished = bench("suite", "suite.toml")
    assert finished.code == 0
    assert len(re.findall(r"hashtag bll on demo.* left out: It takes a day", finished.out)) == 2
    stored = sorted(record.method for record in socialbench.load_records())
    assert stored == ["popular", "popular", "user-popular", "user-popular"]
    verdicts = socialbench.check("suite.toml", reference="results/local")
    assert [verdict.problem for verdict in verdicts] == [""] * 4
    for text, message in [(SUITE + costly.replace("bll", "bl"), "'bl'"), (costly, "every block is left out")]:
        Path("suite.toml").write_text(text)
        refused = bench("check", "suite.toml")
        assert (refused.code, message in refused.err) == (2, True)


def test_a_protocol_is_checked_only_for_the_tasks_that_a_method_fits():
    block = '[[run]]\ntasks = ["gender", "hashtag"]\ndatasets = ["demo"]\nprotocol = { folds = 3 }\n'
    Path("suite.toml").write_text(f'{block}methods = ["majority"]')
    assert statuses("suite.toml", dry_run=True) == ["waiting", "skipped"]
    Path("suite.toml").write_text(f'{block}methods = ["popular"]')
    with pytest.raises(socialbench.InputError, match="unknown hashtag protocol option 'folds'"):
        statuses("suite.toml", dry_run=True)


@pytest.mark.slow
def test_torch_methods_share_a_process_and_a_method_without_an_extra_does_not(monkeypatch):
    started, start = [], worker._Child
    monkeypatch.setattr(worker, "_Child", lambda cores: started.append(cores) or start(cores))
    block = '[[run]]\ntasks = ["topic-rec"]\ndatasets = ["demo"]\n'
    neural = f'{block}methods = ["fm"]\nseeds = [0, 1]\nsettings = {{ epochs = 1, patience = "none" }}\n'
    Path("suite.toml").write_text(f'{neural}{block}methods = ["popular"]')
    assert (statuses("suite.toml"), len(started)) == (["ran"] * 3, 2)


@pytest.mark.parametrize(("dataset", "cause"), [("bad", "likes 'many'"), ("./none", "not a folder")])
def test_a_dataset_that_replaces_the_suite_s_is_refused_once(bench, dataset, cause):
    write_files("bad", {"posts.csv": "text,likes\na,many\n"})
    refused = bench("suite", "baselines", "--dataset", dataset)
    assert (refused.code, (refused.out + refused.err).count(cause)) == (2, 1)
