// What caller.cl imports.

uint triple(uint value) {
    return 3 * value;
}
