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

/* Makes a strip its high halves and then its low ones, two to an element. Lanes 16 apart bring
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
    largest = fmaxf(largest, __shfl_xor_sync(ALL_LANES, largest, STRIP));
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

/* A thread takes a strip of a row. The chunks pass through `shared`, so that L2 gets whole lines.
 * Those past `plain_columns` are split in halves. */
template <class T>
INLINE void pack_tile(PackedChunk<T> *chunks, PackedChunk<T> *shared, Rows<T> tile,
                      int plain_columns) {
    constexpr int PACKETS = PACKED_CHUNKS<T> * PACKED_CHUNK_BYTES / 16;
    const int row = (lane_index() % STRIP) + (STRIP * (warp_index() / 2));
    const int column = STRIP * ((lane_index() / STRIP) + (2 * (warp_index() % 2)));
    T values[STRIP];
    Packet<T> last = {};
    load_row(values, &tile[row][column]);
    if constexpr (sizeof(T) == sizeof(float)) {
        if (uniform(column / PACKED_COLUMNS<T>) * PACKED_COLUMNS<T> >= plain_columns) {
            last.at[0] = split_in_halves(values);
        }
    }
    T *target = shared[column / PACKED_COLUMNS<T>].rows[row];
    store_row(&target[column % PACKED_COLUMNS<T>], values);
    if (column % PACKED_COLUMNS<T> == 0) {
        packet_at(&target[PACKED_COLUMNS<T>]) = last;
    }
    __syncthreads();
#pragma unroll
    for (int first = 0; first < PACKETS; first += TILE_THREADS) {
        const unsigned index = first + (threadIdx.x % TILE_THREADS);
        if (index < PACKETS) {
            reinterpret_cast<Packet<T> *>(chunks)[index] =
                reinterpret_cast<Packet<T> *>(shared)[index];
        }
    }
}

/* Copies the chunks of two rows of tiles to a ring of stages. Half of the block takes each row. */
template <class T, int Stages> class ChunkRing {
public:
    using Stage = PackedChunk<T>[2];

    INLINE static int row_of_thread() { return thread_index() / THREADS; }

    INLINE ChunkRing(Stage (&stages)[Stages], PackedChunk<T> *row)
        : first_target(packet_of_thread(&stages[0][row_of_thread()])),
          source(packet_of_thread(row)) {}

    /* Each chunk is a group of copies. */
    INLINE void start_until(int end) {
#pragma unroll 1
        for (; started < end; started++) {
            Packet<T> *target =
                first_target + (static_cast<unsigned>(started) % Stages * 2 * PACKETS);
#pragma unroll
            for (int index = 0; index < PACKETS; index += THREADS) {
                if (index + (threadIdx.x % THREADS) < PACKETS) {
                    start_packet_copy(&target[index], &source[index]);
                }
            }
            close_copy_group();
            source = step_by(source, PACKED_CHUNK_BYTES);
        }
    }

    int started = 0;

private:
    static constexpr int THREADS = TILE_THREADS / 2;
    static constexpr int PACKETS = PACKED_CHUNK_BYTES / 16;

    INLINE static Packet<T> *packet_of_thread(PackedChunk<T> *chunk) {
        return &packet_at(chunk->rows[0]) + (threadIdx.x % THREADS);
    }

    Packet<T> *const first_target;
    const Packet<T> *source;
};

/* Like Sums, for chunks in halves and `Blocks` times 16 rows of B too: three of the four products
 * of halves, on the tensor cores. */
template <int Blocks, int Wide> class HalfSums {
public:
    INLINE void add_chunk(const Rows<float> (&a)[Blocks], Rows<float> b) {
        const Halves<Side::LEFT> left[Blocks] = {a[0], a[1]};
#pragma unroll
        for (int strip = 0; strip < Wide; strip++) {
            const Halves<Side::RIGHT> right(b.from(strip * STRIP, 0));
#pragma unroll
            for (int index = 0; index < 2 * Blocks; index++) {
                add(sums[strip][index], left[index / 2], right, index % 2);
            }
        }
    }

    INLINE void retire(const Rows<float> (&target)[Blocks], int column) {
#pragma unroll
        for (int strip = 0; strip < Wide; strip++) {
            retire_fragments(sums[strip], target, column + (strip * STRIP));
        }
    }

private:
    static constexpr int STRIPS = PACKED_COLUMNS<float> / STRIP;

    /* 16 rows of a chunk. */
    template <Side side> struct Halves {
        float high[STRIPS][4];
        float low[STRIPS][4];
        float unscale[2][2]; /* of the lane's sums; on the left, only the first of each pair */

        INLINE Halves(Rows<float> rows) {
#pragma unroll
            for (int strip = 0; strip < STRIPS; strip++) {
                load_fragment<side>(high[strip], rows, strip * STRIP);
                load_fragment<side>(low[strip], rows, (strip * STRIP) + (STRIP / 2));
            }
#pragma unroll
            for (int index = 0; index < 4; index++) {
                const int row = side == Side::LEFT ? place_in_fragment(0, index).row
                                                   : place_in_fragment(index / 2, index % 2).column;
                unscale[index / 2][index % 2] = rows[row][PACKED_COLUMNS<float>];
            }
        }
    };

    /* The tensor cores round toward zero, so each chunk starts afresh, its small products first. */
    INLINE static void add(float (&sums)[4], const Halves<Side::LEFT> &left,
                           const Halves<Side::RIGHT> &right, int half) {
        float part[4] = {};
        multiply(part, left.low, right.high, half);
        multiply(part, left.high, right.low, half);
        multiply(part, left.high, right.high, half);
#pragma unroll
        for (int element = 0; element < 4; element++) {
            sums[element] = fma(part[element] * left.unscale[element / 2][0],
                                right.unscale[half][element % 2], sums[element]);
        }
    }

    INLINE static void multiply(float (&part)[4], const float (&a)[STRIPS][4],
                                const float (&b)[STRIPS][4], int half) {
#pragma unroll
        for (int strip = 0; strip < STRIPS; strip++) {
            multiply_halves(part, a[strip], &b[strip][2 * half]);
        }
    }

    float sums[Wide][2 * Blocks][4] = {};
};

#endif
