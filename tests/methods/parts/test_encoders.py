"""Each encoder gives its library's own vectors, and a model that can't be used is named."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import open_clip
import pytest
import timm
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling

from socialbench import BenchError, InputError
from socialbench.cache.pretrained import locate
from socialbench.core.notes import taking_notes
from socialbench.methods.parts.encoders import clip_text, defaults, int8
from socialbench.methods.parts.encoders.backends import convert
from socialbench.methods.parts.encoders.bert_layer import Int8Layer
from socialbench.methods.parts.encoders.frozen import ImageEncoder, TextEncoder
from socialbench.methods.parts.encoders.images import View
from socialbench.registry import extras
from support.files import saved
from support.models import MINILM, RESNET

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")
CLIP = defaults.CLIP_TEXT["english"]
TEXTS = ["a cat", "a dog", "", "Mañana, CAFÉ 🙂 #tag", "今天下雨", "so long " * 400, "a <end_of_text> b"]
PICTURES = [Image.effect_mandelbrot((width, 90), (-2, -1, 1, 1), 50).convert("RGB") for width in (60, 200)]
VIEWS = [View("0"), View("1")]
needs_avx2 = pytest.mark.skipif(not int8.is_supported(), reason="int8 needs AVX2")


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("SOCIALBENCH_CACHE", str(tmp_path / "cache"))
    with torch.no_grad():
        yield


def read_media(key):
    return saved(PICTURES[int(key)])


def text_vectors(name, texts=TEXTS, dtype=torch.float32):
    return TextEncoder(str(name), CPU, dtype).encode(texts)


def image_encoder(name, dtype=torch.float32):
    return ImageEncoder(str(name), CPU, dtype)


def least_cosine(ours, theirs):
    return torch.cosine_similarity(torch.as_tensor(ours), torch.as_tensor(theirs)).min()


def copy_of(name, *left_out):
    return Path(shutil.copytree(locate(name).folder, "copy", ignore=shutil.ignore_patterns(*left_out)))


def tiny_clip(quick_gelu=True, **text):
    configuration = {
        "embed_dim": 16,
        "quick_gelu": quick_gelu,
        "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
        "text_cfg": {"width": 32, "heads": 4, "layers": 3, **text},
    }
    model, folder = open_clip.CLIP(**configuration).eval(), Path("tiny")
    for weight in model.parameters():
        weight.normal_(0, 0.3)
    folder.mkdir()
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": configuration}))
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    return model, folder


@pytest.mark.parametrize(
    "kind",
    [{}, {"quick_gelu": False}, {"no_causal_mask": True, "pool_type": "last"}, {"ls_init_value": 0.1}],
    ids=["as OpenAI's", "plain GELU", "not causal", "layer scale"],
)
@pytest.mark.parametrize("on_x86", [True, False])
def test_clip_text_without_padding_equals_the_plain_call(kind, on_x86, monkeypatch):
    if not on_x86:
        monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    model, folder = tiny_clip(**kind)
    assert text_vectors(folder) == pytest.approx(
        model.encode_text(open_clip.tokenize(TEXTS)).numpy(), abs=1e-4
    )


@pytest.mark.parametrize("change", ["gone", "other arguments", "other answer", "newer torch"])
def test_clip_text_does_without_private_operators_that_may_have_changed(change, monkeypatch):
    operator = {
        "other arguments": lambda inputs: inputs,
        "other answer": lambda inputs, weight, bias, *_: bias.expand(*inputs.shape[:-1], -1),
        "newer torch": lambda *_: pytest.fail("it was called"),
    }.get(change)
    operators = {"_reorder_linear_weight": lambda weight, size: weight, "_linear_pointwise": operator}
    model, folder = tiny_clip()
    theirs = model.encode_text(open_clip.tokenize(TEXTS)).numpy()
    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**operators if operator else {}))
    if change == "newer torch":
        monkeypatch.setattr(clip_text, "_NEWEST_TORCH_TRIED", (2, 0))
    assert text_vectors(folder) == pytest.approx(theirs, abs=1e-4)


@pytest.fixture(scope="module")
def real_clip():
    try:
        locate(CLIP)
    except BenchError as error:
        pytest.skip(f"CLIP's weights can't be had: {error}")
    model, transform = open_clip.create_model_from_pretrained("ViT-B-32-quickgelu", "openai")
    return model.eval(), transform


@pytest.mark.parametrize(
    ("dtype", "least"),
    [(torch.float32, 0.99999), (torch.bfloat16, 0.998), pytest.param(torch.int8, 0.99, marks=needs_avx2)],
)
def test_real_clip_text(real_clip, dtype, least):
    theirs = real_clip[0].encode_text(open_clip.tokenize(TEXTS))
    assert least_cosine(text_vectors(CLIP, dtype=dtype), theirs) > least


def test_real_clip_images(real_clip):
    model, transform = real_clip
    theirs = model.encode_image(torch.stack(list(map(transform, PICTURES))))
    assert least_cosine(image_encoder(CLIP).encode(VIEWS, read_media), theirs) > 0.99999


def test_a_sentence_encoder_equals_its_librarys_call():
    theirs = SentenceTransformer(str(locate(MINILM).folder), device="cpu").encode(TEXTS)
    assert text_vectors(MINILM) == pytest.approx(theirs, abs=1e-5)


@needs_avx2
def test_int8_is_near_float32_and_the_same_in_any_batch(monkeypatch):
    texts = TEXTS + [f"a {word}" for word in ["bird", "horse", "house", "river", "table"]]
    exact, together = text_vectors(MINILM, texts), text_vectors(MINILM, texts, torch.int8)
    assert 0.99 < least_cosine(together, exact) < 0.9999
    monkeypatch.setenv("SOCIALBENCH_CACHE", "other")
    encoder = TextEncoder(MINILM, CPU, torch.int8)
    assert np.array_equal(np.concatenate([encoder.encode([text]) for text in texts]), together)


@pytest.mark.parametrize("dtype", [torch.float32, pytest.param(torch.int8, marks=needs_avx2)])
def test_a_users_own_pooling_prompt_and_dense_layer_are_kept(dtype):
    modules = [SentenceTransformer(str(locate(MINILM).folder))[0], Pooling(384, "cls"), Dense(384, 50)]
    model = SentenceTransformer(modules=modules, prompts={"query": "query: "}, default_prompt_name="query")
    model.save("own", create_model_card=False)
    assert least_cosine(text_vectors("own", TEXTS[:5], dtype), model.encode(TEXTS[:5])) > 0.99


@needs_avx2
@pytest.mark.parametrize(
    ("kind", "changes", "is_fused"),
    [
        ("bert", {}, True),
        ("roberta", {}, True),
        ("xlm-roberta", {"num_attention_heads": 64}, True),
        ("bert", {"hidden_act": "relu"}, False),
        ("bert", {"is_decoder": True}, False),
        ("bert", {"intermediate_size": 100}, False),
        ("mpnet", {}, False),
    ],
    ids=str,
)
def test_a_transformer_in_int8_gives_its_own_states(kind, changes, is_fused):
    size = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4}
    configuration = transformers.AutoConfig.for_model(kind, vocab_size=50, **size | changes)
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(configuration).eval()
    for weight in model.parameters():
        weight += 0.1 * torch.randn(weight.shape)
    batches = [torch.randint(2, 50, shape) for shape in ((9, 19), (2, 150), (1, 1))]
    exact = [model(tokens).last_hidden_state for tokens in batches]
    convert(model, CPU, torch.int8)
    assert isinstance(model.encoder.layer[0].forward, Int8Layer) == is_fused
    for tokens, states in zip(batches, exact, strict=True):
        assert 0 < (model(tokens).last_hidden_state - states).norm() < 0.06 * states.norm()


def test_images_stay_in_float32():
    with taking_notes() as notes:
        vectors = image_encoder(RESNET, torch.int8).encode(VIEWS, read_media)
    assert notes.hardware["precision"] == "float32"
    assert np.array_equal(vectors, image_encoder(RESNET).encode(VIEWS, None))


def test_bert_gives_the_mean_of_its_states():
    folder = copy_of(MINILM, "modules.json")
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS[3], return_tensors="pt")
    theirs = transformers.AutoModel.from_pretrained(folder)(**tokens).last_hidden_state.mean(dim=1)
    assert text_vectors(folder)[3] == pytest.approx(theirs[0].numpy(), abs=1e-5)


def test_a_vocabulary_without_capitals_gets_lower_case():
    folder = copy_of(MINILM, "modules.json")
    transformers.AutoTokenizer.from_pretrained(folder, do_lower_case=False).save_pretrained(folder)
    assert transformers.AutoTokenizer.from_pretrained(folder).tokenize("Cat") == ["[UNK]"]
    capital, plain = text_vectors(folder, ["Cat", "cat"])
    assert capital == pytest.approx(plain, abs=1e-5)


def test_a_backbone_gives_its_pooled_features_and_its_grid():
    model = timm.create_model(f"local-dir:{locate(RESNET).folder}", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    pixels, encoder = torch.stack(list(map(transform, PICTURES))), image_encoder(RESNET)
    assert encoder.encode(VIEWS, read_media) == pytest.approx(model(pixels).numpy(), abs=1e-4)
    regions = encoder.regions(VIEWS, read_media)
    assert regions.shape == (2, 49, 512)
    assert regions[:, 2 * 7 + 5] == pytest.approx(model.forward_features(pixels)[..., 2, 5].numpy(), abs=1e-4)
    assert np.array_equal(image_encoder(RESNET).regions(VIEWS, None), regions)


def test_the_pass_for_regions_also_keeps_the_vectors_and_their_cost(monkeypatch):
    alone = image_encoder(RESNET).encode(VIEWS, read_media)
    monkeypatch.setenv("SOCIALBENCH_CACHE", "other")
    image_encoder(RESNET).regions(VIEWS, read_media)
    with taking_notes() as notes:
        assert np.array_equal(image_encoder(RESNET).encode(VIEWS, None), alone)
    assert notes.reused_seconds > 0


CHINESE_TEXTS = ["今天下雨", "猫 Cat", "好" * 139 + "猫", "好" * 139 + "狗"]
PRECISIONS = {torch.float32: 0.9999, torch.bfloat16: 0.99}


def test_the_hubs_chinese_clip_equals_transformers_call_and_needs_no_other_extra(monkeypatch):
    """The published weights were not available, so this shows the path, and not the vectors' quality."""
    size = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    configuration = transformers.ChineseCLIPConfig(
        text_config=size | {"vocab_size": 20, "initializer_range": 0.2},
        vision_config=size | {"image_size": 32, "patch_size": 16},
        projection_dim=16,
    )
    model = transformers.ChineseCLIPModel(configuration).eval()
    # The files of the published repository, which has both formats and names no tokeniser.
    configuration.save_pretrained("cn")
    torch.save(model.state_dict(), "cn/pytorch_model.bin")
    Path("cn/clip_cn_vit-b-16.pt").touch()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cat", *"今天下雨猫好狗"]
    Path("cn/vocab.txt").write_text("\n".join(words), encoding="utf-8")
    resizing = {"do_center_crop": False, "size": {"height": 32, "width": 32}}
    Path("cn/preprocessor_config.json").write_text(
        json.dumps(resizing | {"feature_extractor_type": "ChineseCLIPFeatureExtractor"})
    )
    tokens = transformers.AutoTokenizer.from_pretrained("cn")(
        CHINESE_TEXTS, padding=True, return_tensors="pt"
    )
    assert tokens["input_ids"][1, :4].tolist() == [2, 10, 5, 3]
    pixels = transformers.ChineseCLIPImageProcessor(**resizing)(PICTURES, return_tensors="pt")
    theirs = model(**tokens, **pixels)
    monkeypatch.setattr(extras, "is_installed", lambda extra: extra == "neural")
    for dtype, least in PRECISIONS.items():
        assert least_cosine(text_vectors("cn", CHINESE_TEXTS, dtype), theirs.text_embeds) > least
        assert least_cosine(image_encoder("cn", dtype).encode(VIEWS, read_media), theirs.image_embeds) > least
    assert not np.array_equal(*text_vectors("cn", CHINESE_TEXTS[2:]))


