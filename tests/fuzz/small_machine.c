/* In place of src/base/machine.c: so little memory that short inputs reach the limits that depend
 * on it, and that no input takes long. */
#include "base/machine.h"

int64_t machine_memory(void) {
    return 1 << 18;
}

int64_t machine_page_bytes(void) {
    return 4096;
}
