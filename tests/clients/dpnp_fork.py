"""Lists the devices, and then has a pool of forked workers compute on the device that is named."""

import multiprocessing
import sys

import dpctl
import dpnp


def sum_of_squares(count: int) -> str:
    try:
        numbers = dpnp.arange(count, device=sys.argv[1])
        return str(int((numbers * numbers).sum()))
    except Exception:
        return "refused"


if __name__ == "__main__":
    assert dpctl.get_devices(device_type=sys.argv[1])
    with multiprocessing.get_context("fork").Pool(2) as workers:
        print(*workers.map(sum_of_squares, [4, 11]))
