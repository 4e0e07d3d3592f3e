"""The parts of the pages that docs/findings.py writes. Each gives blocks of Markdown."""
