"""Typed options: a method's settings and a task's protocol."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import NoneType
from typing import Any, Literal, Self, TypeAlias, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from socialbench.errors import InputError, unknown_name

Options: TypeAlias = Mapping[str, object]
"""Settings or protocol options, as a user gave them."""
_Base = TypeVar("_Base", bound="Settings")


@dataclass(frozen=True)
class Search:
    """The range worth tuning over, given as `Annotated[float, Search(0.1, 10, log=True)]`."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if not self.low < self.high or (self.log and self.low <= 0):
            raise ValueError(f"{self} needs low below high, and above zero on a log scale")


class Settings(BaseModel):
    """Subclass this with one documented field for each option."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def parse(cls, values: Mapping[str, object], kind: str) -> Self:
        """Validate what a user typed. `kind` names the options in messages, as in "onehot setting"."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown_name(kind, name, cls.model_fields)
        try:
            return cls.model_validate({name: cls._unset(name, value) for name, value in values.items()})
        except ValidationError as error:
            first = error.errors()[0]
            if not first["loc"]:
                raise InputError(f"{kind}s: {first['msg'].removeprefix('Value error, ')}.") from None
            name = str(first["loc"][0])
            if first["type"] == "missing":
                raise InputError(f"{kind} {name} is missing.") from None
            if choices := cls.choices(name):
                raise unknown_name(f"value of {name}", str(values[name]), choices) from None
            cause = first["msg"].removeprefix("Value error, ").lower()
            raise InputError(f"{kind} {name}={values.get(name)}: {cause}.") from None

    @classmethod
    def _unset(cls, name: str, value: object) -> object:
        """A command line and TOML have no None, so an option that may be None takes the word."""
        is_word = isinstance(value, str) and value.lower() == "none"
        return None if is_word and NoneType in get_args(cls.model_fields[name].annotation) else value

    @classmethod
    def choices(cls, name: str) -> tuple[str, ...]:
        annotation = cls.model_fields[name].annotation
        return get_args(annotation) if get_origin(annotation) is Literal else ()

    @classmethod
    def search_range(cls, name: str) -> Search | None:
        field = cls.model_fields[name]
        # In Annotated[float, Search(0, 1)] | None, it is inside the union.
        inner = (item for member in get_args(field.annotation) for item in get_args(member))
        return next((item for item in (*field.metadata, *inner) if isinstance(item, Search)), None)

    def only(self, base: type[_Base]) -> _Base:
        """The part of these settings that a base class declares."""
        return base(**{name: getattr(self, name) for name in base.model_fields})

    def is_changed(self, name: str) -> bool:
        return bool(getattr(self, name) != type(self).model_fields[name].default)

    def changed_from(self, defaults: "Settings") -> dict[str, Any]:
        default = defaults.model_dump(mode="json")
        return {
            name: value
            for name, value in self.model_dump(mode="json").items()
            if name not in default or value != default[name]
        }
