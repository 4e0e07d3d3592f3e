import networkx as nx
import pandas as pd
import pytest

from socialbench import Corpus, InputError


def test_a_directed_graph_comes_back_with_its_attributes_weights_and_isolated_nodes():
    graph = nx.DiGraph([("007", "7", {"weight": 2.5}), ("7", "7", {})])
    graph.add_node("alone", gender="female", birth_year=1990)
    assert nx.utils.graphs_equal(Corpus.from_networkx(graph).to_networkx(), graph)


def test_an_undirected_edge_is_a_follow_each_way_and_nodes_become_text():
    back = Corpus.from_networkx(nx.Graph([(1, (2, 3))])).to_networkx()
    assert set(back.edges) == {("1", "(2, 3)"), ("(2, 3)", "1")}


def test_parallel_edges_are_one_with_the_greater_weight():
    graph = nx.MultiDiGraph([("a", "b", {"weight": 3}), ("a", "b", {"weight": 2})])
    assert Corpus.from_networkx(graph).to_networkx().edges["a", "b"] == {"weight": 3}


def test_other_tables_join_a_graph():
    corpus = Corpus.from_networkx(nx.path_graph(3), posts=pd.DataFrame({"user_id": [0], "text": "hi"}))
    assert {name: len(table) for name, table in corpus.tables.items()} == {
        "users": 3,
        "posts": 1,
        "follows": 4,
    }


def test_nodes_that_would_merge_are_refused():
    with pytest.raises(InputError, match="same as text"):
        Corpus.from_networkx(nx.Graph([(7, "7")]))


def test_a_bad_value_is_named_by_its_node_or_edge():
    with pytest.raises(InputError, match="edge a to b: weight '-1' is negative"):
        Corpus.from_networkx(nx.MultiGraph([("a", "b", {"weight": 1}), ("a", "b", {"weight": -1})]))
    graph = nx.path_graph("ab")
    graph.nodes["b"]["birth_year"] = 85
    with pytest.raises(InputError, match="node b: birth_year"):
        Corpus.from_networkx(graph)
