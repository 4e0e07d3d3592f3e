"""The mechanism of each click model, against a plain computation of its formula."""

from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array, hstack

from socialbench import registry
from socialbench.methods.parts.lists import ragged
from socialbench.methods.parts.neural.groups import Groups
from socialbench.methods.topics.dkn import aligned_channels
from socialbench.methods.topics.hkn import CandidateAttention
from socialbench.methods.topics.parts.hierarchy import AttentionPool
from socialbench.methods.topics.parts.inputs import ClickInputs
from socialbench.methods.topics.parts.paths import root_paths
from socialbench.methods.topics.parts.predictor import CandidateBatch
from socialbench.methods.topics.wide_deep import cross
from support.harness import entry_named, prepare, runner_for

LISTS = ragged([[2, 0, 2], [], [1]])


@pytest.fixture(scope="module")
def problem(demo):
    return prepare("topic-rec", demo).problem


def untrained(name, problem, **settings):
    method = registry.load_method(entry_named("topic-rec", name))
    torch.manual_seed(0)
    model = method(method.settings_type()(**settings), 0).builder(ClickInputs(problem.knowledge))(problem)
    return model.eval(), CandidateBatch.of(problem.train, np.arange(len(problem.train))[-20:])


def test_pair_products_have_the_right_gradients():
    queries, table = (torch.randn(rows, 2, dtype=torch.float64, requires_grad=True) for rows in (3, 4))
    assert torch.autograd.gradcheck(Groups(LISTS, table.device).dots, (queries, table))


def test_equations_5_and_8_weigh_by_the_softmax_of_a_tanh():
    table, candidates, pool = torch.randn(3, 4), torch.randn(3, 4), AttentionPool(4)
    rows = table[[2, 0, 2]]
    for found, scores in (
        (pool(LISTS, table), pool.context(rows)[:, 0]),
        (CandidateAttention()(LISTS, candidates, table), rows @ candidates[0] / 2),
    ):
        expected = torch.stack([scores.tanh().softmax(0) @ rows, torch.zeros(4), table[1]])
        assert torch.allclose(found.vectors, expected, atol=1e-6)


def test_every_parent_gives_a_path_before_any_gives_two():
    # 3 has the roots 0 and 1; 5 has 3 and 4; 6 is an orphan.
    of_topics, steps = root_paths(ragged([[], [], [1], [0, 1], [2], [4, 3], []]), 2)
    found = [[steps[path].tolist() for path in of_topics[topic]] for topic in (3, 5, 6)]
    assert found == [[[0, 3], [1, 3]], [[0, 3, 5], [1, 2, 4, 5]], [[6]]]


def test_a_deep_lattice_has_few_and_short_paths():
    of_topics, steps = root_paths(
        ragged([[], [], *([n - n % 2 - 2, n - n % 2 - 1] for n in range(2, 4000))]), 4
    )
    assert (len(of_topics[3999]), np.diff(steps.offsets).max()) == (4, 24)


def test_hkn_encodes_each_item_and_topic_once_a_batch(problem):
    model, _ = untrained("hkn", problem, word_vectors="learnt")
    shown, sizes = CandidateBatch.of(problem.train, np.arange(5000)), {}
    for name, layer in (("items", model.over_title), ("topics", model.hierarchy.over_words)):
        layer.register_forward_hook(
            lambda _, given, __, name=name: sizes.setdefault(name, []).append(len(given[0]))
        )
    assert len(model(shown)) == 5000
    assert sizes == {"items": [len(problem.knowledge.titles)], "topics": [len(problem.knowledge.names)]}


def test_fm_is_the_sum_over_all_pairs_of_features(problem):
    model, shown = untrained("fm", problem, factors=3)
    table = torch.cat([torch.nn.init.normal_(field) for field in model.fields.tables]).detach().numpy()
    expected = [
        row @ table[:, -1]
        + sum(
            row[a] * row[b] * table[a, :-1] @ table[b, :-1] for a, b in combinations(np.flatnonzero(row), 2)
        )
        for row in hstack(model.fields.features(shown)).toarray()
    ]
    assert model(shown).tolist() == pytest.approx(expected, abs=1e-3)


def test_deepfm_adds_pairs_of_fields_to_an_mlp_on_the_same_vectors(problem):
    model, shown = untrained("deepfm", problem)
    vectors, linear = model.fields(shown)
    pairs = sum((vectors[:, a] * vectors[:, b]).sum(dim=1) for a, b in combinations(range(5), 2))
    assert torch.allclose(model(shown), linear + pairs + model.deep(vectors), atol=1e-5)


def test_the_wide_part_has_each_rows_products(problem):
    first, second = np.array([[1.0, 2], [0, 0], [0, 3]]), np.array([[0, 4.0, 5], [1, 1, 1], [7, 0, 0]])
    found = cross(csr_array(first), csr_array(second), 6).toarray()
    assert found.tolist() == [np.kron(a, b).tolist() for a, b in zip(first, second, strict=True)]
    model, shown = untrained("wide-deep", problem)
    model(shown).sum().backward()
    assert model.crosses.grad.any()


def test_dkn_is_a_convolution_over_words_entities_and_their_neighbours(problem):
    model, _ = untrained("dkn", problem, word_vectors="learnt", dimensions=4, filters=2)
    reader, knowledge = model.kcnn, problem.knowledge
    words, topics = (torch.from_numpy(numbers[7]) for numbers in aligned_channels(ClickInputs(knowledge)))
    assert set(topics.tolist()) - {0} == set(knowledge.item_topics[[7]].indices + 1)
    links = torch.tensor((knowledge.parents + knowledge.parents.T).toarray(), dtype=torch.float32)
    context = links / links.sum(dim=1, keepdim=True) @ reader.entities
    channels = torch.cat([reader.entity_map(reader.entities), reader.context_map(context)], dim=1).tanh()
    text = torch.cat([reader.words(words.numpy()), channels[topics - 1] * (topics > 0)[:, None]], dim=1)
    places = torch.cat([reader.over_words.weight, reader.over_topics.weight], dim=1).split(2)
    filters = [torch.stack(places[start : start + size], dim=2) for start, size in ((0, 1), (1, 2), (3, 3))]
    expected = [
        torch.conv1d(torch.nn.functional.pad(text.T, (0, kernel.shape[2] - 1)), kernel).relu().amax(dim=1)
        for kernel in filters
    ]
    assert torch.allclose(reader(np.array([3, 7, 9]))[1], torch.cat(expected), atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("negatives", [1, 20])
def test_probabilities_match_the_click_rate_however_few_negatives_are_drawn(problem, negatives):
    method = runner_for(entry_named("topic-rec", "fm"), negatives=negatives).fit(problem)
    assert method.score(problem.train).mean() == pytest.approx(problem.clicked.mean(), abs=0.015)
