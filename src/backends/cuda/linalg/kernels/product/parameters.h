/* What the host tells the kernels of a matrix product. Both C and CUDA read this file. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PARAMETERS_H
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PARAMETERS_H

#include <ingot/types.h>

/* The widest load or store of a thread. */
enum { PACKET_BYTES = 16 };

/* A or B. The kernels treat the two alike: a line is a row of A or a column of B, and the depth is
 * the extent that is summed over. Strides are in elements. */
typedef struct product_operand {
    const void *data;
    int64_t line_stride;
    int64_t depth_stride;
    int64_t batch_stride;
} product_operand;

/* Where sums go, as alpha sum + beta C. */
typedef struct product_output {
    void *data;
    int64_t rows;
    int64_t columns;
    int64_t row_stride;
    int64_t column_stride;
    int64_t batch_stride;
    /* Only elements with first_diagonal <= column - row <= last_diagonal are touched. At most one
     * of the two cuts into the matrix, and the other is far outside it. */
    int64_t first_diagonal;
    int64_t last_diagonal;
    double alpha;
    double beta;
    ingot_type type;
    bool aligned; /* each row is contiguous and starts on 16 bytes */
} product_output;

/* How the work is dealt out. The depth is cut into `parts`, and part p of matrix b is written as
 * matrix b * parts + p of the output; a last kernel adds the parts up. */
typedef struct product_grid {
    int64_t depth;
    int64_t part_depth;
    int64_t slice_depth; /* a block's share of a part that a cluster of blocks makes */
    uint32_t parts;
    uint32_t tile_rows;
    uint32_t tile_columns;
    uint32_t tiles; /* of all parts of all matrices */
} product_grid;

/* The guard of the split f32 product accepts or rejects strips of 16 x 64 elements. The marks are a
 * word that says whether any was rejected, then a byte for each strip, row by row. */
enum { STRIP_ROWS = 16, STRIP_COLUMNS = 64 };

typedef struct direct_operand {
    product_operand view;
    int64_t near_stride; /* in the direction in which it is read */
    int64_t pass_stride; /* between the packets of one thread */
    bool along;          /* it is read along each line, not across the lines */
    bool wide;           /* in that direction it is contiguous, in runs that start on 16 bytes */
} direct_operand;

/* The largest cluster that every Hopper GPU runs. */
enum { MOST_SLICES = 8 };

typedef struct direct_parameters {
    direct_operand a;
    direct_operand b;
    product_output output;
    product_grid grid;
    int band_rows;   /* of a tile, that each of its slices stores */
    uint32_t *marks; /* if not NULL, only marked strips are made */
    bool bfloat;
} direct_parameters;

enum {
    ACROSS_THREADS = 256,
    ACROSS_ROWS = 4,
    DOWN_THREADS = 512,
    DOWN_NARROW_ROWS = 4,
    DOWN_ROUNDS = 4,
    DOWN_ALIGNED_ROUNDS = 6,
    VECTOR_RESIDENT_THREADS = 1024
};

typedef struct vector_parameters {
    product_operand a;
    product_operand x;
    product_output output;
    product_grid grid;
    uint32_t first_wave; /* the blocks that can start while an earlier kernel still runs */
    int lanes_log2;      /* how many threads lie side by side in the direction in which A is read */
} vector_parameters;

enum { COMBINE_THREADS = 256, COMBINE_ROUNDS = 4 };

typedef struct combine_parameters {
    const void *partial; /* [batch][parts][rows][pitch], in the type of the sums */
    product_output output;
    uint32_t pitch;
    uint32_t batch;
    int parts;
    int teams_log2; /* how many threads share an element's parts */
} combine_parameters;

/* What the guard knows of a line; docs/nvidia-products.md has the argument. */
typedef struct line_summary {
    /* The power of two that undoes the line's scaling, negated if the line is dense. */
    float unscale;
    /* What a scaled sum must reach to hide the bits that the line lost below f16's range. */
    float need;
} line_summary;

/* The tensor cores take the depth in steps of 128 bytes a line, and lines in boxes of 64. */
enum { STEP_BYTES = 128, BOX_LINES = 64, SPLIT_STEP = 32 };

