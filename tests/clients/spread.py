"""A pytest plugin that keeps an even spread of the collected tests: `-p spread --spread 200`."""

from typing import Any


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--spread", type=int, required=True, help="about how many tests to keep")


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    items[:] = items[:: max(1, len(items) // config.getoption("spread"))]
