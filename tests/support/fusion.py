"""Running each family's `fusion` with small models."""

import socialbench
from support.harness import entry_named
from support.models import small_models


def run(task, corpus, protocol=None, **settings):
    settings = small_models(entry_named(task, "fusion")) | settings
    return socialbench.run(task, "fusion", corpus, settings=settings, protocol=protocol)
