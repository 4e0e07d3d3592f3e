"""Nothing is encoded twice, and nothing stale or damaged is used."""

import multiprocessing
import shutil
import sqlite3
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

import socialbench
from socialbench import Corpus
from socialbench.cache.pretrained import locate
from socialbench.core.notes import taking_notes
from socialbench.methods.parts.encoders.frozen import TextEncoder
from support.corpora import small_tables
from support.encoder_store import KEYS, fill, fill_together
from support.models import MINILM

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("SOCIALBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "encodings"


def test_an_interrupted_pass_resumes():
    with pytest.raises(KeyboardInterrupt):
        fill(stop_at=700)
    assert fill() == KEYS[700:]
    with taking_notes() as notes:
        assert fill() == []
    assert notes.reused_seconds == pytest.approx(20)


def test_two_processes_share_the_work_of_one():
    context = multiprocessing.get_context("spawn")
    barrier, counts = context.Barrier(2), context.Queue()
    workers = [context.Process(target=fill_together, args=(barrier, counts)) for _ in range(2)]
    for worker in workers:
        worker.start()
    assert counts.get(timeout=300) + counts.get(timeout=300) == len(KEYS)
    for worker in workers:
        worker.join()


def test_a_changed_row_is_computed_again(folder):
    fill()
    (file,) = folder.glob("*.sqlite")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE vectors SET content = zeroblob(32) WHERE key = '7'")
    assert fill() == ["7"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda old: old[: len(old) // 2],
        lambda old: b"junk" * 500,
        lambda old: old[:9000] + bytes(9000) + old[18000:],
    ],
    ids=["cut", "replaced", "a hole"],
)
def test_a_damaged_file_is_rebuilt(folder, damage):
    fill()
    (file,) = folder.glob("*.sqlite")
    file.write_bytes(damage(file.read_bytes()))
    assert fill()
    fill()
    assert fill() == []


def encoded(name, texts, dtype=torch.float32):
    with taking_notes() as notes:
        TextEncoder(name, torch.device("cpu"), dtype).encode(texts)
    return notes.counts["encoded_texts"]


def test_vectors_are_kept_by_content_model_and_precision():
    assert encoded(MINILM, ["a cat", "a dog", "a cat"]) == 2
    assert encoded(MINILM, ["a dog", "a bird"]) == 1
    assert encoded(MINILM, ["a dog"], torch.bfloat16) == 1
    shutil.copytree(locate(MINILM).folder, "copy")
    assert encoded("copy", ["a dog"]) == 0


def test_another_release_of_the_library_encodes_again(monkeypatch):
    encoded(MINILM, ["a cat"])
    installed = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "99" if name == "transformers" else installed(name))
    assert encoded(MINILM, ["a cat"]) == 1


def run(method, encoder=MINILM):
    settings = {"text_encoder": encoder, "epochs": 2}
    return socialbench.run("gender", method, Corpus(**small_tables()), settings=settings)


def test_a_second_method_on_the_same_data_encodes_nothing(monkeypatch):
    first = run("clip-mlp")
    assert first.counts["encoded_texts"] == small_tables()["posts"].text.nunique()
    monkeypatch.setattr(TextEncoder, "_load", lambda self: pytest.fail("the model was loaded"))
    second = run("momprofiling")
    assert second.counts["encoded_texts"] == 0
    assert second.reused_seconds > 0 == first.reused_seconds
    assert second.models == {MINILM: locate(MINILM).digest}
    assert "torch" in second.versions


def test_changed_weights_change_the_run():
    weights = Path(shutil.copytree(locate(MINILM).folder, "copy")) / "model.safetensors"
    first = run("clip-mlp", "copy")
    assert run("clip-mlp", "copy").cached
    halved = {
        name: weight / 2 if weight.ndim == 2 else weight.clone()
        for name, weight in load_file(weights).items()
    }
    save_file(halved, weights, {"format": "pt"})
    second = run("clip-mlp", "copy")
    assert not second.cached
    assert second.counts["encoded_texts"] == first.counts["encoded_texts"]
    assert second.digests.predictions != first.digests.predictions
