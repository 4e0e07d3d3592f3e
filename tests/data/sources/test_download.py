"""Fetching a dataset, against a server on loopback."""

import hashlib
import io
import tarfile
import threading
import tracemalloc
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import socialbench
from socialbench import registry
from socialbench.core import retries
from socialbench.data.dataset import Package, Source
from socialbench.data.sources import archives, download
from socialbench.registry import extras

PATH = "test.full/test.word"
CONTENT = "".join(f"{'ab'[n % 2]}\t第 {n} 条\n" for n in range(500)).encode()
DIGEST = hashlib.sha256(f"{hashlib.sha256(CONTENT).hexdigest()}  {PATH}\n".encode()).hexdigest()


def packed(files, compression="gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("SOCIALBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(params=[PATH, "test.full/*"], ids=["by file", "as an archive"])
def body(request, monkeypatch, cache):
    """Points nlpcc2017 at made-up content, and returns what a server should send for it."""
    real = registry.load_dataset(registry.find_dataset("nlpcc2017"))
    made_up = replace(real, source=replace(real.source, paths=(request.param,), digest=DIGEST))
    monkeypatch.setattr(registry, "load_dataset", lambda entry: made_up)
    if request.param == PATH:
        return lambda content: content
    return lambda content: packed({f"repository/{PATH}": content, "repository/README": b"not wanted"})


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            content = served.bodies.get(self.path, served.body)
            status, pause = served.refusals.pop(0) if served.refusals else (served.status, None)
            self.send_response(status)
            if pause:
                self.send_header("Retry-After", pause)
            self.send_header("Content-Length", str(len(content) + served.withheld))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.status, served.body, served.withheld, served.requests = 200, b"", 0, 0
        served.bodies, served.refusals, served.pauses = {}, [], []
        monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=served.pauses.append, time=lambda: 0))
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("FILE_URL", "ARCHIVE_URL"):
            monkeypatch.setattr(download, name, f"http://127.0.0.1:{served.server_port}/{{commit}}")
        yield served
        served.shutdown()


def stored(cache):
    return [path for path in cache.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_a_dataset_is_downloaded_once_and_shows_its_terms(bench, server, body):
    server.body = body(CONTENT)
    first, second = bench("data", "fetch", "nlpcc2017"), bench("data", "fetch", "nlpcc2017")
    assert first.out == second.out == "nlpcc2017 is ready: 500 posts\n"
    assert "Terms:" in first.err
    assert (second.err, server.requests) == ("", 1)


def test_a_damaged_conversion_is_rebuilt_without_a_download(bench, server, body, cache):
    server.body = body(CONTENT)
    bench("data", "fetch", "nlpcc2017")
    (converted,) = cache.glob("datasets/*.zip")
    intact = converted.read_bytes()
    converted.write_bytes(intact[:500] + bytes(100) + intact[600:])
    assert "500 posts" in bench("data", "fetch", "nlpcc2017").out
    assert server.requests == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [("cut off", "cut off"), ("corrupt", "expected SHA-256"), ("missing", "answered 404")],
)
def test_a_failed_download_stores_nothing_and_can_be_repeated(bench, server, body, cache, fault, message):
    server.body = body(CONTENT + b"a\tx" if fault == "corrupt" else CONTENT)
    server.withheld, server.status = 100 * (fault == "cut off"), 404 if fault == "missing" else 200
    failed = bench("data", "fetch", "nlpcc2017")
    assert failed.code == 1
    assert message in failed.err
    assert stored(cache) == []
    server.body, server.withheld, server.status = body(CONTENT), 0, 200
    assert bench("data", "fetch", "nlpcc2017").code == 0


@pytest.mark.parametrize(
    ("refusals", "pauses"),
    [
        ([(500, None), (502, None), (504, None)], [1, 2, 4]),
        ([(429, "17"), (503, "Thu, 01 Jan 1970 00:01:30 GMT")], [17, 90]),
        ([(429, "soon"), (429, "-5"), (429, "²")], [1, 2, 4]),
    ],
    ids=["backing off", "as asked", "asked oddly"],
)
def test_a_busy_server_is_asked_again(bench, server, body, refusals, pauses):
    server.body, server.refusals = body(CONTENT), list(refusals)
    assert "500 posts" in bench("data", "fetch", "nlpcc2017").out
    assert server.pauses == pauses


@pytest.mark.parametrize(
    ("status", "pause", "requests", "cause"),
    [
        (503, None, 5, "503 for"),
        (429, "3600", 1, "retry after 3,600 s"),
        (429, "200", 2, "429"),
        (403, "1", 1, "403"),
    ],
)
def test_asking_again_has_a_limit(bench, server, body, status, pause, requests, cause):
    server.refusals = [(status, pause)] * 9
    failed = bench("data", "fetch", "nlpcc2017")
    assert (failed.code, server.requests) == (1, requests)
    assert cause in failed.err.splitlines()[-1]


def test_a_repository_is_not_held_in_memory(server, cache):
    server.body = packed(
        {f"repository/test.full/{n}": bytes(2**20) for n in range(40)} | {f"repository/{PATH}": CONTENT}
    )
    source = Source("a/b", "c", ("test.full/*",), DIGEST, lambda files: {PATH: files[PATH]})
    tracemalloc.start()
    try:
        assert download.source_files("name", source) == {PATH: CONTENT}
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("run", "extra"),
    [
        ("interests embedding-kmeans", "neural"),
        ("hashtag knn --set vectors=encoder", "neural"),
        ("gender doc2vec --set library=gensim", "gensim"),
        ("interests vsm", "svg"),
    ],
)
def test_a_missing_extra_is_found_before_the_download(bench, server, body, monkeypatch, run, extra):
    dataset = replace(registry.load_dataset(None), extra="svg" * (extra == "svg"))
    monkeypatch.setattr(registry, "load_dataset", lambda entry: dataset)
    monkeypatch.setattr(extras, "is_installed", lambda extra: False)
    refused = bench("run", *run.split(), "--dataset", "nlpcc2017")
    assert (refused.code, server.requests) == (2, 0)
    assert f'pip install ".[{extra}]"' in refused.err


