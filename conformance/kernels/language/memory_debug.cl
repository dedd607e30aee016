// clang: -O0 -g -fdebug-compilation-dir=. -fdebug-prefix-map=/usr/=
#include "memory.cl"
