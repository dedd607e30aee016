#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define T half
#define T3 half3
#define BITS ushort
#include "math.h"
