"""Reading regions. A column of Chinese places that has provinces is read by province."""

import re
from collections import Counter
from collections.abc import Collection

from socialbench.data.corpus.cells.classes import label_counts, merged_spellings, read_category, read_label
from socialbench.data.corpus.cells.gazetteer import CITY_PROVINCES, OUTSIDE_MAINLAND
from socialbench.data.corpus.cells.missing import is_missing, left_empty
from socialbench.data.corpus.cells.places import ABROAD, NOWHERE, Place, parse_place
from socialbench.data.corpus.cells.values import Changed, Column, Reader, value_of
from socialbench.text.tokens import normalise

_CAPTION = re.compile(
    r"^(?:(?:ip ?(?:[归歸]?[属屬]地|地址|所在地|location|(?=[:\u4e00-\u9fff]))|[发發][布佈][于於]|[来來]自"
    r"|所在地[区區]?|[现現]居地?|(?:地[区區]|location)(?= ?:))[ :]*)+"
)


def region_reader(column: Column) -> Reader:
    counts = label_counts(column, _without_caption)
    places = {label: place for label in counts if (place := parse_place(label))}
    if not _is_chinese(places, counts):
        # Among countries, or any other classes, "other" is a class too.
        places = {}
    changes = merged_spellings(counts, lambda label: _meaning(label, places.get(label)))
    if _has_provinces(places.values()):
        changes |= _by_province(places)
    nowhere = Changed("", "naming no region, as 其他 does, left empty")
    changes |= {label: nowhere for label, place in places.items() if place == NOWHERE}

    def read(text: str) -> str | Changed[str]:
        read_category(text)
        written = _without_caption(text)
        change = changes.get(value_of(written), written)
        return written if value_of(change) == value_of(written) else change

    return read


def _without_caption(text: str) -> str | Changed[str]:
    label = read_label(text)
    bare = _CAPTION.sub("", value_of(label))
    # A province and a city may each have a placeholder, as in None None.
    if all(map(is_missing, bare.split())):
        return left_empty(text, "")
    if bare == value_of(label):
        return label
    return Changed(value_of(read_label(bare)), "with a caption such as IP属地, now removed")


def _is_chinese(places: dict[str, Place], counts: Counter[str]) -> bool:
    """Whether most rows name a known place in Chinese, and some of those are on the mainland."""
    known = {label: place for label, place in places.items() if not label.isascii()}
    has_mainland = any(place.region and place.province not in OUTSIDE_MAINLAND for place in known.values())
    return has_mainland and 2 * sum(counts[label] for label in known) > counts.total()


def _has_provinces(places: Collection[Place]) -> bool:
    """北京 is a city beside 深圳, and a province beside 北京 海淀区."""
    in_china = [place for place in places if place.region and place.province]
    whole = {place.province for place in in_china if not place.within}
    has_parts = any(place.within and not place.is_implied for place in in_china)
    return bool(whole if has_parts else whole.difference(CITY_PROVINCES))


def _by_province(places: dict[str, Place]) -> dict[str, Changed[str]]:
    """Countries stay classes, unless the column also has the class that holds them all."""
    has_abroad = any(place.province == ABROAD and not place.is_implied for place in places.values())
    return {
        label: Changed(place.province or place.region, "such as 北京 海淀区 or 广东省, read by province")
        for label, place in places.items()
        if place.region or has_abroad
    }


def _meaning(label: str, place: Place | None) -> object:
    return place._replace(is_implied=False) if place else normalise(label).rstrip(".。")