@pytest.mark.parametrize("body", ["test.full/*"], indirect=True)
@pytest.mark.parametrize("name", ["repository/../../escaped", "{folder}/escaped", "repository\\..\\escaped"])
def test_an_archive_whose_paths_escape_is_refused(bench, server, body, tmp_path, name):
    server.body = packed({f"repository/{PATH}": CONTENT, name.format(folder=tmp_path): b"x"})
    assert "leaves its folder" in bench("data", "fetch", "nlpcc2017").err
    assert stored(tmp_path) == []


@pytest.mark.parametrize("body", ["test.full/*"], indirect=True)
def test_an_archive_that_is_incomplete_or_too_large_is_refused(bench, server, body, monkeypatch):
    server.body = body(CONTENT)[:-200]
    assert "damaged or incomplete" in bench("data", "fetch", "nlpcc2017").err
    server.body = body(CONTENT)
    monkeypatch.setattr(archives, "MAX_BYTES", len(CONTENT) - 1)
    assert "unpacks to more than" in bench("data", "fetch", "nlpcc2017").err


def test_without_a_network_the_message_says_what_to_do(bench, body):
    failed = bench("run", "interests", "vsm", "--dataset", "nlpcc2017")
    assert failed.code == 1
    assert "can't be reached" in failed.err
    assert "nlpcc2017.tar.xz, and set SOCIALBENCH_MIRROR" in failed.err


def test_the_mirror_replaces_the_download_and_is_checked_too(bench, server, body, monkeypatch, tmp_path):
    monkeypatch.setenv("SOCIALBENCH_MIRROR", str(tmp_path))
    assert "nlpcc2017.tar.xz does not exist" in bench("data", "fetch", "nlpcc2017").err
    (tmp_path / "nlpcc2017.tar.xz").write_bytes(packed({PATH: CONTENT[1:]}, "xz"))
    assert "expected SHA-256" in bench("data", "fetch", "nlpcc2017").err
    (tmp_path / "nlpcc2017.tar.xz").write_bytes(packed({f"./{PATH}": CONTENT}, "xz"))
    assert bench("data", "fetch", "nlpcc2017").code == 0
    assert server.requests == 0


def film(number, title, *genres):
    return f"{number}|{title}||||" + "|".join("1" if column in genres else "0" for column in range(19))


MADE_UP_LENS = {
    "ml-100k/u.user": b"1|24|F|other|0\n2|40|M|other|0\n",
    "ml-100k/u.data": b"1\t10\t5\t880000009\n1\t9\t5\t880000009\n1\t3\t5\t880000001\n",
    "ml-100k/u.item": "\n".join(
        [film(3, "Caf\xe9, The (1990)", 5, 18), film(9, "Twin (1950)"), film(10, "Twin (1999)", 1)]
    ).encode("latin-1"),
}
MADE_UP_POSTERS = {
    "data/ml-latest-small/movies.csv": b"movieId,title\n7,The Cafe (Le Bar) (1991)\n8,Twin (1999)\n",
    "data/ml-latest-small/links.csv": b"movieId,imdbId,tmdbId\n7,0,70\n8,0,80\n",
    "data/posters/70.jpg": b"one",
    "data/posters/80.jpg": b"two",
}


def test_movielens_joins_a_zip_to_a_repository(bench, server, cache, monkeypatch):
    real = registry.load_dataset(registry.find_dataset("movielens-posters"))
    (lens,) = real.source.zips
    source = replace(
        real.source,
        zips=(replace(lens, url=f"http://127.0.0.1:{server.server_port}/lens.zip"),),
        digest=archives.digest_files(MADE_UP_LENS | MADE_UP_POSTERS),
    )
    monkeypatch.setattr(registry, "load_dataset", lambda entry: replace(real, source=source))
    posters = MADE_UP_POSTERS | {"data/posters/90.jpg": b"of no film here"}
    server.body = packed({f"repository/{path}": content for path, content in posters.items()})
    assert "damaged or incomplete" in bench("data", "fetch", "movielens-posters").err

    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for path, content in MADE_UP_LENS.items():
            archive.writestr(path, content)
    server.bodies["/lens.zip"] = zipped.getvalue()
    posts = socialbench.load("movielens-posters").tables["posts"]
    assert posts[["text", "image"]].to_numpy().tolist() == [
        ["Café, The (1990): Comedy, Western", "data/posters/70.jpg"],
        ["Twin (1950)", ""],
        ["Twin (1999): Action", "data/posters/80.jpg"],
    ]


def test_a_package_is_read_where_it_is_installed_or_unpacked(monkeypatch, tmp_path):
    package = Package("made-up", str(tmp_path / "absent"), "MADE_UP_FOLDER", "test.full/*.word", DIGEST)
    with pytest.raises(socialbench.InputError, match=r"has none of it.*set MADE_UP_FOLDER"):
        download.source_files("name", package)
    monkeypatch.setenv("MADE_UP_FOLDER", str(tmp_path))
    (tmp_path / "test.full").mkdir()
    (tmp_path / PATH).write_bytes(CONTENT)
    (tmp_path / "test.full" / "link.word").symlink_to(tmp_path / PATH)
    assert download.source_files("name", package) == {PATH: CONTENT}
    (tmp_path / PATH).write_bytes(b"changed")
    with pytest.raises(socialbench.InputError, match="has other files"):
        download.source_files("name", package)
