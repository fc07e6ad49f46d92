#include "backends/cuda/sequence.h"

#include "backends/cuda/encode.h"
#include "backends/cuda/memory.h"
#include "backends/cuda/values.h"
#include "backends/cuda/workspace.h"

#include <stdlib.h>

/* A graph never runs beside itself, so one set of values, statuses and workspaces will do. */
typedef struct cuda_sequence {
    mutex lock; /* the driver does not guard a graph against threads */
    CUgraphExec graph;
    uint64_t values;
    uint64_t statuses;
    int64_t status_count;
    workspace_keep workspaces;
} cuda_sequence;

static ingot_status provide_memory(cuda_device *device, const command *commands,
                                   cuda_sequence *sequence) {
    sequence->status_count = cuda_count_statuses(commands);
    if (sequence->status_count > 0) {
        TRY(cuda_reserve(device, sequence->status_count * (int64_t)sizeof(int32_t),
                         &sequence->statuses));
    }
    return values_upload_once(device, commands, &sequence->values);
}

static ingot_status capture(cuda_stream *stream, const command *commands, cuda_sequence *sequence) {
    failure failed = {0};
    CUgraph graph = NULL;
    stream->keep = &sequence->workspaces;
    TRY(CUDA_CALL(cuStreamBeginCapture, stream->handle, CU_STREAM_CAPTURE_MODE_RELAXED));
    cuda_encode(stream, commands, sequence->values, sequence->statuses, &failed);
    failure_keep(&failed, CUDA_CALL(cuStreamEndCapture, stream->handle, &graph));
    if (failed.status == INGOT_OK) {
        failure_keep(&failed, CUDA_CALL(cuGraphInstantiateWithFlags, &sequence->graph, graph,
                                        CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY));
    }
    if (graph) {
        cuda.cuGraphDestroy(graph);
    }
    return failure_raise(&failed);
}

static ingot_status build(cuda_device *device, const command *commands, cuda_sequence *sequence) {
    TRY(provide_memory(device, commands, sequence));
    cuda_stream stream;
    ingot_status status = cuda_stream_open(device, false, &stream);
    if (status == INGOT_OK) {
        status = capture(&stream, commands, sequence);
    }
    cuda_stream_close(&stream);
    device->service_count++;
    return status;
}

ingot_status cuda_prepare_sequence(void *device, const command *commands, void **prepared) {
    cuda_sequence *sequence = calloc(1, sizeof *sequence);
    if (!sequence) {
        return FAIL_NO_MEMORY("a sequence");
    }
    sequence->lock = MUTEX_INIT;
    cuda_enter(device);
    ingot_status status = cuda_leave(build(device, commands, sequence));
    if (status != INGOT_OK) {
        cuda_destroy_sequence(device, sequence);
        return status;
    }
    *prepared = sequence;
    return INGOT_OK;
}

void cuda_destroy_sequence(void *device, void *prepared) {
    cuda_sequence *sequence = prepared;
    cuda_enter(device);
    if (sequence->graph) {
        cuda.cuGraphExecDestroy(sequence->graph);
    }
    cuda_unreserve(device, sequence->values);
    cuda_unreserve(device, sequence->statuses);
    workspace_keep_free(device, &sequence->workspaces);
    cuda_leave(INGOT_OK);
    free(sequence);
}

int64_t cuda_sequence_statuses(const void *prepared) {
    return ((const cuda_sequence *)prepared)->status_count;
}

ingot_status cuda_replay(const cuda_stream *stream, void *prepared, uint64_t statuses) {
    cuda_sequence *sequence = prepared;
    mutex_lock(&sequence->lock);
    ingot_status status = CUDA_CALL(cuGraphLaunch, sequence->graph, stream->handle);
    mutex_unlock(&sequence->lock);
    if (status != INGOT_OK || sequence->status_count == 0) {
        return status;
    }
    return CUDA_CALL(cuMemcpyAsync, statuses, sequence->statuses,
                     (size_t)sequence->status_count * sizeof(int32_t), stream->handle);
}
