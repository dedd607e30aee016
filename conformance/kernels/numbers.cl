// The number types that a device may lack.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void divide_doubles(global double *data, double by) {
    data[get_global_id(0)] /= by;
}

kernel void square_halves(global half *data) {
    size_t i = get_global_id(0);
    data[i] *= data[i];
}

kernel void add_longs(global ulong *sum, ulong value) {
    atom_add(sum, value);
}
