"""A label-free representation is computed once, and one that saw labels is never stored."""

import pandas as pd
import pytest

import socialbench
from support.corpora import with_tables
from support.harness import predictions_of

QUICK = {"walks": 4, "length": 20, "dimensions": 16}


@pytest.mark.slow
class TestCache:
    @pytest.fixture(autouse=True)
    def empty_cache(self, monkeypatch, tmp_path, demo):
        monkeypatch.setenv("SOCIALBENCH_CACHE", str(tmp_path / "cache"))
        self.folder, self.demo = tmp_path / "cache" / "representations", demo

    def run(self, task="gender", method="deepwalk", corpus=None, seed=0, **settings):
        return socialbench.run(
            task, method, corpus or self.demo, settings=QUICK | settings, seed=seed, force=True
        )

    def entries(self):
        return list(self.folder.glob("*.npz"))

    def test_one_embedding_serves_all_folds_tasks_and_methods(self):
        first = self.run()
        expected = predictions_of(first)
        later = [self.run("region"), self.run("age", "stacking"), self.run(c=1), self.run()]
        assert len(self.entries()) == 1
        assert first.reused_seconds == 0 < min(record.reused_seconds for record in later)
        assert first.transductive
        pd.testing.assert_frame_equal(predictions_of(later[-1]), expected, check_exact=True)

    def test_another_graph_seed_or_setting_is_another_entry_and_another_label_is_not(self):
        self.run()
        self.run(
            corpus=with_tables(self.demo, users=self.demo.tables["users"].assign(gender=["a", "b"] * 300))
        )
        assert len(self.entries()) == 1
        self.run(corpus=with_tables(self.demo, follows=self.demo.tables["follows"][5:]))
        self.run(seed=1)
        self.run(window=2)
        assert len(self.entries()) == 4

    def test_another_text_is_another_entry(self):
        posts = self.demo.tables["posts"]
        for corpus in (
            self.demo,
            self.demo,
            with_tables(self.demo, posts=posts.assign(text=posts.text + " more")),
        ):
            socialbench.run("gender", "doc2vec", corpus, settings={"epochs": 1}, force=True)
        assert len(self.entries()) == 2

    def test_a_damaged_entry_is_computed_again(self):
        score = self.run().score
        (entry,) = self.entries()
        intact = entry.read_bytes()
        entry.write_bytes(intact[:1000] + bytes(400) + intact[1400:])
        again = self.run()
        assert (again.score, again.reused_seconds) == (score, 0)

    def test_an_embedding_that_saw_labels_is_never_stored(self):
        self.run(method="deepwalk-label-loss")
        assert self.entries() == []
