void __assert_fail(constant char *expression, constant char *file, uint line, constant char *function);

kernel void formats(int number, global int *status) {
    *status = printf("%d %5u|%-4hhx|%+.2f %e %c %8.3s|%%|%ld\n", -number, number, (char)-number, 1.5f * number,
                     2.5, 'a' + number, number > 2 ? "longer" : "short", -(long)number << 40);
    printf("%v3hld %.1v2hlf %#v2hhx\n", (int3)(1, -2, number), (float2)(0.5f, number), (uchar2)(255, 16));
}

kernel void chatter(global uint *refused) {
    if (printf("line %06u\n", (uint)get_global_id(0)) != 0) atomic_inc(refused);
}

kernel void check(global uint *data) {
    size_t i = get_global_id(0);
    if (data[i] == 0) __assert_fail("data[i] != 0", "check.cpp", 42, "void check()");
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[i] += 10;
}
