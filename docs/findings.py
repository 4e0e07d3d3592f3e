"""Writes docs/findings.md and docs/scores.md from the reference records. Run it after they change."""

from pathlib import Path

from writers.choosing import choosing
from writers.coverage import coverage
from writers.scores import scores
from writers.verdicts import verdicts

import socialbench
from socialbench import registry

_NOTICE = "<!-- Written by docs/findings.py from results/reference. Edit docs/writers, and run it. -->"


def pages() -> dict[str, str]:
    every = socialbench.leaderboard(registry.reference_folder())
    tested = [own for own in every if not own.first.simulated and own.first.protocol["evaluate"] == "test"]
    usual = [own for own in tested if not own.first.changed.protocol]
    findings = ["# Findings", *choosing(usual), *verdicts(usual), *coverage(usual)]
    return {
        name: "\n\n".join([_NOTICE, *blocks]) + "\n"
        for name, blocks in (("findings.md", findings), ("scores.md", scores(tested)))
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")
