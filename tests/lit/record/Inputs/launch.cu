#include "params.h"

void run(Params p) { apply<<<1, 32>>>(p); }
