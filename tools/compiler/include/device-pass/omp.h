// Device passes have no OpenMP, and could not tell apart the variants of functions that its version 5 brings.
#pragma push_macro("_OPENMP")
#undef _OPENMP
#include_next <omp.h>
#pragma pop_macro("_OPENMP")
