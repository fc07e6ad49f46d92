#include "peer.h"

#include "cuda_loop.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOCK_TABLE_BYTES = 1 << 18 };

/* Both peers in MSL take the same arguments. */
static const char plain_source[] =
    "#include <metal_stdlib>\n"
    "kernel void plain(constant uint2 &sizes, device const uint4 *fragments,\n"
    "                  device metal::atomic_ulong *pixels, uint i [[thread_position_in_grid]]) {\n"
    "    uint4 one = fragments[i];\n"
    "    metal::atomic_max_explicit(pixels + (one.y * sizes.y + one.x), as_type<ulong>(one.zw),\n"
    "                               metal::memory_order_relaxed);\n"
    "}\n";

static int64_t pixel_bytes(const workload *work) {
    return workload_pixels(work) * (int64_t)sizeof(uint64_t);
}

static peer start(const char *name, const workload *work) {
    return (peer){name, work, .pixels = workload_allocate(work, pixel_bytes(work), INGOT_SHARED)};
}

#ifdef HAS_CUDA_LOOP
static void require_cuda(const char *message) {
    if (message) {
        bench_fail("CUDA: %s", message);
    }
}
#endif

peer peer_plain_loop(const workload *work) {
#ifdef HAS_CUDA_LOOP
    const char *device = ingot_device_describe(work->device)->name;
    if (strncmp(device, "cuda:", strlen("cuda:")) == 0) {
        require_cuda(cuda_loop_load((int)strtol(device + strlen("cuda:"), NULL, 10),
                                    work->peer_fragments, work->count, work->width, work->height));
        return start("CUDA atomicMax", work);
    }
#endif
    peer self = start("MSL atomic_max", work);
    bench_require(ingot_library_open_memory(work->device, "plain.metal", plain_source,
                                            sizeof plain_source - 1, NULL, &self.library));
    bench_require(ingot_kernel_get(self.library, "plain", NULL, &self.kernel));
    return self;
}

peer peer_other_locks(const workload *work) {
    char path[4096];
    const char *folder = getenv("INGOT_TEST_DATA");
    snprintf(path, sizeof path, "%s/reference/atomic64.metal", folder ? folder : "../shared");
    if (access(path, R_OK) != 0) {
        return (peer){0};
    }
    peer self = start("ue5-nanite-macos locks", work);
    uint64_t address = 0;
    bench_require(ingot_alloc_aligned(work->device, LOCK_TABLE_BYTES, LOCK_TABLE_BYTES,
                                      INGOT_PRIVATE, &self.locks));
    bench_require(ingot_device_address(work->device, self.locks, &address));
    bench_require(ingot_library_open(work->device, path, NULL, &self.library));
    bench_require(ingot_kernel_get(self.library, "atomicsTestMetalFloat64",
                                   INGOT_CONSTANTS(ingot_at(0, INGOT_VALUE(address))),
                                   &self.kernel));
    return self;
}

double peer_sample(void *context) {
    const peer *self = context;
    const workload *work = self->work;
#ifdef HAS_CUDA_LOOP
    if (!self->library) {
        double seconds = 0;
        require_cuda(cuda_loop_run(&seconds));
        return seconds;
    }
#endif
    const uint32_t writes_and_width[] = {1, (uint32_t)work->width};
    const ingot_argument arguments[] = {INGOT_BYTES(writes_and_width),
                                        ingot_buffer(work->peer_fragments),
                                        ingot_buffer(self->pixels), ingot_uses(self->locks)};
    bench_require(ingot_fill(work->queue, self->pixels, 0, pixel_bytes(work)));
    bench_require(ingot_timer_start(work->queue, work->timer));
    bench_require(ingot_dispatch(work->queue, self->kernel, ingot_threads(work->count, 1, 1),
                                 arguments, COUNT_OF(arguments) - !self->locks));
    return workload_time(work);
}

double peer_wrong_pixels(const peer *self) {
#ifdef HAS_CUDA_LOOP
    if (!self->library) {
        require_cuda(cuda_loop_read(self->pixels));
    }
#endif
    return workload_wrong_pixels(self->work, self->pixels, UINT64_MAX);
}

void peer_close(peer *self) {
    if (self->name) {
        ingot_library_close(self->library);
        workload_free(self->work, self->pixels);
        workload_free(self->work, self->locks);
    }
    *self = (peer){0};
}
