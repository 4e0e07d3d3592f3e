"""A model or library that can't be had, against a hub on loopback."""

import json
import os
import subprocess
import sys
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, hf_api

from socialbench import InputError
from socialbench.cache import pretrained
from socialbench.cache.pretrained import locate
from socialbench.core import retries
from socialbench.registry import extras
from support.corpora import small_tables
from support.files import save_folder
from support.models import MINILM


@pytest.fixture
def hub():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(served.status)
            self.send_header("X-Error-Code", "RepoNotFound" if served.status == 404 else "")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def use_hub(server, monkeypatch, cache):
    """The hub's client has read its address and its cache's from the environment already."""
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    assert template.startswith(address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(hf_api.api, "endpoint", address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(pretrained, "_download", pretrained._download.__wrapped__)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "code", "cause"), [(403, 1, "answered 403"), (404, 2, "neither a folder")]
)
def test_the_default_for_chinese_is_named_and_not_replaced(
    bench, hub, monkeypatch, tmp_path, status, code, cause
):
    hub.status, tables = status, small_tables()
    tables["posts"]["text"] = "今天下雨了"
    use_hub(hub, monkeypatch, tmp_path / "hub")
    failed = bench("run", "gender", "clip-mlp", "--dataset", save_folder("data", tables))
    assert (failed.code, failed.out) == (code, "")
    assert "OFA-Sys/chinese-clip-vit-base-patch16" in failed.err
    assert cause in failed.err
    assert "Traceback" not in failed.err


@pytest.fixture
def repository(monkeypatch, tmp_path):
    """A hub with one model, in which each file's content is its name."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rpartition("/")[2]
            files = [{"type": "file", "path": file, "size": len(file), "oid": file} for file in served.files]
            answer = files if "/tree/" in self.path else {"id": "some/model", "sha": "1" * 40}
            content = (name if "/resolve/" in self.path else json.dumps(answer)).encode()
            self.send_response(served.refusals.pop() if served.refusals else 200)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", sha1(content).hexdigest())
            self.send_header("X-Repo-Commit", "1" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            served.fetched += [self.path.rpartition("/")[2]] * ("/resolve/" in self.path)
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.refusals, served.fetched, served.pauses = [], [], []
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        use_hub(served, monkeypatch, tmp_path / "hub")
        monkeypatch.setattr(
            extras, "requirements", lambda extra="": {"absent"} if extra == "chinese-clip" else ()
        )
        yield served
        served.shutdown()


def test_of_two_formats_only_that_of_transformers_is_downloaded(repository):
    repository.files = ["clip_cn_vit-b-16.pt", "config.json", "pytorch_model.bin"]
    assert not locate("some/model").is_cn_clip
    assert sorted(repository.fetched) == ["config.json", "pytorch_model.bin"]


def test_a_checkpoint_is_not_downloaded_without_the_extra_that_reads_it(repository):
    repository.files = ["clip_cn_rn50.pt"]
    with pytest.raises(InputError, match=r'pip install "\.\[chinese-clip\]"'):
        locate("some/model")
    assert repository.fetched == []


def test_a_busy_hub_is_asked_again(repository, monkeypatch):
    monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=repository.pauses.append))
    repository.files, repository.refusals = ["config.json", "model.safetensors"], [503, 429]
    assert (locate("some/model").folder / "model.safetensors").read_text() == "model.safetensors"
    assert repository.pauses == [1, 2]


@pytest.mark.slow
def test_a_model_that_was_downloaded_needs_no_hub(hub):
    """In a new process, so that every library has the address that refuses."""
    locate(MINILM)
    hub.status, data = 403, save_folder("data", small_tables())
    command = "run", "gender", "clip-mlp", "--dataset", data, "--set", f"text_encoder={MINILM}"
    environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    subprocess.run([sys.executable, "-m", "socialbench", *command], env=environment, check=True)


@pytest.mark.parametrize(
    "name", ["./absent", "models/of/mine", "~/absent-model-folder", "~no-such-user/model"]
)
def test_a_folder_that_is_not_there_is_not_sought_on_the_hub(bench, name):
    failed = bench("run", "gender", "clip-mlp", "--set", f"text_encoder={name}")
    assert (failed.code, failed.err) == (2, f"Error: the model {name} is not a folder.\n")


def test_the_digest_covers_each_modules_weights_and_no_spare_copy(tmp_path):
    (tmp_path / "2_Dense").mkdir()

    def digest_after(name, content):
        (tmp_path / name).write_text(content)
        return locate(str(tmp_path)).digest

    first = digest_after("model.safetensors", "a")
    assert digest_after("pytorch_model.bin", "a") == digest_after("README.md", "a") == first
    assert digest_after("2_Dense/pytorch_model.bin", "a") != digest_after("2_Dense/pytorch_model.bin", "bb")
