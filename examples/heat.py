"""Heat spreads through a plate whose top edge is held at 100 degrees."""

import dpnp

SIDE = 64
STEPS = 200

plate = dpnp.zeros((SIDE, SIDE), dtype=dpnp.float32)
plate[0] = 100

for _ in range(STEPS):
    neighbours = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    plate[1:-1, 1:-1] = 0.25 * neighbours

print(f"{plate.sycl_device.name}: the mean is {float(plate.mean()):.3f} degrees")
