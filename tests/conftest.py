import os

import pytest
from hypothesis import HealthCheck, Phase, settings

import purecart as pc

os.environ["MPLBACKEND"] = "agg"

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False
)
settings.register_profile("noshrink", settings.get_profile("quick"), phases=[Phase.generate])
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def loan():
    return pc.datasets.loan()


@pytest.fixture(scope="session")
def car():
    return pc.datasets.car()


@pytest.fixture(scope="session")
def credit():
    return pc.datasets.credit()


@pytest.fixture(scope="session")
def loan_tree(loan):
    return pc.cart(loan)


@pytest.fixture(scope="session")
def credit_tree(credit):
    return pc.cart(credit)
