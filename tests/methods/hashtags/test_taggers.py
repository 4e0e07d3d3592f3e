"""The hashtag methods that are torch models: each has a test that fails without its mechanism."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

import socialbench
from socialbench import Corpus
from socialbench.methods.hashtags.cnn_attention import triggers
from socialbench.methods.hashtags.coa_mn import hierarchical_attention
from socialbench.methods.hashtags.macon import ParallelAttention
from socialbench.methods.hashtags.parts.neural.history import EarlierPosts
from socialbench.methods.hashtags.parts.neural.layers import AlternatingAttention
from socialbench.methods.parts.neural.layers import Bag
from support.harness import entry_named, prepare, runner_for
from support.taggers import ANIMALS, COLOURS, SMALL, pictures


def test_untimed_posts_among_timed_ones_have_a_history_too():
    class Posts(SimpleNamespace):
        def __len__(self):
            return len(self.user)

    train = Posts(user=np.array([0, 0, 0, 1, 1, 1, 1]), time=np.array([*[np.nan] * 3, 4, 3, 2, 1]))
    earlier = EarlierPosts(train, 10)(train, np.arange(7))
    assert [earlier[row].tolist() for row in range(4)] == [[], [0], [0, 1], [6, 5, 4]]


def planted():
    """The text gives one of a post's tags, and only the image gives the other."""
    random = np.random.RandomState(0)
    colours, animals = random.choice(COLOURS, 240), random.choice(ANIMALS, 240)
    images = [f"{colour}{random.randint(3)}.png" for colour in colours]
    posts = {
        "user_id": random.randint(20, size=240),
        "text": [f"a {animal} here" for animal in animals],
        "image": images,
    }
    return Corpus(
        posts=pd.DataFrame(posts | {"tags": list(zip(colours, animals, strict=True))}), media=pictures()
    )


def run(name, corpus, protocol=None, **settings):
    return socialbench.run("hashtag", name, corpus, settings=SMALL | settings, protocol=protocol)


def fitted(name, problem, **settings):
    return runner_for(entry_named("hashtag", name), **SMALL | {"text_encoder": None} | settings).fit(problem)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lstm-cnn", "co-attention", "macon", "coa-mn", "amnn"])
def test_it_reads_both_modalities_and_loses_when_images_are_shuffled(name):
    whole, shuffled = (
        run(name, planted(), {"shuffle_images": shuffle}, epochs=8).metrics["map@10"]
        for shuffle in (False, True)
    )
    assert whole > 0.98
    assert shuffled < 0.9


def test_an_unreadable_image_counts_as_none():
    corpus = planted()
    broken = Corpus(media=corpus.media | {"red0.png": b"not an image"}, **corpus.tables)
    assert run("co-attention", broken, epochs=1).counts["images_unreadable"] == 1
    with pytest.raises(socialbench.DoesNotFitError, match="no training post has an image that can be read"):
        run("co-attention", Corpus(media=dict.fromkeys(corpus.media, b"no"), **corpus.tables))


def test_amnn_needs_only_one_modality():
    posts = planted().tables["posts"]
    for kept in (posts.drop(columns="text"), posts.drop(columns="image")):
        assert run("amnn", Corpus(posts=kept, media=pictures())).metrics["precision@1"] > 0.85
    with pytest.raises(socialbench.DoesNotFitError, match="needs text or images"):
        run("amnn", Corpus(posts=posts[["tags"]]))


def test_amnn_writes_tags_that_go_together():
    # The likeliest first tag is a or b, and the other always follows it.
    tags = ["a|b"] * 6 + ["c|d"] * 2 + ["c|e"] * 2
    experiment = prepare("hashtag", Corpus(posts=pd.DataFrame({"text": "same", "tags": tags * 30})))
    scores = fitted("amnn", experiment.problem, dropout=0).score(experiment.queries)[0]
    chance = dict(zip(experiment.problem.tags, scores, strict=True))
    first, second = sorted([chance["a"], chance["b"]])
    assert second > 1.25 * first
    assert second > 20 * chance["d"]


def test_trigger_words_lie_above_the_papers_threshold():
    scores = torch.tensor([[-0.5, -0.35, -0.25, 0.5, 0.9], [0.3, 0.3, 0, 0, 0], [0.0, 0, 0, 0, 0]])
    mask = torch.arange(5) < torch.tensor([4, 2, 0])[:, None]
    assert triggers(scores, mask, 0.8).int().tolist() == [[0, 0, 1, 1, 0], [1, 1, 0, 0, 0], [0] * 5]


