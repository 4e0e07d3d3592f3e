"""Finding the Chinese province or region in the name of a place."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from socialbench.data.corpus.cells.gazetteer import CITIES, COUNTRIES, OTHER_NAMES, REGIONS
from socialbench.data.corpus.cells.missing import is_missing
from socialbench.text.tokens import normalise

ABROAD = "海外"
_REGION_OF = {province: region for region, provinces in REGIONS.items() for province in provinces.split()}
_PROVINCE_OF = {city: province for province, cities in CITIES.items() for city in cities.split()}


def _any_of(names: Iterable[str]) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


_CHINA = re.compile(r"^(?:中华人民共和国|中国(?:大陆|内地)?|china\b)\W*|\W{1,3}(?:中国|china)$")
_REGION = re.compile(rf"({_any_of(REGIONS)})(?:地?区)?(?:\W+|$)")
# 河北区 is in Tianjin, and 海南区 in Inner Mongolia.
_PROVINCE = re.compile(
    rf"(?!河北区|海南区)({_any_of([*_REGION_OF, *OTHER_NAMES])})(?![a-z])"
    r"(?:省|市|特别行政区|特区|地区|(?:壮族|回族|维吾尔族?)?自治区| province)?\W*"
)
_CITY = re.compile(rf"({_any_of(_PROVINCE_OF)})(?:(?:市|盟|地区|(?:.+自治)?州)\W*|\W+|$|(?=.{{2,}}[区县]$))")
_ABROAD = re.compile(r"(?:海外|国外|境外|overseas|abroad)\W*")
_COUNTRY = re.compile(rf"(?:{_any_of(COUNTRIES.split())})(?:\W|$)")
_OTHER = re.compile(r"(?:其他|其它)(?:地区)?(?:\W.*)?|others?|不限|")


class Place(NamedTuple):
    region: str = ""
    province: str = ""
    """A province, or `ABROAD`."""
    within: str = ""
    """The city, district or country, if one is named."""
    is_implied: bool = False
    """Whether the province goes unnamed, as in 深圳 or 美国."""


NOWHERE = Place()
"""What 其他 is, and China as a whole."""


def parse_place(label: str) -> Place | None:
    """None if the place is unknown."""
    name = _CHINA.sub("", normalise(label))
    if _OTHER.fullmatch(name):
        return NOWHERE
    if region := _REGION.match(name):
        return _in_china(name[region.end() :]) or Place(region[1])
    if abroad := _ABROAD.match(name):
        return Place("", ABROAD, _within(name[abroad.end() :]))
    return Place("", ABROAD, name, is_implied=True) if _COUNTRY.match(name) else _in_china(name)


def chinese_region(label: str) -> str | None:
    """One of the seven regions. It is "" abroad and for 其他, and None if the place is unknown."""
    place = parse_place(label) if label else None
    return None if place is None else place.region


def _in_china(name: str) -> Place | None:
    if city := _CITY.match(name):
        province = _PROVINCE_OF[city[1]]
        return Place(_REGION_OF[province], province, _within(name), is_implied=True)
    if named := _PROVINCE.match(name):
        province = OTHER_NAMES.get(named[1], named[1])
        return Place(_REGION_OF[province], province, _within(name[named.end() :]))
    return None


def _within(name: str) -> str:
    """Weibo writes 北京 其他 for Beijing with no district."""
    return "" if _OTHER.fullmatch(name) or is_missing(name) else re.sub(r"[\W市]", "", name)