@pytest.mark.parametrize(
    ("file", "architecture"),
    [("rn50", "RN50@RBT3-chinese"), ("vit-b-16", "ViT-B-16@RoBERTa-wwm-ext-base-chinese")],
    ids=["ResNet", "ViT"],
)
def test_a_cn_clip_checkpoint_with_random_weights_equals_its_librarys_call(
    file, architecture, capsys, monkeypatch
):
    pytest.importorskip("cn_clip", reason="tox -e slow installs it")
    from cn_clip.clip import image_transform, tokenize
    from cn_clip.clip.utils import create_model

    model = create_model(architecture).eval()
    Path("cn").mkdir()
    torch.save({"state_dict": model.state_dict()}, f"cn/clip_cn_{file}.pt")
    texts = model.float().encode_text(tokenize(CHINESE_TEXTS, 160))
    images = model.encode_image(torch.stack(list(map(image_transform(), PICTURES))))
    capsys.readouterr()
    # Each load would draw up to 188 million weights, which the checkpoint then replaces.
    for draw in ("normal_", "uniform_"):
        monkeypatch.setattr(torch.Tensor, draw, lambda weights, *_, **__: weights.zero_())
    for dtype, least in PRECISIONS.items():
        assert least_cosine(text_vectors("cn", CHINESE_TEXTS, dtype), texts) > least
        assert least_cosine(image_encoder("cn", dtype).encode(VIEWS, read_media), images) > least
    assert not np.array_equal(*text_vectors("cn", CHINESE_TEXTS[2:]))
    assert capsys.readouterr().out == ""


