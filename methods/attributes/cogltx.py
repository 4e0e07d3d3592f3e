from functools import lru_cache
from itertools import islice
from typing import Annotated

import regex
import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.core.arrays import Ints
from socialbench.core.papers import Paper
from socialbench.core.settings import Search
from socialbench.problems.attributes import AttributeProblem

from ..parts.encoders.defaults import SENTENCES
from ..parts.neural.layers import Bag, SelfAttention, mlp
from .parts.neural.base import NeuralMethod, NeuralSettings, UserModel
from .parts.neural.inputs import TextInputSettings, text_input

_BLOCK_TOKENS = 63
_TOKEN = regex.compile(r"\p{Han}|[^\W\p{Han}]+|[^\w\s]")


class CogLtxSettings(NeuralSettings, TextInputSettings):
    budget: Annotated[int, Search(128, 2048, log=True)] = Field(default=512, gt=_BLOCK_TOKENS)
    """The tokens that the reasoner may read. A token is a word, a Chinese character or a mark."""
    steps: Annotated[int, Search(1, 4)] = Field(default=2, ge=1, le=16)
    """Rounds of recall. Each judges the posts beside those that the round before has kept."""
    trials: int = Field(default=4, ge=1, le=64)
    """How many of a user's posts are taken out in turn, at each training step, to teach the judge."""


def within_budget(scores: Tensor, costs: Tensor, candidates: Tensor, budget: float) -> Tensor:
    """A mask of the best-scored candidates whose costs together fit the budget."""
    order = scores.argsort(dim=1, descending=True, stable=True)
    fits = (costs * candidates).gather(1, order).cumsum(dim=1) <= budget
    return candidates & torch.zeros_like(candidates).scatter(1, order, fits)


def _block(text: str) -> str:
    return text[: max((token.end() for token in islice(_TOKEN.finditer(text), _BLOCK_TOKENS)), default=0)]


@lru_cache(maxsize=2**18)
def _cost(block: str) -> int:
    """The block's tokens, plus one for the separator after it."""
    return len(_TOKEN.findall(block)) + 1


class _Judge(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.project, self.context = nn.Linear(width, hidden), nn.Linear(hidden, hidden, bias=False)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(hidden, 1), nn.Flatten())

    def forward(self, blocks: Tensor, kept: Tensor) -> Tensor:
        """Each block's relevance logit, given the kept blocks. `blocks` have been through `project`."""
        relevance: Tensor = self.score(blocks + self.context(Bag(blocks, kept).mean())[:, None])
        return relevance


class _Reasoner(nn.Module):
    def __init__(self, width: int, settings: CogLtxSettings, classes: int) -> None:
        super().__init__()
        self.project, self.attend = nn.Linear(width, settings.hidden), SelfAttention(settings.hidden)
        self.classify = mlp(settings.hidden, settings.hidden, classes, settings.dropout)

    def forward(self, blocks: Tensor, kept: Tensor) -> Tensor:
        logits: Tensor = self.classify(self.attend(Bag(blocks, kept)).mean())
        return logits


class CogLtxModel(UserModel):
    def __init__(self, problem: AttributeProblem, settings: CogLtxSettings) -> None:
        super().__init__()
        self.settings, self.blocks = settings, text_input(problem, settings, SENTENCES, _block)
        self.judge = _Judge(self.blocks.width, settings.hidden)
        self.reasoner = _Reasoner(self.blocks.width, settings, len(problem.classes))

    def forward(self, users: Ints) -> Tensor:
        bag = self.blocks(users)
        kept = self.recall(users, Bag(self.judge.project(bag.vectors), bag.mask))
        logits: Tensor = self.reasoner(self.reasoner.project(bag.vectors), kept)
        return logits

    @torch.no_grad()
    def recall(self, users: Ints, judged: Bag) -> Tensor:
        texts, budget, steps = self.blocks.embeddings.of_user, self.settings.budget, self.settings.steps
        costs = self.blocks.per_post(users, lambda user: list(map(_cost, texts[user])), 0)
        costs = costs.to(judged.mask.device)
        # In training, noise lets the reasoner try posts that the judge has not yet learnt to value.
        noise = torch.randn(costs.shape, device=costs.device) * self.training
        kept = torch.zeros_like(judged.mask)
        for step in range(1, steps + 1):
            scores = (self.judge(judged.vectors, kept) + noise).masked_fill(kept, torch.inf)
            winners = within_budget(scores, costs, judged.mask, budget)
            rehearsed = self.judge(judged.vectors, winners) + noise
            kept = within_budget(rehearsed, costs, winners, budget * step / steps)
        return kept

    def loss(self, users: Ints, labels: Ints) -> Tensor:
        bag = self.blocks(users)
        judged, projected = self.judge.project(bag.vectors), self.reasoner.project(bag.vectors)
        kept = self.recall(users, Bag(judged, bag.mask))
        answers = torch.from_numpy(labels).to(kept.device)
        removed, increases = self._intervene(projected, kept, answers)
        valid = kept.gather(1, removed)
        relevance = (increases / increases[valid].abs().mean().nan_to_num().clamp(min=1e-6)).sigmoid()
        judge_loss = nn.functional.binary_cross_entropy_with_logits(
            self.judge(judged, kept).gather(1, removed), relevance, valid.float()
        )
        return nn.functional.cross_entropy(self.reasoner(projected, kept), answers) + judge_loss

    @torch.no_grad()
    def _intervene(self, projected: Tensor, kept: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
        """A sample of each user's kept blocks, and how far the reasoner's loss rises without each."""

        def loss(mask: Tensor) -> Tensor:
            return nn.functional.cross_entropy(self.reasoner(projected, mask), answers, reduction="none")

        removed = (torch.rand(kept.shape, device=kept.device) + kept).argsort(dim=1, descending=True)
        removed = removed[:, : self.settings.trials]
        self.reasoner.eval()
        without = [loss(kept.scatter(1, block[:, None], False)) for block in removed.T]
        increases = torch.stack(without, dim=1) - loss(kept)[:, None]
        self.reasoner.train()
        return removed, increases


class CogLtx(NeuralMethod):
    """A judge recalls a user's key posts within a token budget, by rounds of competition, rehearsal and
    decay, and a reasoner classifies those alone. The judge learns by intervention: a post is relevant if the
    reasoner's loss rises without it. A post is one block, of at most 63 tokens.

    Departures: the source fine-tunes two BERTs on the blocks' joined tokens. Here judge and reasoner are
    small networks over frozen sentence vectors, and the reasoner attends among blocks, not words.
    Interventions are sampled, and the loss's change gives a soft label in place of two thresholds.
    """

    settings: CogLtxSettings
    model_type = CogLtxModel
    papers = (
        Paper(
            "CogLTX: Applying BERT to Long Texts",
            ("Ding, Ming", "Zhou, Chang", "Yang, Hongxia", "Tang, Jie"),
            2020,
            conference="Advances in Neural Information Processing Systems 33",
        ),
    )
