/* The NVIDIA back end, on the driver API. */
#include "runtime/backend.h"

#include "backends/cuda/gpus.h"
#include "backends/cuda/kernel.h"
#include "backends/cuda/memory.h"
#include "backends/cuda/queue.h"
#include "backends/cuda/sequence.h"
#include "backends/cuda/timer.h"
#include "runtime/interop.h"

static const backend_interop interop = {
    .check_import = cuda_check_import,
    .create_queue = cuda_create_queue_on_stream,
    .launch = cuda_launch_detached,
};

const backend cuda_backend = {
    .name = "cuda",
    .target = TARGET_PTX,
    .list = cuda_list_gpus,
    .open = cuda_open,
    .close = cuda_close,
    .memory_figures = cuda_memory_figures,
    .allocate = cuda_allocate,
    .deallocate = cuda_deallocate,
    .initialize = cuda_initialize,
    .load_kernel = cuda_load_kernel,
    .unload_kernel = cuda_unload_kernel,
    .create_timer = cuda_create_timer,
    .destroy_timer = cuda_destroy_timer,
    .read_timer = cuda_read_timer,
    .place_timer = cuda_place_timer,
    .prepare_sequence = cuda_prepare_sequence,
    .destroy_sequence = cuda_destroy_sequence,
    .create_queue = cuda_create_queue,
    .destroy_queue = cuda_destroy_queue,
    .submit = cuda_submit,
    .complete = cuda_complete,
    .settle = cuda_settle,
    .interop = &interop,
};
