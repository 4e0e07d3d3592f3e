"""A click probability for each open candidate."""

from typing import Any

from socialbench.evaluation.method_runner import MethodRunner
from socialbench.evaluation.task import Unlabelled
from socialbench.problems.topics import Candidates, TopicProblem

from ..shared.no_input import no_input
from .evaluation import click_inputs, score_clicks


def predict(runner: MethodRunner, rows: Unlabelled[TopicProblem, Candidates]) -> dict[str, Any]:
    """The context is the corpus's `Names`, in which the reasons are written."""
    scores, reasons = score_clicks(runner, runner.fit(rows.problem), rows.queries, rows.context)
    return {"score": scores} | reasons | {"no_input": no_input(click_inputs(rows.problem, rows.queries))}
