// llvm-spirv: --spirv-max-version=1.3
#define kernel __attribute__((intel_reqd_sub_group_size(8))) kernel
#include "sub_groups.cl"
