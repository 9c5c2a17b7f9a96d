// Processor time, which other work on the machine does not disturb.
#pragma once

#include <time.h>

static inline double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}
