#include "backends/cuda/stream.h"

#include "backends/cuda/device.h"
#include "base/integer.h"

ingot_status cuda_stream_open(cuda_device *device, bool urgent, cuda_stream *stream) {
    *stream = (cuda_stream){.device = device, .hardware = &device->hardware};
    int lowest = 0;
    int highest = 0;
    TRY(CUDA_CALL(cuCtxGetStreamPriorityRange, &lowest, &highest));
    TRY(CUDA_CALL(cuStreamCreateWithPriority, &stream->handle, CU_STREAM_NON_BLOCKING,
                  urgent ? highest : lowest));
    return CUDA_CALL(cuEventCreate, &stream->marker, CU_EVENT_DISABLE_TIMING);
}

ingot_status cuda_stream_borrow(cuda_device *device, CUstream handle, cuda_stream *stream) {
    *stream = (cuda_stream){
        .handle = handle, .borrowed = true, .device = device, .hardware = &device->hardware};
    CUcontext context = NULL;
    TRY(CUDA_CALL(cuStreamGetCtx, handle, &context));
    if (context != device->context) {
        return FAIL(INGOT_ERROR_ARGUMENT, "stream %p is not of this GPU's primary context",
                    (void *)handle);
    }
    return CUDA_CALL(cuEventCreate, &stream->marker, CU_EVENT_DISABLE_TIMING);
}

void cuda_stream_close(cuda_stream *stream) {
    if (stream->marker) {
        cuda.cuEventDestroy(stream->marker);
    }
    if (stream->handle && !stream->borrowed) {
        cuda.cuStreamSynchronize(stream->handle);
        cuda.cuStreamDestroy(stream->handle);
    }
}

ingot_status cuda_builtin_function(cuda_stream *stream, cuda_builtin kernel, CUfunction *function) {
    return builtins_find(&stream->device->builtins, stream->hardware, kernel, function);
}

static unsigned extent_of(int64_t extent) {
    return (unsigned)max_i64(extent, 1);
}

/* Returns how many there are. */
static unsigned list_attributes(const cuda_stream *stream, const cuda_launch_shape *shape,
                                CUlaunchAttribute *attributes) {
    unsigned count = 0;
    if (shape->cluster[0] > 1 || shape->cluster[1] > 1 || shape->cluster[2] > 1) {
        attributes[count++] = (CUlaunchAttribute){
            .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
            .value.clusterDim = {extent_of(shape->cluster[0]), extent_of(shape->cluster[1]),
                                 extent_of(shape->cluster[2])}};
    }
    if (shape->early_start && stream->hardware->hopper) {
        attributes[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    }
    return count;
}

ingot_status cuda_launch(cuda_stream *stream, cuda_builtin kernel, cuda_launch_shape shape,
                         const void *parameters) {
    CUfunction function = NULL;
    TRY(cuda_builtin_function(stream, kernel, &function));
    if (max_i64(shape.blocks[0], max_i64(shape.blocks[1], shape.blocks[2])) > INT32_MAX) {
        return FAIL(INGOT_ERROR_LIMIT, "built-in kernel %s needs too many blocks", kernel.name);
    }
    CUlaunchAttribute attributes[2];
    CUlaunchConfig configuration = {.gridDimX = extent_of(shape.blocks[0]),
                                    .gridDimY = extent_of(shape.blocks[1]),
                                    .gridDimZ = extent_of(shape.blocks[2]),
                                    .blockDimX = extent_of(shape.threads[0]),
                                    .blockDimY = extent_of(shape.threads[1]),
                                    .blockDimZ = extent_of(shape.threads[2]),
                                    .sharedMemBytes = (unsigned)shape.shared_bytes,
                                    .hStream = stream->handle,
                                    .attrs = attributes,
                                    .numAttrs = list_attributes(stream, &shape, attributes)};
    void *arguments[] = {(void *)parameters};
    return cuda_check(cuda.cuLaunchKernelEx(&configuration, function, arguments, NULL),
                      kernel.name);
}

ingot_status cuda_stream_follow(cuda_stream *follower, cuda_stream *leader) {
    TRY(CUDA_CALL(cuEventRecord, follower->marker, leader->handle));
    return CUDA_CALL(cuStreamWaitEvent, follower->handle, follower->marker, 0);
}
