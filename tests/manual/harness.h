/* What the manual's fragments of C run in. They leave their statuses unread, so any failure is told
 * by the message that it leaves. */
#include <ingot/ingot.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static ingot_device *device;
static ingot_queue *queue;

/* Waits for the queue first. */
#define EXPECT(condition) expect((ingot_wait(queue), (condition)), #condition)

static inline void expect(bool holds, const char *condition) {
    if (!holds || *ingot_error_message()) {
        fprintf(stderr, "expected %s. %s\n", condition, ingot_error_message());
        exit(EXIT_FAILURE);
    }
}

static inline void start(void) {
    ingot_device_open("cpu", &device);
    ingot_queue_create(device, &queue);
}

static inline void *shared(int64_t bytes) {
    void *pointer = NULL;
    expect(ingot_alloc(device, bytes, INGOT_SHARED, &pointer) == INGOT_OK, "memory");
    return pointer;
}

static inline ingot_kernel *kernel_of(const char *path, const char *name) {
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    expect(!ingot_library_open(device, path, NULL, &library) &&
               !ingot_kernel_get(library, name, NULL, &kernel),
           name);
    return kernel;
}
