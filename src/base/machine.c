#include "base/machine.h"

#include <unistd.h>

int64_t machine_memory(void) {
    int64_t pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? pages * machine_page_bytes() : INT64_MAX;
}

int64_t machine_page_bytes(void) {
    return sysconf(_SC_PAGESIZE);
}
