import html
import re
from collections import defaultdict
from xml.etree import ElementTree

import pandas as pd

from socialbench.core.papers import Paper
from socialbench.data.corpus import Corpus
from socialbench.data.dataset import Dataset, DatasetCard, Files, Source

_MENTION = re.compile(r"(?<!\w)@([A-Za-z0-9_]{1,15})")
_MENTIONS_IN_A_ROW = re.compile(r"(?<!\w)(?:@[A-Za-z0-9_]{1,15})+")
_PARTS = {"training": ("train", ";"), "test": ("test", ":::")}


def convert(files: Files) -> Corpus:
    authors = sorted(
        (*line.split(separator), split, folder)
        for folder, (split, separator) in _PARTS.items()
        for line in files[f"{folder}/truth.txt"].decode().split()
    )
    posts: list[tuple[int, str]] = []
    users, mentions = [], defaultdict(list)
    for number, (author, gender, country, split, folder) in enumerate(authors):
        users.append((number, gender, country, split))
        for document in ElementTree.fromstring(files[f"{folder}/{author}.xml"]).iter("document"):
            text = document.text or ""
            for handle in set(map(str.lower, _MENTION.findall(text))):
                mentions[number, handle].append(f"row {len(posts) + 1}")
            posts.append((number, _MENTIONS_IN_A_ROW.sub(" ", html.unescape(text))))
    follows = pd.DataFrame(
        [(*edge, tweets) for edge, tweets in sorted(mentions.items())],
        columns=["user_id", "handle", "post_ids"],
    )
    # A handle that one author alone mentions joins nobody to anybody.
    follows = follows[follows.duplicated("handle", keep=False)]
    follows["follows_id"] = len(users) + pd.factorize(follows.pop("handle"))[0]
    return Corpus(
        users=pd.DataFrame(users, columns=["user_id", "gender", "region", "split"]),
        posts=pd.DataFrame(posts, columns=["user_id", "text"]),
        follows=follows,
    )


PAN17_ES = Dataset(
    DatasetCard(
        about="The Spanish training set of PAN 2017 author profiling: 419,998 tweets by 4,200 authors, "
        "balanced over two genders and seven countries. The test authors come from that set too, so scores "
        "are not those of the official test set. Mentions are taken out of the text, and handles that two "
        "or more authors mention make the graph.",
        credit="Rangel, Rosso, Potthast and Stein, PAN 2017 author profiling; a third party's copy.",
        terms="The copy states no licence. Treat it as for research only, and do not pass it on.",
        labels="The organisers' truth files. Hashtags are the authors' own.",
        split="This copy has 2,800 training and 1,400 test authors. For hashtags, a random 20% of the posts "
        "are the test, and the graph lacks the edges that only they give.",
        papers=(
            Paper(
                "Overview of the 5th Author Profiling Task at PAN 2017: Gender and Language Variety "
                "Identification in Twitter",
                ("Rangel, Francisco", "Rosso, Paolo", "Potthast, Martin", "Stein, Benno"),
                2017,
                conference="Working Notes of CLEF 2017 - Conference and Labs of the Evaluation Forum",
            ),
        ),
    ),
    Source(
        "iborraalex/SocialMedia",
        "7d2f4b564d8d2f375634deafb231b79f74cee70b",
        ("training/*.xml", "training/truth.txt", "test/*.xml", "test/truth.txt"),
        "7120be1a9268844b36dfd436d48617481cb03d015db604422af6da1cd06cbe9d",
    ),
    convert,
)
