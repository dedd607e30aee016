"""The plate of heat.py, with a band of its rows on each MPI rank's GPU."""

import argparse

import dpctl
import dpnp
from mpi4py import MPI

from urus import sharing

SIDE = 64
STEPS = 200

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--pinned", action="store_true", help="for an MPI that is not GPU-aware")
memory = "host" if parser.parse_args().pinned else "device"

world = MPI.COMM_WORLD
above = world.rank - 1 if world.rank > 0 else MPI.PROC_NULL
below = world.rank + 1 if world.rank < world.size - 1 else MPI.PROC_NULL

# The ranks of one machine take its GPUs in turn.
gpus = dpctl.get_devices(device_type="gpu")
if not gpus:
    raise SystemExit("this example needs an NVIDIA GPU; `urus doctor` says why there is none")
number = world.Split_type(MPI.COMM_TYPE_SHARED).rank % len(gpus)

# The first and last rows are the plate's edges, or halos: copies of the neighbours' rows.
rows = len(range(world.rank, SIDE - 2, world.size))
band = dpnp.zeros((rows + 2, SIDE), dtype=dpnp.float32, device=gpus[number], usm_type=memory)
if above == MPI.PROC_NULL:
    band[0] = 100

# MPI reads and writes these rows where they are. Each use of one waits for dpnp's kernels.
top_halo, top, bottom, bottom_halo = (sharing.lend(band[row]) for row in (0, 1, -2, -1))

for _ in range(STEPS):
    neighbours = band[:-2, 1:-1] + band[2:, 1:-1] + band[1:-1, :-2] + band[1:-1, 2:]
    band[1:-1, 1:-1] = 0.25 * neighbours
    world.Sendrecv(top, dest=above, recvbuf=bottom_halo, source=below)
    world.Sendrecv(bottom, dest=below, recvbuf=top_halo, source=above)

total = world.reduce(float(band[0 if above == MPI.PROC_NULL else 1 : -1].sum()))
numbers = world.gather(number)
if world.rank == 0:
    print(f"the ranks have GPUs {numbers}")
    print(f"{band.sycl_device.name}: the mean is {total / SIDE**2:.3f} degrees")
