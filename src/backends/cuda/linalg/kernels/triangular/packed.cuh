/* Copies of finished tiles, in the form in which later tasks multiply them.
 *
 * A tile is written once and read by a whole row and column of tasks, so whoever finishes it does
 * all that its readers would: a packed chunk is the very image of a stage in shared memory,
 * whatever the layout of the matrix. It has 64 rows of nine packets, an odd number for the banks'
 * sake.
 *
 * Eight of them hold plain elements, or 32 f32 elements as two f16 halves each. Those are scaled so
 * that the row's largest is just under 2^15, and the ninth packet undoes that. So a product errs by
 * 2^-22 of itself or 2^-38 of the product of the two largest, which is nothing beside the rounding
 * of the two diagonal elements that these go into. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PACKED_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PACKED_CUH

#include "backends/cuda/linalg/kernels/triangular/sums.cuh"

template <class T> constexpr int PACKED_COLUMNS = PACKED_ROW_BYTES / sizeof(T);
template <class T> constexpr int PACKED_CHUNKS = TILE_ORDER / PACKED_COLUMNS<T>;

template <class T> struct alignas(16) PackedChunk {
    T rows[TILE_ORDER][PACKED_COLUMNS<T> + PACKET<T>];
};
static_assert(sizeof(PackedChunk<float>) == PACKED_CHUNK_BYTES);

/* Makes a strip its high halves and then its low ones, two to an element. Neighbouring lanes bring
 * the two strips of a chunk's row. Returns the factor that undoes the scaling. */
INLINE float split_in_halves(float (&values)[STRIP]) {
    constexpr int FRACTION_BITS = 23;
    constexpr int BIAS = 127;
    constexpr int TOP = 14;
    float largest = 0x1p-100F;
#pragma unroll
    for (const float value : values) {
        largest = fmaxf(largest, fabsf(value));
    }
    largest = fmaxf(largest, __shfl_xor_sync(ALL_LANES, largest, 1));
    const int excess = (__float_as_int(largest) >> FRACTION_BITS) - BIAS - TOP;
    const float scale = __int_as_float((BIAS - excess) << FRACTION_BITS);
    float halves[STRIP];
#pragma unroll
    for (int pair = 0; pair < STRIP / 2; pair++) {
        const float2 scaled = {values[2 * pair] * scale, values[(2 * pair) + 1] * scale};
        halves[pair] = to_halves(scaled);
        const float2 high = from_halves(halves[pair]);
        halves[pair + (STRIP / 2)] = to_halves({scaled.x - high.x, scaled.y - high.y});
    }
    memcpy(values, halves, sizeof halves);
    return __int_as_float((BIAS + excess) << FRACTION_BITS);
}

/* A thread takes a strip of a row. */
template <class T> INLINE void pack_tile(PackedChunk<T> *chunks, Rows<T> tile, bool in_halves) {
    constexpr int STRIPS = TILE_ORDER / STRIP;
    const int row = thread_index() / STRIPS;
    const int column = thread_index() % STRIPS * STRIP;
    T values[STRIP];
    Packet<T> last = {};
    load_row(values, &tile[row][column]);
    if constexpr (sizeof(T) == sizeof(float)) {
        if (in_halves) {
            last.at[0] = split_in_halves(values);
        }
    }
    T *target = chunks[column / PACKED_COLUMNS<T>].rows[row];
#pragma unroll
    for (int first = 0; first < STRIP; first += PACKET<T>) {
        store_global(&target[(column % PACKED_COLUMNS<T>)+first], packet_of(values, first));
    }
    if (column % PACKED_COLUMNS<T> == 0) {
        store_global(&target[PACKED_COLUMNS<T>], last);
    }
}

/* Starts to copy two chunks to shared memory, half of the block taking each, as one group. */
template <class T>
INLINE void start_chunks(PackedChunk<T> (&stage)[2], const PackedChunk<T> *own_half) {
    constexpr int THREADS = TILE_THREADS / 2;
    constexpr int PACKETS = PACKED_CHUNK_BYTES / 16;
    const int first = thread_index() % THREADS;
    auto *target = reinterpret_cast<Packet<T> *>(&stage[thread_index() / THREADS]) + first;
    const auto *source = reinterpret_cast<const Packet<T> *>(own_half) + first;
#pragma unroll
    for (int index = 0; index < PACKETS; index += THREADS) {
        if (index + THREADS <= PACKETS || index + first < PACKETS) {
            start_packet_copy(&target[index], &source[index]);
        }
    }
    close_copy_group();
}

/* Like Sums, for chunks in halves: three of the four products of halves, on the tensor cores. */
template <int Blocks> class HalfSums {
public:
    /* The tensor cores round toward zero, so each chunk starts afresh, its small products first. */
    INLINE void add_chunk(const Rows<float> (&a)[Blocks], Rows<float> b) {
        const Halves right(b);
#pragma unroll
        for (int block = 0; block < Blocks; block++) {
            const Halves left(a[block]);
#pragma unroll
            for (int side = 0; side < 2; side++) {
                float part[4] = {};
                multiply(part, left.low, right.high, side);
                multiply(part, left.high, right.low, side);
                multiply(part, left.high, right.high, side);
#pragma unroll
                for (int element = 0; element < 4; element++) {
                    const Place at = place_in_fragment(side, element);
                    float &sum = sums[(2 * block) + side][element];
                    sum =
                        fma(part[element] * unscale(a[block], at.row), unscale(b, at.column), sum);
                }
            }
        }
    }

    INLINE void retire(const Rows<float> (&target)[Blocks], int column) {
        retire_fragments(sums, target, column);
    }

private:
    static constexpr int STRIPS = PACKED_COLUMNS<float> / STRIP;

    struct Halves {
        float high[STRIPS][4];
        float low[STRIPS][4];

        INLINE explicit Halves(Rows<float> rows) {
#pragma unroll
            for (int strip = 0; strip < STRIPS; strip++) {
                load_fragment(high[strip], rows, strip * STRIP);
                load_fragment(low[strip], rows, (strip * STRIP) + (STRIP / 2));
            }
        }
    };

    INLINE static float unscale(Rows<float> rows, int row) {
        return rows[row][PACKED_COLUMNS<float>];
    }

    INLINE static void multiply(float (&part)[4], const float (&a)[STRIPS][4],
                                const float (&b)[STRIPS][4], int side) {
#pragma unroll
        for (int strip = 0; strip < STRIPS; strip++) {
            multiply_halves(part, a[strip], b[strip][side], b[strip][side + 2]);
        }
    }

    float sums[2 * Blocks][4] = {};
};

#endif
