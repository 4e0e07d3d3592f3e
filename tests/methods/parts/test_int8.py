"""The int8 product is near the exact one, whatever the batch, and no sum of it overflows."""

import pytest
import torch

from socialbench.methods.parts.encoders import int8
from socialbench.methods.parts.encoders.settings import EncoderSettings

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not int8.is_supported(), reason="it needs AVX2")]


def normal(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


@pytest.mark.parametrize(("inputs", "outputs"), [(384, 48), (200, 37), (1, 1)])
def test_a_product_of_any_size_is_near_the_exact_one(inputs, outputs):
    rows, weight, bias = normal(3, 91, inputs), normal(outputs, inputs), normal(outputs)
    exact = rows @ weight.T
    assert (int8.Int8Linear(weight, bias)(rows) - bias - exact).norm() < 0.025 * exact.norm()


@pytest.mark.parametrize("pattern", [[1.0], [1.0, 1, 0, 0], [1.0, 1] + [0] * 126, [1.0, -1], [0.0, 0, 3, 1]])
def test_no_sum_overflows_where_the_inputs_equal_the_weights(pattern):
    row = torch.tensor(pattern).repeat(256 // len(pattern))
    rows = torch.stack([row, -row])
    assert int8.Int8Linear(rows, None)(rows) == pytest.approx(rows @ rows.T, rel=0.04)


def test_a_row_does_not_depend_on_its_batch():
    linear, rows = int8.Int8Linear(normal(32, 256), None), normal(150, 256)
    rows[0], rows[1], rows[2, 200] = 1e6, 0, torch.nan
    together = linear(rows)
    assert not together[1].any()
    assert together[2].isnan().all()
    assert all(torch.equal(linear(rows[row]), together[row]) for row in (0, 3, 129, 149))


def test_an_outlier_coarsens_only_its_own_block():
    weight, rows = normal(32, 256), normal(9, 256)
    weight[:, :128], rows[:, 0] = 0, 1e4
    assert (int8.Int8Linear(weight, None)(rows) - rows @ weight.T).norm() < 0.025 * (rows @ weight.T).norm()


@pytest.mark.parametrize(
    ("precision", "has_bfloat16", "has_avx2", "dtype"),
    [
        ("auto", False, True, torch.int8),
        ("auto", True, True, torch.bfloat16),
        ("auto", False, False, torch.float32),
        ("float32", False, True, torch.float32),
    ],
)
def test_only_auto_chooses_int8(precision, has_bfloat16, has_avx2, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bfloat16})
    monkeypatch.setattr(int8, "is_supported", lambda: has_avx2)
    assert EncoderSettings(device="cpu", precision=precision).encoder_args("model")[2] == dtype
