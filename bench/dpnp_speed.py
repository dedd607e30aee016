"""Times `dpnp.tensor` on an Urus device beside a peer, in alternating batches in one process.

On a GPU the peer is PyTorch, and the times are those of the device, as PyTorch's profiler sees
them. On a CPU it is `dpnp.tensor` on Intel's OpenCL runtime.
"""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dpctl
import dpnp.tensor
import numpy as np

BATCHES = 5
CALLS = 10
# Time enough for one operation's kernels to get their variants.
SETTLING_SECONDS = 0.5

# Each takes the library and square matrices.
Operation = Callable[..., Any]
ON_A_GPU: dict[str, Operation] = {
    "add": lambda xp, a, b: a + b,
    "add two shifted slices": lambda xp, a, b: a[1:, 1:] + b[:-1, :-1],
    "multiply by a row": lambda xp, a, b: a * b[0],
    "multiply by a column": lambda xp, a, b: a * b[:, :1],
    "sum": lambda xp, a, b: xp.sum(a),
    "sum along axis 0": lambda xp, a, b: xp.sum(a, axis=0),
    "sum along axis 1": lambda xp, a, b: xp.sum(a, axis=1),
    "argmax": lambda xp, a, b: xp.argmax(a),
    "cumsum": lambda xp, a, b: running_sum(xp, xp.reshape(a, (-1,))),
    "boolean mask": lambda xp, a, b: a[a > b],
    "where": lambda xp, a, b: xp.where(a > b, a, b),
}
# These write to a third matrix, or the peer's time would mostly be that of new pages.
ON_A_CPU: dict[str, Operation] = {
    "add": lambda xp, a, b, out: xp.add(a, b, out=out),
    "sin": lambda xp, a, b, out: xp.sin(a, out=out),
    "cos": lambda xp, a, b, out: xp.cos(a, out=out),
    "exp": lambda xp, a, b, out: xp.exp(a, out=out),
    "log": lambda xp, a, b, out: xp.log(a, out=out),
    "pow": lambda xp, a, b, out: xp.pow(a, b, out=out),
}


def running_sum(xp: Any, values: Any) -> Any:
    return xp.cumulative_sum(values) if xp is dpnp.tensor else xp.cumsum(values, 0)


@dataclass
class Side:
    xp: Any
    inputs: list[Any]
    wait: Callable[[], None]
    download: Callable[[Any], Any]

    def run(self, operation: Operation) -> Any:
        for _ in range(CALLS):
            answer = operation(self.xp, *self.inputs)
        self.wait()
        return answer

    def wall_seconds(self, operation: Operation) -> float:
        start = time.perf_counter()
        self.run(operation)
        return (time.perf_counter() - start) / CALLS

    def device_seconds(self, operation: Operation) -> float:
        profiler = importlib.import_module("torch.profiler")
        with profiler.profile(activities=[profiler.ProfilerActivity.CUDA]) as profile:
            self.run(operation)
        return float(sum(it.device_time_total for it in profile.key_averages())) / 1e6 / CALLS


def find_device(kind: str, is_ours: bool) -> dpctl.SyclDevice:
    for device in dpctl.get_devices(backend="opencl", device_type=kind):
        if (device.sycl_platform.vendor == "Urus") == is_ours:
            return device
    raise SystemExit(f"there is no {kind} of {'Urus' if is_ours else 'the peer'}")


def sycl_side(device: dpctl.SyclDevice, inputs: list[np.ndarray]) -> Side:
    arrays = [dpnp.tensor.asarray(array, device=device) for array in inputs]
    return Side(dpnp.tensor, arrays, arrays[0].sycl_queue.wait, dpnp.tensor.asnumpy)


def peer_side(kind: str, inputs: list[np.ndarray]) -> Side:
    if kind == "cpu":
        return sycl_side(find_device(kind, is_ours=False), inputs)
    torch = importlib.import_module("torch")
    arrays = [torch.from_numpy(array).cuda() for array in inputs]
    return Side(torch, arrays, torch.cuda.synchronize, lambda it: it.cpu().numpy())


def compare(kind: str, dtype: str, order: int, operations: dict[str, Operation]) -> None:
    shape = (2 if kind == "gpu" else 3, order, order)
    inputs = list(np.random.default_rng(0).random(shape, np.float32).astype(dtype))
    sides = [sycl_side(find_device(kind, is_ours=True), inputs), peer_side(kind, inputs)]
    for name, operation in operations.items():
        exact = np.ravel(operation(np, *(array.astype(np.float64) for array in inputs)))
        # The error of a long sum depends on its order.
        tolerance = 1e-3 if "sum" in name else 1e-6
        for side in sides:
            answer = side.download(side.run(operation)).ravel()
            if not np.allclose(answer, exact, rtol=tolerance, atol=0):
                raise SystemExit(f"{side.xp.__name__} disagrees with NumPy on {name}")
    time.sleep(SETTLING_SECONDS * len(operations))
    seconds = Side.device_seconds if kind == "gpu" else Side.wall_seconds
    ratios = []
    for name, operation in operations.items():
        batches = [[seconds(side, operation) for side in sides] for _ in range(BATCHES)]
        ours, theirs = (statistics.median(times) * 1e3 for times in zip(*batches, strict=True))
        ratios.append(ours / theirs)
        print(
            f"{name + ', ' + dtype:32}{ours:9.3f} ms{theirs:9.3f} ms{ratios[-1]:7.2f}x", flush=True
        )
    print(f"{'geometric mean':56}{statistics.geometric_mean(ratios):7.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["cpu", "gpu"])
    kind = parser.parse_args().kind
    print(f"{find_device(kind, is_ours=True).name:32.32}{'Urus':>12}{'peer':>12}")
    if kind == "gpu":
        compare(kind, "float32", 8192, ON_A_GPU)
    else:
        for dtype in ["float32", "float64"]:
            compare(kind, dtype, 2048, ON_A_CPU)


if __name__ == "__main__":
    main()
