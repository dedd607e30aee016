// What `assert` becomes in DPC++.
void __assert_fail(constant char *expression, constant char *file, uint line, constant char *function);

kernel void halve(global uint *data) {
    size_t i = get_global_id(0);
    if (data[i] % 2 != 0) __assert_fail("data[i] % 2 == 0", "halve.cpp", 42, "void halve()");
    data[i] /= 2;
}
