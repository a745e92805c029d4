struct Params {
#ifdef STATS
  long *counters;
#endif
  float *x;
  float gain;
};
__global__ void apply(Params p);
