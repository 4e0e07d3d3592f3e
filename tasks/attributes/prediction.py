"""A class for each unlabelled user."""

from typing import Any

from socialbench.core.arrays import Ints
from socialbench.evaluation.method_runner import MethodRunner
from socialbench.evaluation.task import Unlabelled
from socialbench.evaluation.ties import tie_seeds
from socialbench.problems.attributes import AttributeProblem

from .evaluation import classify


def predict(runner: MethodRunner, rows: Unlabelled[AttributeProblem, Ints]) -> dict[str, Any]:
    predictions = classify(runner, rows.problem, rows.queries, tie_seeds(rows.ids, len(rows.queries)))
    return predictions.table(rows.problem.classes) | {"no_input": predictions.no_input}
