"""Suites of runs: their files, what is known of each job, and the executors that run the rest."""