@pytest.mark.parametrize("name", ["cnn-attention", "self-attention"])
def test_the_text_models_see_word_order(name):
    posts = pd.DataFrame({"text": ["dog bites man", "man bites dog"] * 60, "tags": ["usual", "news"] * 60})
    assert run(name, Corpus(posts=posts)).metrics["precision@1"] == 1


def test_the_local_channel_reaches_the_scores():
    experiment = prepare("hashtag", planted())
    every, few = (fitted("cnn-attention", experiment.problem, epochs=1, delta=delta) for delta in (1, 0))
    assert not np.allclose(every.score(experiment.queries), few.score(experiment.queries), atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cnn-attention", "co-attention"])
def test_the_defaults_learn_a_small_corpus_with_five_tags(name):
    random = np.random.RandomState(0)
    tags = random.choice([*ANIMALS, "fox"], 300)
    texts = [
        " ".join(random.permutation([tag, *(f"w{n}" for n in random.randint(200, size=8))])) for tag in tags
    ]
    corpus = Corpus(posts=pd.DataFrame({"text": texts, "tags": tags, "image": "red0.png"}), media=pictures())
    record = socialbench.run("hashtag", name, corpus, settings={"word_vectors": "learnt"})
    assert record.metrics["precision@1"] > 0.9


def bags():
    torch.manual_seed(0)
    return [Bag(torch.randn(1, size, 8), torch.ones(1, size, dtype=torch.bool)) for size in (3, 4, 3, 4)]


def test_in_co_attention_each_modality_steers_the_other():
    words, regions, other_words, other_regions = bags()
    layer = AlternatingAttention(8, 1)
    text, image = layer(words, regions)
    assert not torch.allclose(image, layer(other_words, regions)[1], atol=1e-3)
    assert not torch.allclose(text, layer(words, other_regions)[0], atol=1e-3)
    # Without co-attention, the result would be a part for the words plus a part for the regions.
    both = ParallelAttention(8)
    crossed = both(words, other_regions) + both(other_words, regions)
    assert not torch.allclose(both(words, regions) + both(other_words, other_regions), crossed, atol=1e-3)


def test_macon_learns_habits_from_earlier_posts_only():
    user = np.arange(400) % 40
    posts = pd.DataFrame(
        {"user_id": user, "text": "same", "image": "red0.png", "tags": [f"t{author % 8}" for author in user]}
    )
    corpus = Corpus(posts=posts.assign(time=np.arange(400)), media=pictures())
    assert run("macon", corpus).metrics["precision@1"] == 1
    assert run("macon", corpus, memory=0).metrics["precision@1"] < 0.2
    train = prepare("hashtag", corpus).problem.train
    model = fitted("macon", prepare("hashtag", corpus).problem, epochs=1, memory=3).model
    earlier = model.earlier(model.data.posts, np.arange(len(train)))
    ages = train.time[earlier.owners] - train.time[earlier.values]
    assert set(ages) == {40, 80, 120}


def test_the_memory_is_read_within_posts_then_among_the_allowed_ones():
    torch.manual_seed(0)
    vectors, guide = torch.randn(1, 3, 4, 8), torch.randn(8)
    mask = (torch.arange(4) < torch.tensor([4, 2, 4])[:, None])[None]
    posts = torch.stack([(words @ guide).softmax(0) @ words for words in (vectors[0, 0], vectors[0, 1, :2])])
    found = hierarchical_attention(
        Bag(vectors, mask), guide[None, None], torch.tensor([[[True, True, False]]])
    )
    assert torch.allclose(found[0, 0], (posts @ guide).softmax(0) @ posts, atol=1e-5)


def test_coa_mn_ranks_a_tag_that_it_was_given_only_after_training():
    words, random = [f"word{number}" for number in range(40)], np.random.RandomState(0)
    said = random.choice(words, 800)
    experiment = prepare(
        "hashtag",
        Corpus(posts=pd.DataFrame({"text": said, "tags": said, "image": "red0.png"}), media=pictures()),
    )
    method = fitted("coa-mn", experiment.problem, epochs=4, dimensions=32)

    def saying(*texts):
        return replace(experiment.queries.take(np.arange(len(texts))), text=np.array(texts, object))

    queries = saying("word1 word2", "word1", "word3", "word7 word8")
    assert method.score(queries).shape[1] == len(words)
    method.add_tag(saying(*["word1 word2"] * 16))
    scores = method.score(queries)
    ranks = (scores >= scores[:, [-1]]).sum(axis=1)
    assert ranks[:2].max() <= 3 < ranks[2:].min()
