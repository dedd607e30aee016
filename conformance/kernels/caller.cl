// Needs callee.cl linked in.

uint triple(uint value);

kernel void triple_all(global uint *data) {
    size_t i = get_global_id(0);
    data[i] = triple(data[i]);
}
