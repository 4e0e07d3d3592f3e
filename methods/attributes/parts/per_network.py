"""Computing label-free features once for all the folds of a run."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

from socialbench.problems.attributes import Network

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def per_network(
    compute: Callable[Concatenate[Network, _Arguments], _Result],
) -> Callable[Concatenate[Network, _Arguments], _Result]:
    """Memoise results for as long as their network lives. A network has no labels, so this can't leak."""
    memo: WeakKeyDictionary[Network, dict[Hashable, _Result]] = WeakKeyDictionary()

    @wraps(compute)
    def memoised(network: Network, /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        results, key = memo.setdefault(network, {}), (arguments, tuple(keywords.items()))
        if key not in results:
            results[key] = compute(network, *arguments, **keywords)
        return results[key]

    return cast("Callable[Concatenate[Network, _Arguments], _Result]", memoised)
