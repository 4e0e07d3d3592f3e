"""What every catalogue method must do. A new catalogue line is tested here without further work."""

import pytest

from helpers import small_models, task_for
from socialbench import registry
from socialbench.testing import MethodContract

CHANCE_BASELINES = {("attributes", "majority"), ("hashtags", "popular")}
# All of demo's inputs together tell gender about as well as the ceiling for a leak, so it would say nothing.
OTHER_TASKS = {("attributes", "fusion"): "region"}

for entry in registry.methods():
    name = f"Test_{entry.family}_{entry.name.replace('-', '_')}"
    facts = {
        "task": OTHER_TASKS.get((entry.family, entry.name), task_for(entry)),
        "method": entry.name,
        "settings": small_models(entry),
        "is_chance": (entry.family, entry.name) in CHANCE_BASELINES,
    }
    globals()[name] = type(name, (MethodContract,), facts)


@pytest.mark.parametrize("entry", registry.methods(), ids=lambda entry: entry.target)
def test_it_and_its_settings_are_documented(entry):
    method = registry.load_method(entry)
    settings = method.settings_type()
    assert method.__doc__
    assert [other.name for other in registry.methods(entry.family)].count(entry.name) == 1
    for name, field in settings.model_fields.items():
        assert field.description
        if (search := settings.search_range(name)) and field.default is not None:
            assert search.low <= field.default <= search.high
