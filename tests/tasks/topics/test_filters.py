import pytest

from socialbench import InputError
from support.corpora import with_tables
from support.harness import prepare


def test_the_papers_filters_drop_rows_and_leave_their_clicks_in_the_histories(demo):
    items = demo.tables["items"]
    items["title"] = ["one", "one two three four five"] * (len(items) // 2)
    corpus = with_tables(demo, items=items)
    whole = prepare("topic-rec", corpus)
    filtered = prepare(
        "topic-rec", corpus, min_history=3, min_followed=2, min_title_words=2, max_title_words=3
    )
    knowledge = filtered.problem.knowledge
    assert set(knowledge.titles) == {"one", "one two three"}

    def rows(candidates):
        histories = (candidates.histories[impression].tolist() for impression in candidates.impression)
        return list(zip(candidates.user, candidates.item, histories, strict=True))

    for kept, every in ((filtered.problem.train, whole.problem.train), (filtered.queries, whole.queries)):
        assert 0 < len(kept) < len(every)
        assert rows(kept) == [
            (user, item, history)
            for user, item, history in rows(every)
            if len(history) >= 3 and knowledge.followed[[user]].nnz >= 2 and knowledge.titles[item] != "one"
        ]
    assert filtered.rows.ids["item_id"].tolist() == filtered.names.items[filtered.queries.item].tolist()
    with pytest.raises(InputError, match="min_followed=5 leaves no candidate"):
        prepare("topic-rec", corpus, min_followed=5)
