import pytest

from support.columns import read_labels


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("北京 海淀区|北京|北京 其他|其他|其它", "北京|北京|北京||"),
        ("北京 海淀区|北京 None|None None", "北京|北京|"),
        ("IP属地：广东|发布于 四川|來自 廣東|IP属地：未知|IP属地：中国", "广东|四川|广东||"),
        (
            "广东省深圳市|中国香港|內蒙古自治區|广西壮族自治区南宁市|中国 浙江 杭州",
            "广东|香港|内蒙古|广西|浙江",
        ),
        ("浙江|杭州|深圳市南山区|海南州|Zhejiang|火星", "浙江|浙江|广东|青海|浙江|火星"),
        ("浙江|海外 美国|海外|日本|海外 其他", "浙江|海外|海外|海外|海外"),
        ("浙江|IP属地：美国|日本", "浙江|美国|日本"),
    ],
)
def test_a_column_with_provinces_is_read_by_province(written, expected):
    assert read_labels("region", written.split("|")) == expected.split("|")


@pytest.mark.parametrize(
    "written",
    [
        "北京|上海|深圳|广州|吉林|长春",
        "北京市|深圳市",
        "广东 深圳|广东 广州",
        "华北|华东|西南",
        "中国|美国|中国香港|台湾|其他",
        "north|south|other",
        "beijing|guangdong|other",
        "0|1|17",
    ],
)
def test_other_columns_stay_as_they_are(written):
    assert read_labels("region", written.split("|")) == written.split("|")


def test_the_spellings_of_a_city_merge():
    written = ["广州", "广州", "廣州市", "广东 广州", "深圳", "其他"]
    assert read_labels("region", written) == ["广州"] * 4 + ["深圳", ""]


def test_a_caption_without_a_colon_is_removed():
    assert read_labels("region", ["IP 广东", "ipswich"]) == ["广东", "ipswich"]
