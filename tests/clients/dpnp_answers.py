"""Checks stock dpnp against NumPy on a device of an Urus platform.

usage: dpnp_answers.py cpu|gpu [MODULE]

MODULE is `dpnp` (the default) or `dpnp.tensor`.
"""

import argparse
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import dpctl
import numpy as np

SIZE = 100_003  # A prime, so that no work-group size divides it.

Operation = Callable[[ModuleType, Any, Any], Any]

# Each with the error allowed, in units of the type's epsilon times the largest expected value.
OPERATIONS: dict[str, tuple[Operation, int]] = {
    "add": (lambda xp, a, b: a + b, 0),
    "subtract": (lambda xp, a, b: a - b, 0),
    "multiply": (lambda xp, a, b: a * b, 0),
    "divide": (lambda xp, a, b: a / b, 3),
    "strided arithmetic": (lambda xp, a, b: a[::3] * 2 - b[::-3], 0),
    "sin": (lambda xp, a, b: xp.sin(a), 4),
    "sum": (lambda xp, a, b: xp.sum(b), 64),
    "argmax": (lambda xp, a, b: xp.argmax(a), 0),
    # NumPy adds one after another, which loses more than a parallel scan does.
    "cumsum": (lambda xp, a, b: xp.cumulative_sum(b), 256),
    "sort": (lambda xp, a, b: xp.sort(a), 0),
    "boolean mask": (lambda xp, a, b: a[a > b], 0),
}


def urus_device(kind: str) -> dpctl.SyclDevice:
    """The first device of a kind that takes SPIR-V through Urus."""
    for device in dpctl.get_devices(backend="opencl", device_type=kind):
        if device.sycl_platform.vendor == "Urus":
            return device
    sys.exit(f"no Urus {kind} among {dpctl.get_devices()}")


def agrees(got: np.ndarray, expected: np.ndarray, epsilons: int) -> bool:
    if (got.shape, got.dtype) != (expected.shape, expected.dtype):
        return False
    if epsilons == 0:
        return bool(np.array_equal(got, expected))
    allowed = epsilons * np.finfo(expected.dtype).eps * np.abs(expected).max()
    return bool(np.abs(got - expected).max() <= allowed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["cpu", "gpu"])
    parser.add_argument("module", nargs="?", default="dpnp")
    options = parser.parse_args()
    xp = importlib.import_module(options.module)
    device = urus_device(options.kind)
    print(f"{options.module} on {device.name} ({device.sycl_platform.name})")

    outcomes = []
    random = np.random.default_rng(0)
    for dtype in ("float32", "float64"):
        a = random.uniform(-10, 10, SIZE).astype(dtype)
        b = random.uniform(1, 2, SIZE).astype(dtype)
        ours = xp.asarray(a, device=device), xp.asarray(b, device=device)
        results = {
            "arange": (xp.arange(SIZE, dtype=dtype, device=device), np.arange(SIZE, dtype=dtype), 0)
        }
        for name, (operation, epsilons) in OPERATIONS.items():
            results[name] = operation(xp, *ours), operation(np, a, b), epsilons
        for name, (got, expected, epsilons) in results.items():
            outcomes.append(agrees(xp.asnumpy(got), np.asarray(expected), epsilons))
            print("ok    " if outcomes[-1] else "FAILED", name, dtype)

    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
