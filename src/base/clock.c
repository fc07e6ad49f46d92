#include "base/clock.h"

#include "base/platform.h"

#include <time.h>

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(PLATFORM_CLOCK, &now);
    return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}
