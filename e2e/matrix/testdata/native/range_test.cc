#include <cstdio>
#include <cstdlib>

#include "range.h"

int main(int argc, char **argv) {
  range r = range_around(argc > 1 ? std::atoi(argv[1]) : 0, 3);
  std::printf("got %d to %d\n", r.low, r.high);
  return r.low == 28 && r.high == 34 ? 0 : 1;
}
