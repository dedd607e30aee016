#define T float
#define T3 float3
#define BITS uint
#include "math.h"
