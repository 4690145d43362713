#include "range.h"

// On x86 the callee pops the pointer to its result. Under -tailcallopt, LLVM 21 and earlier have
// the caller pop it again.
struct range range_around(int middle, int radius) { return (struct range){middle - radius, middle + radius}; }
