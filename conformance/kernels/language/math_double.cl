#define T double
#define T3 double3
#define BITS ulong
#include "math.h"
