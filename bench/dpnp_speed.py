"""Times `dpnp.tensor` on an Urus device beside a peer, in alternating batches in one process.

On a GPU the peer is CuPy. On a CPU it is `dpnp.tensor` on Intel's OpenCL runtime.
"""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import dpctl
import dpnp.tensor
import numpy as np
from dpnp_answers import urus_device

BATCHES = 9
CALLS = 10
OPERATIONS: dict[str, Callable[[ModuleType, Any, Any], Any]] = {
    "add": lambda xp, a, out: xp.add(a[0], a[1], out=out),
    "sin": lambda xp, a, out: xp.sin(a[0], out=out),
    "exp": lambda xp, a, out: xp.exp(a[0], out=out),
}


@dataclass
class Side:
    name: str
    xp: ModuleType
    inputs: list[Any]
    output: Any
    wait: Callable[[], None]

    def milliseconds(self, operation: str) -> float:
        """The time of one call, from a batch that is waited for once."""
        start = time.perf_counter()
        for _ in range(CALLS):
            OPERATIONS[operation](self.xp, self.inputs, self.output)
        self.wait()
        return (time.perf_counter() - start) * 1e3 / CALLS


def sycl_side(name: str, device: dpctl.SyclDevice, inputs: list[np.ndarray]) -> Side:
    arrays = [dpnp.tensor.asarray(array, device=device) for array in inputs]
    return Side(
        name, dpnp.tensor, arrays, dpnp.tensor.empty_like(arrays[0]), arrays[0].sycl_queue.wait
    )


def peer_side(kind: str, inputs: list[np.ndarray]) -> Side:
    if kind == "cpu":
        devices = dpctl.get_devices(backend="opencl", device_type="cpu")
        return sycl_side(
            "Intel", next(d for d in devices if d.sycl_platform.vendor != "Urus"), inputs
        )
    cupy = importlib.import_module("cupy")
    arrays = [cupy.asarray(array) for array in inputs]
    return Side("CuPy", cupy, arrays, cupy.empty_like(arrays[0]), cupy.cuda.Device().synchronize)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["cpu", "gpu"])
    kind = parser.parse_args().kind
    power = 28 if kind == "gpu" else 25
    inputs = list(np.random.default_rng(0).random((2, 1 << power), dtype=np.float32))
    device = urus_device(kind)
    sides = [sycl_side("Urus", device, inputs), peer_side(kind, inputs)]

    print(f"{device.name}, 2^{power} floats, median of {BATCHES} batches of {CALLS}")
    for operation, function in OPERATIONS.items():
        expected = function(np, inputs, None)
        for side in sides:
            side.milliseconds(operation)
            if not np.abs(side.xp.asnumpy(side.output) - expected).max() <= 1e-6:
                raise SystemExit(f"{side.name} gives the wrong {operation}")
        batches = [[side.milliseconds(operation) for side in sides] for _ in range(BATCHES)]
        ours, theirs = (statistics.median(times) for times in zip(*batches, strict=True))
        times = f"Urus {ours:.3f} ms, {sides[1].name} {theirs:.3f} ms"
        print(f"{operation}: {times}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
