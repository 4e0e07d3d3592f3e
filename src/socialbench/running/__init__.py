"""One run, and what is like one: tuning, predicting, auditing, and exchanging files with other languages."""
