// Prints the first kernel of its own archive, and what that makes of 10.
#include "arithmetic.h"

#include <cstdio>

int main() {
    ingot_device *device = nullptr;
    ingot_library *library = nullptr;
    ingot_kernel *kernel = nullptr;
    ingot_queue *queue = nullptr;
    int x = 10;
    if (ingot_device_open("cpu", &device) || arithmetic_open(device, &library) ||
        ingot_kernel_get(library, "affine", nullptr, &kernel) ||
        ingot_queue_create(device, &queue) || ingot_import(queue, &x, sizeof x, INGOT_READ_WRITE) ||
        ingot_dispatch(queue, kernel, ingot_threads(1, 1, 1), INGOT_ARGS(ingot_buffer(&x))) ||
        ingot_wait(queue)) {
        std::fprintf(stderr, "%s\n", ingot_error_message());
        return 1;
    }
    std::printf("%s %d\n", ingot_library_kernel_name(library, 0), x);
}
