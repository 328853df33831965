"""An estimator's parameters, in scikit-learn's forms, as a grower's options."""

from collections.abc import Mapping
from inspect import isfunction
from math import ceil
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

import purecart as pc
from purecart.arrays import Array
from purecart.data.by_row import READERS
from purecart.data.tables import common_length, require_one_order
from purecart.growing.grow import Grower
from purecart.stage import require_one_of

NOT_THE_GROWERS = (
    "categorical",
    "class_weight",
    "ccp_alpha",
    "folds",
    "rule",
    "metric",
    "random_state",
)


def grower_for(parameters: Mapping[str, Any], data: pc.Dataset, seed: int) -> Grower:
    options = {k: v for k, v in parameters.items() if v is not None and k not in NOT_THE_GROWERS}
    method = options.pop("method", "cart")
    if not callable(method):
        require_one_of("method", method, "cart", "id3", "c45")
    for name in ("min_samples_split", "min_samples_leaf"):
        if isinstance(share := options.get(name), float | np.floating) and 0 < share <= 1:
            options[name] = ceil(share * data.sample_size)
    if options.get("criterion") == "log_loss":
        options["criterion"] = "entropy"
    if share := options.pop("min_weight_fraction_leaf", 0):
        if not 0 < share <= 0.5:
            raise ValueError(f"min_weight_fraction_leaf must be from 0 to 0.5; got {share!r}")
        sizes = np.ones(len(data)) if data.exposure is None else data.exposure
        total = data.total_weights @ sizes
        options["min_weight_leaf"] = max(share * total, options.get("min_weight_leaf", 0))
    if "monotonic_cst" in options:
        signs = _by_name(options.pop("monotonic_cst"), data.schema.names)
        options["monotone"] = signs | options.get("monotone", {})
    if "monotone" in options and len(data.schema.classes) in (1, 2):
        options.setdefault("of", data.schema.classes[-1])
    if "max_features" in options:
        options["seed"] = seed
    return _with_options(getattr(pc, method) if isinstance(method, str) else method, options)


def _with_options(method: Any, options: dict[str, Any]) -> Grower:
    """A stage or a function of the library takes further options; another grower takes none."""
    if isinstance(method, pc.Stage):
        method, options = method.function, {**method.options, **options}
    elif not (isfunction(method) and hasattr(method, "__wrapped__")):
        if options:
            raise ValueError(f"method= is a grower of your own, so give it {min(options)} yourself")
        return method  # type: ignore[no-any-return]
    grower: Grower = method(**options)
    return grower


def _by_name(signs: Any, names: tuple[str, ...]) -> dict[str, int]:
    if isinstance(signs, Mapping):
        return dict(signs)
    if len(signs) != len(names):
        raise ValueError(f"monotonic_cst needs a sign for each of the {len(names)} features")
    return dict(zip(names, signs, strict=True))


def weighted_by_class(class_weight: Any, X: Any, y: Array, weights: Any, task: str) -> Array:
    if task != "classification":
        raise ValueError("class_weight is for classification")
    by_class: Array = compute_sample_weight(class_weight, y)
    if weights is None:
        return by_class
    require_one_order({"X": X, "sample_weight": weights})
    common_length({"y": y, "sample_weight": (given := READERS["weights"](weights))})
    product: Array = by_class * given
    return product


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    return random_state or 0
