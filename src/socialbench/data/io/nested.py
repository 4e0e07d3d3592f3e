"""Values that lie inside objects and lists, which a dotted key such as user.id names."""

from typing import Any


def nested_value(value: Any, path: str) -> Any:
    """Through a list, it is the list of each member's value; a number picks one member."""
    for key in path.split("."):
        if not isinstance(value, list):
            value = value.get(key) if isinstance(value, dict) else None
        elif key.isdecimal() and len(key) < 10:
            value = value[int(key)] if int(key) < len(value) else None
        else:
            found = [member.get(key) for member in value if isinstance(member, dict)]
            flat = [one for some in found for one in (some if isinstance(some, list) else [some])]
            value = [one for one in flat if one is not None] or None
    return value
