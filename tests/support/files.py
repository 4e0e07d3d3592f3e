"""Writing and editing the files that tests read."""

import io
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[2]


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def save_folder(folder, tables, suffix="csv", **options):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame.to_csv(folder / f"{name}.{suffix}", index=False, **options)
    return folder


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def append(path, text):
    with Path(path).open("a", encoding="utf-8") as file:
        file.write(text)


def add_column(path):
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    Path(path).write_text("".join(f"{line},note\n" for line in lines), encoding="utf-8")


def add_parquet_column(path):
    pd.read_parquet(path).assign(note="mine").to_parquet(path)
