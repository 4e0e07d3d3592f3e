"""A method's reasons for its click scores, under the corpus's ids."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from socialbench.core.arrays import Ragged, Texts
from socialbench.problems.topics import Reasons


def reason_columns(batches: list[Reasons], item_ids: Texts, topic_ids: Texts) -> dict[str, Any]:
    """Columns of lists. They stay in Arrow, since a million Python lists would take gigabytes."""
    if not batches:
        return {}
    items, topics = pa.array(item_ids, pa.string()), pa.array(topic_ids, pa.string())

    def named(lists: Ragged, ids: Any) -> Any:
        return pa.ListArray.from_arrays(lists.offsets, ids.take(lists.values))

    columns = {
        "top_clicks": [named(batch.clicks, items) for batch in batches],
        "top_click_weights": [
            pa.ListArray.from_arrays(batch.clicks.offsets, np.asarray(batch.click_weights, float))
            for batch in batches
        ],
        "item_path": [named(batch.item_path, topics) for batch in batches],
        "user_path": [named(batch.user_path, topics) for batch in batches],
    }
    return {name: pd.arrays.ArrowExtensionArray(pa.chunked_array(parts)) for name, parts in columns.items()}
