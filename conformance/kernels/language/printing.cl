kernel void print_formats(int number) {
    printf("%5u|%-4x|%+.2f %e %c %8.3s|%%|%ld\n", number, 85 * number, 1.5f * number, 2.5f, 'a' + number, "longer",
           -(long)number << 40);
    printf("%v3hld %.1v2hlf\n", (int3)(1, -2, number), (float2)(0.5f, number));
}
