"""Fitting on the labelled rows, and answering for the rest."""

import logging
from functools import partial
from os import PathLike
from os.path import realpath
from pathlib import Path

import numpy as np
import pandas as pd

from socialbench.core.display import SIMULATED
from socialbench.core.settings import Options
from socialbench.data.corpus.schema import table_named
from socialbench.data.io.export import check_table_path, write_table
from socialbench.data.io.overwriting import check_output, write_output
from socialbench.data.loading import DatasetLike, load_dataset
from socialbench.errors import InputError
from socialbench.running.method_spec import MethodLike
from socialbench.running.plan import Plan
from socialbench.running.setup import Setup

log = logging.getLogger(__name__)


def predict(
    task: str,
    method: MethodLike,
    dataset: DatasetLike,
    *,
    output: str | PathLike[str] | None = None,
    settings: Options | None = None,
    protocol: Options | None = None,
    seed: int = 0,
    encoding: str | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """One row for each unlabelled user, post or candidate, in the corpus's order. `output` also gets them.

    Without `force`, an existing `output` is replaced only if it is an earlier one, unchanged.
    """
    plan = Plan.make(task, method, settings or {}, seed)
    path = Path(output) if output else None
    if path:
        check_table_path(path)
    setup = Setup(task, load_dataset(dataset, encoding), protocol)
    if "evaluate" in setup.changed:
        raise InputError("evaluate does not apply to predictions: every labelled row is trained on.")
    corpus = setup.corpus
    if path:
        if _is_table_of(path, corpus.media):
            raise InputError(f"{path} would be, or replace, a table of the dataset. Give it another name.")
        check_output(path, "predictions", force)
    with plan.training() as runner:
        rows = setup.task.unlabelled(corpus)
        setup.require(plan.config, rows.inputs)
        frame = pd.DataFrame(rows.ids | setup.family.predict(runner, rows))
    frame = frame.iloc[np.argsort(rows.position, kind="stable")].reset_index(drop=True)
    if corpus.simulated:
        log.warning("%s is %s.", corpus.name, SIMULATED)
    if empty := int(frame["no_input"].sum()):
        log.warning(
            "%s of %s rows gave the method nothing to read, and are marked no_input.",
            *map("{:,}".format, (empty, len(frame))),
        )
    if path:
        write_output(path, "predictions", partial(write_table, frame, path.suffix), force)
    return frame


def _is_table_of(file: Path, folder: object) -> bool:
    return isinstance(folder, Path) and any(
        table_named(path.stem) and path.parent.resolve() == folder.resolve()
        for given in (file, Path(realpath(file)))
        # A table may also be a folder of files.
        for path in (given, *[given.parent] * (table_named(given.parent.name) == "posts"))
    )
