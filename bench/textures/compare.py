"""Draws the swirl in SYCL on the host and the GPU, and in CUDA, and compares pictures and times."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

# A GPU keeps each of a bilinear filter's two weights in 8 bits.
PRECISION = 2 / 256


def draw(command: list[str], side: int) -> tuple[float, np.ndarray]:
    """The best time in microseconds, and the picture."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "picture")
        time = subprocess.check_output([*command, str(side), str(file)], text=True)
        return float(time), np.fromfile(file, np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sycl", help="swirl.cpp, built by icpx -fsycl -O2")
    parser.add_argument("cuda", help="swirl.cu, built by nvcc -O2")
    programs = parser.parse_args()
    on_host, on_gpu = (["urus", "run", "--adapter", it, programs.sycl] for it in ("host", "cuda"))

    difference = np.abs(draw(on_host, 512)[1] - draw(on_gpu, 512)[1]).max()
    print(f"host and GPU differ by at most {difference:.5f}; the filter allows {PRECISION:.5f}")
    for side in (1024, 4096, 8192):
        (ours, picture), (theirs, twin) = draw(on_gpu, side), draw([programs.cuda], side)
        difference = max(difference, np.abs(picture - twin).max())
        print(f"{side}²: {ours:.0f} µs against CUDA's {theirs:.0f} µs, {ours / theirs:.2f}×")
    if not difference <= PRECISION:
        raise SystemExit(f"the pictures differ by {difference}")


if __name__ == "__main__":
    main()
