#include "params.h"

__global__ void apply(Params p) { *p.x *= p.gain; }
