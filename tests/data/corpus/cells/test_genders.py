import pytest

from socialbench import InputError
from support.columns import read_labels


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("男|女|未知|保密|Unknown|prefer not to say", "男|女||||"),
        (
            "男|女|[未知]|Unknown.|N.A|not_specified|未知/保密|不便透露|.|Prefer not to respond",
            "男|女||||||||",
        ),
        ("m|f|n", "m|f|"),
        ("y|n", "y|n"),
        ("Male|女", "male|女"),
        (
            "男|男|M|man|♂️|男生|性别：男|Ｆ|女性|女性|female (f)|mujer",
            "男|男|男|男|男|男|男|女性|女性|女性|女性|女性",
        ),
        ("male|m|female|f", "m|m|f|f"),
        (
            "m|f|non-binary|non-binary|Non Binary|其他|other|brand",
            "m|f|non-binary|non-binary|non-binary|其他|other|brand",
        ),
        ("man|trans man|woman", "man|trans man|woman"),
        ("0|1|1.0|-1|2|m", "0|1|1|-1|2|m"),
        ("H|M", "h|m"),
        ("H|F|homme|homme", "homme|f|homme|homme"),
        ("m|m|male|f|mujer|mujer", "m|m|m|mujer|mujer|mujer"),
    ],
)
def test_genders(written, expected):
    assert read_labels("gender", written.split("|")) == expected.split("|")


@pytest.mark.parametrize("written", ["m|hombre|mujer", "m|h|f", "m|h|hombre"])
def test_an_m_that_may_be_a_woman_is_refused(written):
    with pytest.raises(InputError, match="row 1: gender 'm' may be male or mujer"):
        read_labels("gender", written.split("|"))


def test_changes_are_counted(caplog):
    read_labels("gender", ["男", "男", "m", "女", "保密", "未知"])
    assert "gender: 2 not given" in caplog.text
    assert "gender: 1 spelt in another way" in caplog.text
