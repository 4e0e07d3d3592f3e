"""Converted datasets in the cache: one zip of Parquet tables and media for each."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd

from socialbench.cache.storage import DAMAGED_ZIP, atomic_write
from socialbench.data.corpus import Corpus
from socialbench.data.corpus.media import read_media
from socialbench.data.corpus.schema import TABLES


def save_corpus(corpus: Corpus, path: Path) -> None:
    tables, media = corpus.tables, list(corpus.media_digests)
    with atomic_write(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        manifest = {"digest": corpus.digest, "tables": list(tables), "media": media}
        archive.writestr("manifest.json", json.dumps(manifest))
        for table, frame in tables.items():
            archive.writestr(f"{table}.parquet", frame.to_parquet())
        for number, name in enumerate(media):
            archive.writestr(f"media/{number}", read_media(corpus.media, name))


def stored_digest(path: Path) -> str | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return str(json.loads(archive.read("manifest.json"))["digest"])
    except DAMAGED_ZIP:
        return None


def load_corpus(name: str, path: Path) -> Corpus | None:
    """None if the entry is missing or fails the zip's own checksums, so that it is built again."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            tables = {
                table: _read_table(table, archive.read(f"{table}.parquet")) for table in manifest["tables"]
            }
            media = {file: archive.read(f"media/{number}") for number, file in enumerate(manifest["media"])}
    except DAMAGED_ZIP:
        return None
    return Corpus.restore(name, tables, media, manifest["digest"])


def _read_table(table: str, content: bytes) -> pd.DataFrame:
    frame = pd.read_parquet(io.BytesIO(content))
    for name in frame.columns:
        if TABLES[table].columns[name] in ("ids", "tags"):
            frame[name] = frame[name].map(tuple)
    return frame
