"""The public Python API. `socialbench` itself offers each of these names."""

from socialbench.auditing.report import audit
from socialbench.cache import cache_contents, clear_cache
from socialbench.corpus import Corpus, read_corpus
from socialbench.corpus.summary import summarise
from socialbench.data.loading import load
from socialbench.errors import BenchError, DoesNotFitError, InputError, RunError
from socialbench.exchange.scoring import score
from socialbench.exchange.splitting import split
from socialbench.importing.folders import import_corpus
from socialbench.papers import Paper
from socialbench.problems.attributes import AttributeMethod, AttributeProblem
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.topics import TopicMethod, TopicProblem
from socialbench.records import Record, load_records
from socialbench.reporting.boards import leaderboard, rank
from socialbench.reporting.claims import claims
from socialbench.reporting.comparison import compare
from socialbench.reporting.csv_export import leaderboard_csv
from socialbench.reporting.html_export import leaderboard_html
from socialbench.reporting.paper_tables import leaderboard_latex, leaderboard_markdown
from socialbench.running.prediction import predict
from socialbench.running.runner import run
from socialbench.settings import Search, Settings
from socialbench.sweeping.regression import check
from socialbench.sweeping.suites import run_suite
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
    "Paper",
    "Record",
    "RunError",
    "Search",
    "Settings",
    "TopicMethod",
    "TopicProblem",
    "audit",
    "cache_contents",
    "check",
    "claims",
    "clear_cache",
    "compare",
    "import_corpus",
    "leaderboard",
    "leaderboard_csv",
    "leaderboard_html",
    "leaderboard_latex",
    "leaderboard_markdown",
    "load",
    "load_records",
    "predict",
    "rank",
    "read_corpus",
    "run",
    "run_suite",
    "score",
    "split",
    "summarise",
    "tokenise",
]
