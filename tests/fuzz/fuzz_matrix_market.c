#include "arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    check_array_file("input.mtx", data, bytes);
    return 0;
}
