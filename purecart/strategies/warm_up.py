"""Loading the engine before any property runs, since Hypothesis would count it against one."""

from purecart.data.build import dataset
from purecart.editing.refit import refit
from purecart.growing.cart import cart
from purecart.selection.cross_validation import fit


def warm_up() -> None:
    """Between them, these call every kernel in each of its forms."""
    data = dataset({"x": [0.0, 1.0, 2.0, 3.0]}, [0, 0, 1, 1])
    refit(fit(data, folds=2), on=data)
    cart(data, monotone={"x": 1}, of=1)