def test_chinese_clip_without_its_extra_gives_the_install_command(monkeypatch):
    Path("cn").mkdir()
    Path("cn/clip_cn_vit-b-16.pt").touch()
    monkeypatch.setattr(extras, "is_installed", lambda extra: False)
    with pytest.raises(InputError, match=r'pip install "\.\[chinese-clip\]"'):
        text_vectors("cn")


@pytest.mark.parametrize("left_out", [(), ("modules.json",)], ids=["sentences", "bert"])
def test_missing_weights_are_never_filled_at_random(left_out):
    weights = copy_of(MINILM, *left_out) / "model.safetensors"
    kept = {name: weight.clone() for name, weight in load_file(weights).items() if "layer.5." not in name}
    save_file(kept, weights, {"format": "pt"})
    with pytest.raises(InputError, match=r"model copy: its weights lack encoder\.layer\.5"):
        text_vectors("copy")


@pytest.mark.parametrize(
    ("left_out", "message"),
    [(["*.safetensors"], "has no weights"), (["tokenizer.json", "vocab.txt"], "could not load")],
)
def test_an_incomplete_folder_is_named(left_out, message):
    with pytest.raises(InputError, match=message) as error:
        text_vectors(copy_of(MINILM, *left_out))
    assert "model copy" in str(error.value)


def test_a_model_of_the_wrong_kind_is_named():
    with pytest.raises(InputError, match=f"{RESNET} can't be the text_encoder"):
        text_vectors(RESNET)
    with pytest.raises(InputError, match=f"{MINILM} can't be the image_encoder"):
        image_encoder(MINILM)
    with pytest.raises(InputError, match="tiny has no grid"):
        image_encoder(tiny_clip()[1]).regions(VIEWS, read_media)


ENGLISH = ["I think we should leave before the rain starts", "what a lovely morning for a walk"] * 10
SPANISH = ["creo que deberíamos salir antes de que llueva", "qué mañana tan bonita para pasear"] * 10
CHINESE = ["今天下雨了 http://t.example/AbC @some_one", "新买的 iPhone 真好用"] * 10


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (ENGLISH + ["🙂", "123"] * 20, "english"),
        (CHINESE + ENGLISH[:8], "chinese"),
        (CHINESE + ENGLISH, "partly english"),
        (SPANISH, "other"),
        (["今日は雨が降っています"] * 10, "other"),
        ([], "english"),
    ],
    ids=["English", "Chinese", "both", "Spanish", "Japanese", "nothing"],
)
def test_the_language_that_chooses_the_default(texts, language):
    assert defaults.language(texts) == language
