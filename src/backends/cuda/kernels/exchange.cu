/* The device's part of a push and of a pull (backends/mirror/piece.h). A block takes one piece, and
 * reaches the stage in host memory directly, 16 bytes a thread with all of its loads in flight. */
#include "backends/cuda/kernels/exchange.h"

namespace {

constexpr int VECTOR_BYTES = sizeof(uint4);
constexpr int VECTORS_PER_THREAD = PIECE_BYTES / VECTOR_BYTES / EXCHANGE_THREADS;
static_assert(VECTOR_BYTES == PIECE_ALIGNMENT);

/* A piece is whole vectors, then fewer than a vector of bytes: an unaligned one has only those. */
struct layout {
    unsigned vectors;
    unsigned stray; /* this thread's byte, if it is under `bytes` */
    unsigned bytes;
    unsigned char *device;
    unsigned char *twin;
    unsigned char *staged;
};

__device__ layout lay_out(mirror_stage *stage) {
    __shared__ __align__(VECTOR_BYTES) mirror_piece piece;
    if (threadIdx.x < sizeof piece / VECTOR_BYTES) {
        reinterpret_cast<uint4 *>(&piece)[threadIdx.x] =
            reinterpret_cast<const uint4 *>(&stage->pieces[blockIdx.x])[threadIdx.x];
    }
    __syncthreads();
    unsigned vectors = piece.bytes / VECTOR_BYTES;
    return {vectors,
            (vectors * VECTOR_BYTES) + threadIdx.x,
            piece.bytes,
            reinterpret_cast<unsigned char *>(piece.device),
            reinterpret_cast<unsigned char *>(piece.twin),
            stage->data + piece.offset};
}

__device__ uint4 &vector_at(unsigned char *bytes, int step) {
    return reinterpret_cast<uint4 *>(bytes)[(step * EXCHANGE_THREADS) + threadIdx.x];
}

__device__ bool has_vector(const layout &piece, int step) {
    return (step * EXCHANGE_THREADS) + threadIdx.x < piece.vectors;
}

__device__ uint4 difference(uint4 a, uint4 b) {
    return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w};
}

__device__ bool any_set(uint4 value) {
    return (value.x | value.y | value.z | value.w) != 0;
}

/* Running kernels may be writing the bytes between. */
__device__ void store_changed(unsigned *target, unsigned value, unsigned changed) {
    if (__vcmpeq4(changed, 0) == 0) {
        *target = value;
        return;
    }
    for (int i = 0; i < 4; i++) {
        if (((changed >> (8 * i)) & 0xffU) != 0) {
            reinterpret_cast<volatile unsigned char *>(target)[i] = value >> (8 * i);
        }
    }
}

__device__ void push_vector(const layout &piece, int step, uint4 value) {
    if (piece.twin == nullptr) {
        vector_at(piece.device, step) = value;
        return;
    }
    uint4 changed = difference(value, vector_at(piece.twin, step));
    if (any_set(changed)) {
        uint4 &target = vector_at(piece.device, step);
        store_changed(&target.x, value.x, changed.x);
        store_changed(&target.y, value.y, changed.y);
        store_changed(&target.z, value.z, changed.z);
        store_changed(&target.w, value.w, changed.w);
        vector_at(piece.twin, step) = value;
    }
}

} // namespace

extern "C" __global__ __launch_bounds__(EXCHANGE_THREADS) void push(exchange_parameters given) {
    layout piece = lay_out(given.stage);
    uint4 values[VECTORS_PER_THREAD];
#pragma unroll
    for (int step = 0; step < VECTORS_PER_THREAD; step++) {
        values[step] = has_vector(piece, step) ? vector_at(piece.staged, step) : uint4{};
    }
#pragma unroll
    for (int step = 0; step < VECTORS_PER_THREAD; step++) {
        if (has_vector(piece, step)) {
            push_vector(piece, step, values[step]);
        }
    }
    if (piece.stray < piece.bytes) {
        unsigned char value = piece.staged[piece.stray];
        if (piece.twin == nullptr || piece.twin[piece.stray] != value) {
            piece.device[piece.stray] = value;
        }
        if (piece.twin != nullptr) {
            piece.twin[piece.stray] = value;
        }
    }
}

extern "C" __global__ __launch_bounds__(EXCHANGE_THREADS) void pull(exchange_parameters given) {
    layout piece = lay_out(given.stage);
    uint4 values[VECTORS_PER_THREAD] = {};
    uint4 deltas[VECTORS_PER_THREAD] = {};
    unsigned char stray_value = 0;
    unsigned char stray_delta = 0;
    if (piece.stray < piece.bytes) {
        stray_value = __ldcg(piece.device + piece.stray);
        stray_delta = stray_value ^ piece.twin[piece.stray];
    }
    bool changed = stray_delta != 0;
#pragma unroll
    for (int step = 0; step < VECTORS_PER_THREAD; step++) {
        if (has_vector(piece, step)) {
            values[step] = __ldcg(&vector_at(piece.device, step));
            deltas[step] = difference(values[step], vector_at(piece.twin, step));
            changed |= any_set(deltas[step]);
        }
    }
    if (__syncthreads_or(changed) == 0) {
        return;
    }
#pragma unroll
    for (int step = 0; step < VECTORS_PER_THREAD; step++) {
        if (has_vector(piece, step)) {
            vector_at(piece.staged, step) = deltas[step];
            vector_at(piece.twin, step) = values[step];
        }
    }
    if (piece.stray < piece.bytes) {
        piece.staged[piece.stray] = stray_delta;
        piece.twin[piece.stray] = stray_value;
    }
    if (threadIdx.x == 0) {
        given.stage->pieces[blockIdx.x].changed = 1;
    }
}
