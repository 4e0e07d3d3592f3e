"""China's provinces and regions."""

from socialbench.data.corpus.cells.classes import read_category
from socialbench.data.corpus.cells.values import Column, Reader
from socialbench.text.tokens import normalise

PROVINCES = {
    "东北": "辽宁 吉林 黑龙江",
    "华北": "北京 天津 河北 山西 内蒙古",
    "华东": "上海 江苏 浙江 安徽 福建 江西 山东 台湾",
    "华中": "河南 湖北 湖南",
    "华南": "广东 广西 海南 香港 澳门",
    "西南": "重庆 四川 贵州 云南 西藏",
    "西北": "陕西 甘肃 青海 宁夏 新疆",
}
_NOWHERE = ("海外", "其他")
_REGION_OF = {
    name: region for region, provinces in PROVINCES.items() for name in (region, *provinces.split())
} | dict.fromkeys(_NOWHERE, "")


def region_reader(column: Column) -> Reader:
    return read_category


def chinese_region(place: str) -> str | None:
    """The region of a place that starts with a province or region. It is "" abroad, and None if unknown."""
    place = normalise(place)
    return next((region for name, region in _REGION_OF.items() if place.startswith(name)), None)
