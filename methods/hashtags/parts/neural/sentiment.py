"""Frozen features of the sentiment of a post's frames and text."""

import numpy as np
from pydantic import Field
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Floats
from socialbench.problems.posts import Posts

from ....parts.encoders.frozen import ImageEncoder, TextEncoder
from ....parts.encoders.settings import EncoderSettings
from .features import FeatureExtractor, frames_of

EMOTIONS = (
    "joyful", "calm", "trusting", "loving", "hopeful", "surprising", "funny", "beautiful",
    "sad", "frightening", "angry", "disgusting", "lonely", "boring", "tense", "ugly",
)  # fmt: skip


class SentimentSettings(EncoderSettings):
    frame_sentiment: str | None = Field(default="timm/vit_base_patch32_clip_224.openai", min_length=1)
    """A CLIP model, which says how well each of sixteen emotions fits a frame; or none."""
    text_sentiment: str | None = Field(
        default="distilbert/distilbert-base-uncased-finetuned-sst-2-english", min_length=1
    )
    """A text model that was tuned for sentiment, whose vector is read; or none. The default is for English.
    """


def frame_sentiment(posts: Posts, extractor: FeatureExtractor, settings: SentimentSettings) -> Floats:
    """Posts by emotions: CLIP's cosines, averaged over the frames. NaN for a post without a frame."""
    scores = np.full((len(posts), len(EMOTIONS)), np.nan, np.float32)
    stills, clips, read_media = extractor.media(posts)
    frames = frames_of(posts, stills, clips)
    views = list(dict.fromkeys(view for post in frames for view in post))
    if settings.frame_sentiment and views:
        model = settings.encoder_args(settings.frame_sentiment)
        prompts = [f"a {emotion} picture" for emotion in EMOTIONS]
        phrases = normalize(TextEncoder(*model).encode(prompts).astype(float))
        fits = normalize(ImageEncoder(*model).encode(views, read_media).astype(float)) @ phrases.T
        of_view = dict(zip(views, fits, strict=True))
        for post, post_views in enumerate(frames):
            if post_views:
                scores[post] = np.mean([of_view[view] for view in post_views], axis=0)
    return scores


def text_sentiment(posts: Posts, settings: SentimentSettings) -> Floats:
    """Posts by features. NaN for a post without text."""
    if not settings.text_sentiment:
        return np.full((len(posts), 1), np.nan, np.float32)
    encoder = TextEncoder(*settings.encoder_args(settings.text_sentiment))
    return np.where((posts.text != "")[:, None], encoder.encode(posts.text.tolist()), np.nan)
