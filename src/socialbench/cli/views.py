"""Records, boards and verdicts on the terminal."""

from __future__ import annotations

import logging
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from socialbench.cli.terminal import say, table
from socialbench.display import UNVERIFIED, interval, number, options
from socialbench.errors import unknown_name
from socialbench.reporting.grids import Grid, grids, title

if TYPE_CHECKING:
    from socialbench.records import Record
    from socialbench.reporting.boards import Board
    from socialbench.sweeping.regression import Verdict

log = logging.getLogger(__name__)

_CLUSTERS_SHOWN = 10
_COUNTED = {
    "copies": "Rows that are copies of another",
    "scored_copies": "Scored rows whose copy is in training, which may inflate the score (repeats=keep)",
    "left_out_copies": "Test rows left out, since their copy is in training (repeats=keep scores them)",
    "left_out_unlabelled": "Rows left out for having no label",
    "left_out_filtered": "Rows left out by the protocol's cleaning or filters",
    "left_out_one_tag": "Test posts left out for having only one tag",
    "left_out_no_user": "Test posts left out for having no user",
    "left_out_history": "Rows of history left out, since they may repeat a click of the log",
    "no_input": "Scored rows with no input for the method, marked no_input in the predictions",
    "unseen_user": "Scored rows whose user is missing or not in training",
    "unseen_item": "Scored rows whose item is missing or not in training",
}
_ODD_IMAGES = {
    "images_unreadable": "unreadable, and left out",
    "images_too_large": "too large, and left out",
    "images_shrunk": "shrunk",
    "images_rotated": "turned upright",
}
_ODD_VIDEOS = {
    "videos_unreadable": "unreadable or too large, and left out",
    "videos_damaged": "read as far as their damage",
    "videos_cut": "cut to their first minute",
    "videos_silent": "silent",
}


def print_record(record: Record, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(record.to_json())
        return
    say(f"{record.label}: {title(record)}", "bold")
    counts = record.counts
    folds = f" in each of {counts['folds']} folds" if counts["folds"] > 1 else ""
    saved = f", and {record.reused_seconds:.1f} s saved by the cache" if record.reused_seconds else ""
    facts = [
        f"Trained on {counts['train']:,}{folds}, scored on {counts['test']:,}",
        *(["transductive"] if record.transductive else []),
        f"seed {record.seed}",
        *(
            [f"{record.seconds:.1f} s{saved}", f"{record.peak_memory_mb:,.0f} MB"]
            if record.verified
            else [UNVERIFIED]
        ),
    ]
    say("; ".join(facts) + (". Reused from an earlier run." if record.cached else "."))
    print_counts(counts)
    if record.budget:
        _print_tuning(record)
    if record.models:
        say(f"Encoders: {', '.join(record.models)}.")
    for kind, fates in (("images", _ODD_IMAGES), ("videos", _ODD_VIDEOS)):
        if odd := [f"{counts[name]:,} {fate}" for name, fate in fates.items() if counts.get(name)]:
            say(f"Of {counts[kind]:,} {kind}: {'; '.join(odd)}.")
    rows = [
        (
            f"{name} (main)" if name == record.metric else name,
            number(record.metrics[name]),
            f"undefined: {record.undefined[name]}"
            if name in record.undefined
            else interval(record.intervals.get(name)),
        )
        for name in sorted(record.metrics, key=lambda name: name != record.metric)
    ]
    table(rows, ("metric", "score", "95% interval"), right=[1])
    if clusters := record.aggregates.get("clusters"):
        _print_clusters(clusters)
    say(f"Predictions: {record.predictions}")
    for name, path in record.reports.items():
        say(f"{name.capitalize()}: {path}")


def print_counts(counts: Mapping[str, int]) -> None:
    for name, meaning in _COUNTED.items():
        if counts.get(name):
            say(f"{meaning}: {counts[name]:,}.")


def _print_tuning(record: Record) -> None:
    if not record.trials:
        say("Nothing was tuned, since no setting that is left free declares a range.")
        return
    failed, seconds = sum(bool(own.error) for own in record.trials), sum(own.seconds for own in record.trials)
    say(
        f"Tuned in {seconds:.1f} s: {len(record.trials):,} trials"
        + (f", of which {failed:,} failed." if failed else ".")
    )
    chosen = [
        (own.fold + 1, number(own.score), options(own.settings) or "the defaults")
        for own in record.trials
        if own.chosen
    ]
    table(chosen, ("fold", "validation", "chosen"), right=[0, 1])


def _print_clusters(clusters: list[dict[str, Any]]) -> None:
    largest = sorted(enumerate(clusters), key=lambda cluster: -cluster[1]["size"])[:_CLUSTERS_SHOWN]
    say(
        f"{len(clusters)} clusters"
        + (f"; the {len(largest)} largest:" if len(largest) < len(clusters) else ":")
    )
    rows = [
        (f"{number} {own.get('name', '')}", f"{own['size']:,}", " ".join(own["words"]))
        for number, own in largest
    ]
    table(rows, ("cluster", "scored posts", "top words"), right=[1])


def print_boards(boards: list[Board], metrics: Sequence[str]) -> None:
    _print_grids({"": grids(boards, metrics)})


def print_tables(tables: Mapping[str, list[Board]], columns: Mapping[str, Sequence[str]]) -> None:
    """A suite's boards under their titles. `columns` gives each task's further metrics."""

    def with_columns(grid: Grid) -> Grid:
        first = grid.board.first
        wanted = columns.get(first.task, ())
        for name in set(wanted) - set(first.metrics):
            log.warning("%s", unknown_name(f"{first.task} column", name, first.metrics))
        return replace(grid, metrics=[name for name in wanted if name in first.metrics])

    _print_grids({heading: list(map(with_columns, grids(boards))) for heading, boards in tables.items()})


def _print_grids(tables: Mapping[str, list[Grid]]) -> None:
    for heading, own in tables.items():
        if heading:
            say(heading, "bold underline")
            say()
        for grid in own:
            say(grid.title, "bold")
            _print_grid(grid)
            say()
    for note in dict.fromkeys(note for own in tables.values() for grid in own for note in grid.notes):
        say(note, "dim")


def _print_grid(grid: Grid) -> None:
    rows = [
        (
            f"{row.rank or '-'}{'*' if row.tied_with_best else ' '}",
            row.first.label,
            number(row.score),
            interval(row.interval),
            *(number(row.metrics.get(name)) for name in grid.metrics),
            len(row.records),
            number(row.seconds, 1),
        )
        for row in grid.board.rows
    ]
    header = ("rank", "method", grid.board.first.metric, "95% interval", *grid.metrics, "seeds", "seconds")
    table(rows, header, right=[0, 2, *range(4, len(header))])


def print_verdicts(verdicts: list[Verdict]) -> None:
    rows = [
        (
            verdict.run + (" (simulated)" if verdict.simulated else ""),
            verdict.metric,
            number(verdict.reference),
            number(verdict.score),
            verdict.problem or "ok",
        )
        for verdict in verdicts
    ]
    table(rows, ("run", "metric", "reference", "now", "verdict"), right=[2, 3])
    agreeing = sum(not verdict.problem for verdict in verdicts)
    say(f"{agreeing} of {len(verdicts)} runs agree with the reference.")