/* An operand to copy to [batch][lines][pitch bytes]. */
typedef struct pack_job {
    product_operand source;
    void *packed;
    line_summary *summaries; /* [batch][lines rounded up to BOX_LINES], when splitting */
    int64_t lines;
    int64_t pitch;
    uint32_t blocks; /* 0 if there is nothing to do */
    bool wide;       /* each line is contiguous and starts on 16 bytes */
} pack_job;

enum {
    COPY_THREADS = 256,
    COPY_DEPTH = 64,
    SPLIT_LINES = 8,
    SPLIT_MOST_WARPS = 32,
    SPLIT_HELD_STEPS = 4,
    PROBES = 16
};

typedef struct pack_parameters {
    pack_job jobs[2];
    int64_t depth;
    uint32_t *marks; /* to clear, when splitting */
    int64_t mark_words;
    /* Unless there are no verdicts, PROBES further blocks each give one on a sum of these. */
    product_operand probed[2];
    int64_t probed_lines[2];
    int64_t batch;
    uint8_t *verdicts;
} pack_parameters;

/* An operand as the tensor cores take it: all strides but one, which is 1, are multiples of 16
 * bytes. Only a B that the kernel shifts may have any. */
typedef struct tensor_operand {
    const char *data;
    const line_summary *summaries;
    int64_t pitch;       /* bytes */
    int64_t batch_pitch; /* bytes; 0 if the batch shares one matrix */
    int64_t batch_summaries;
    bool by_depth; /* the lines are what is contiguous; on Hopper, for 16-bit types and for A in
                      tf32 */
} tensor_operand;

enum { TENSOR_TILE_ROWS = 128 };

typedef struct tensor_parameters {
    tensor_operand a;
    tensor_operand b;
    product_output output;
    product_grid grid; /* its depths count steps */
    int64_t depth_bytes;
    uint32_t *marks; /* NULL if there is no guard */
    int64_t mark_words;
    const uint8_t *verdicts; /* NULL if there are no probes */
    bool bfloat;
} tensor_parameters;

enum {
    PORTABLE_THREADS = 256,
    PORTABLE_TILE_COLUMNS = 128,
    PORTABLE_STAGES = 3,
    PORTABLE_SHARED_BYTES = PORTABLE_STAGES * 2 * TENSOR_TILE_ROWS * STEP_BYTES
};

/* A CUtensorMap. */
typedef struct __attribute__((aligned(128))) tensor_map {
    uint64_t opaque[16];
} tensor_map;

enum {
    HOPPER_THREADS = 384,
    HOPPER_STAGE_BYTES = 192 << 10,
    HOPPER_SLAB_BYTES = 32 << 10,
    /* With room for the barriers. */
    HOPPER_SHARED_BYTES = HOPPER_STAGE_BYTES + HOPPER_SLAB_BYTES + 256
};

/* The tiles of a matrix that hold wanted elements, as treads that never get shorter: the rows of
 * tiles, or the columns for an upper triangle. */
typedef struct staircase {
    int treads;
    int longest;
    int tread_log2; /* a tile's extent from tread to tread */
    int along_log2; /* and along one */
    int reach;      /* the last element that the first tread wants */
    bool of_columns;
} staircase;

#ifdef __CUDACC__
__device__
#endif
    static inline int
    tread_length(const staircase *stairs, int tread) {
    const int last = (tread << stairs->tread_log2) + stairs->reach;
    const int length = last < 0 ? 0 : (last >> stairs->along_log2) + 1;
    return length < stairs->longest ? length : stairs->longest;
}

/* Here a tile is a cluster's, and the grid counts only those of the staircase. */
typedef struct hopper_parameters {
    tensor_map a_map;
    tensor_map b_map;
    tensor_map c_map;
    tensor_parameters product;
    staircase stairs;
    uint32_t tiles_per_matrix;
    int cluster; /* its blocks */
    int down_log2;
    int across_log2;
    int first_column_of_blocks; /* a bit for each */
    /* Tiles that end by this column are stored through c_map. Unless it is 0, beta is 0, or 1 for
     * an f32 output. */
    int mapped_columns;
} hopper_parameters;

#endif
