// One step of heat through a square plate. Each work-item has one cell that is not on the edge.
kernel void spread(global float *next, global const float *now, int side) {
    int cell = (get_global_id(1) + 1) * side + get_global_id(0) + 1;
    next[cell] = 0.25f * (now[cell - side] + now[cell + side] + now[cell - 1] + now[cell + 1]);
}
