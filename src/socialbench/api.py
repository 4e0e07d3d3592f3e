"""The public Python API. `socialbench` itself offers each of these names."""

from socialbench.corpus import Corpus, read_corpus
from socialbench.corpus.summary import summarise
from socialbench.data.loading import load
from socialbench.errors import BenchError, DoesNotFitError, InputError, RunError
from socialbench.importing.folders import import_corpus
from socialbench.problems.attributes import AttributeMethod, AttributeProblem
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.topics import TopicMethod, TopicProblem
from socialbench.records import Record, load_records
from socialbench.reporting.boards import leaderboard, rank
from socialbench.reporting.csv_export import leaderboard_csv
from socialbench.running.regression import check
from socialbench.running.runner import run
from socialbench.running.suites import run_suite
from socialbench.settings import Search, Settings
from socialbench.text.tokens import tokenise

__all__ = [
    "AttributeMethod",
    "AttributeProblem",
    "BenchError",
    "Corpus",
    "DoesNotFitError",
    "HashtagMethod",
    "HashtagProblem",
    "InputError",
    "InterestMethod",
    "InterestProblem",
    "Record",
    "RunError",
    "Search",
    "Settings",
    "TopicMethod",
    "TopicProblem",
    "check",
    "import_corpus",
    "leaderboard",
    "leaderboard_csv",
    "load",
    "load_records",
    "rank",
    "read_corpus",
    "run",
    "run_suite",
    "summarise",
    "tokenise",
]
