"""Three small public tables, each with its credit."""

from importlib.resources import as_file, files

from purecart.data.dataset import Dataset
from purecart.files.reading import read_csv

__all__ = ["car", "credit", "loan"]


def loan() -> Dataset:
    """Fifteen loan applications in Chinese, small enough to work by hand.

    From the article 决策树之剪枝原理与CART算法 (2019), which follows Li Hang's *Statistical
    Learning Methods*, without the article's salary column. It states no licence.
    """
    return _bundled("loan.csv", "类别")


def car() -> Dataset:
    """1,728 cars rated from six categories, with no noise.

    UCI Car Evaluation, by M. Bohanec (donated with B. Zupan, 1997), doi:10.24432/C5JP48,
    CC BY 4.0. A header row was added.
    """
    return _bundled("car.csv", "class")


def credit() -> Dataset:
    """1,000 credit risks, noisy enough to show what pruning is for.

    UCI German Credit, by H. Hofmann, doi:10.24432/C5NC77, CC BY 4.0. The values are spelt as in
    Weka's sample.
    """
    return _bundled("credit.csv", "class")


def _bundled(name: str, target: str) -> Dataset:
    with as_file(files(__name__) / name) as path:
        return read_csv(path, target=target)
