"""Times dpnp's linear algebra beside PyTorch's: `urus run -- python linear_algebra.py [ORDER]`."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import dpnp
import numpy
import torch

ORDER = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
ROUNDS = 7
# A batch lasts about this many seconds, or one call.
BATCH = 0.05
RANDOM = numpy.random.default_rng(0)

Work = Callable[[Any, Any], Any]


def seconds(work: Callable[[], Any], finish: Callable[[], None], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    finish()
    return (time.perf_counter() - start) / calls


def device_seconds(work: Callable[[], Any], finish: Callable[[], None]) -> float:
    """The time of the FFT library's kernels in one call, as PyTorch's profiler sees them."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        seconds(work, finish, 5)
    kernels = [it for it in profile.key_averages() if "fft" in it.key]
    return float(sum(it.device_time_total for it in kernels)) / 5e6


def compare(name: str, matrix: Any, work: Work, on_device: bool = False) -> None:
    """`work` gives something that is the same for any right answer."""
    ours, theirs = dpnp.asarray(matrix, device="gpu"), torch.from_numpy(matrix).cuda()
    sides = [
        (lambda: work(dpnp, ours), ours.sycl_queue.wait),
        (lambda: work(torch, theirs), torch.cuda.synchronize),
    ]
    answers = [abs(dpnp.asnumpy(sides[0][0]())), sides[1][0]().abs().cpu().numpy()]
    ours_wide, theirs_wide = (it.astype(float) for it in answers)
    error = numpy.linalg.norm(ours_wide - theirs_wide) / numpy.linalg.norm(theirs_wide)
    once = seconds(*sides[1], 1)
    calls, rounds = max(1, int(BATCH / once)), ROUNDS if once < 0.5 else 1
    times = [
        [device_seconds(*side) if on_device else seconds(*side, calls) for side in sides]
        for _ in range(rounds)
    ]
    by_side = zip(*times, strict=True)
    medians = "".join(f"{statistics.median(side) * 1e3:10.3f} ms" for side in by_side)
    ratio = statistics.median(ours / theirs for ours, theirs in times)
    print(f"{name:24}{medians}{ratio:8.2f}x   differs by {error:.0e}", flush=True)


def main() -> None:
    plain = RANDOM.normal(size=(ORDER, ORDER)).astype("float32")
    positive = (plain + plain.T) / 2 + numpy.eye(ORDER, dtype="float32") * (4 * ORDER**0.5)
    small = RANDOM.normal(size=(1000, 8, 8)).astype("float32") + 8 * numpy.eye(8, dtype="float32")
    print(f"{'':24}{'dpnp':>13}{'PyTorch':>13}")
    for dtype in ["float16", "float32", "float64"]:
        compare(f"matmul, {dtype}", plain.astype(dtype), lambda _, a: a @ a)
    compare("matmul, 64 x 64", plain[:64, :64].copy(), lambda _, a: a @ a)
    compare("solve", positive, lambda x, a: x.linalg.solve(a, a[0]))
    compare("cholesky", positive, lambda x, a: x.linalg.cholesky(a))
    compare("qr", positive, lambda x, a: x.linalg.qr(a)[1])
    compare("eigh", positive, lambda x, a: x.linalg.eigh(a)[0])
    compare("svd", plain, lambda x, a: x.linalg.svd(a)[1])
    compare("inv, 1,000 of 8 x 8", small, lambda x, a: x.linalg.inv(a))
    compare("fft2", plain.astype("complex64"), lambda x, a: x.fft.fft2(a))
    compare("fft2, its transform", plain.astype("complex64"), lambda x, a: x.fft.fft2(a), True)


if __name__ == "__main__":
    main()
