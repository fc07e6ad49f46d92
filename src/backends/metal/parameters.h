/* The parameters of kernels.metal. This is read as C and as Metal, and a long has 64 bits in both.
 * Places and strides count bytes, from the start of a buffer. */
#ifndef INGOT_BACKENDS_METAL_PARAMETERS_H
#define INGOT_BACKENDS_METAL_PARAMETERS_H

enum { MOVED_BYTES = 16, ROW_LANES = 32 };

typedef struct move_parameters {
    long to;
    long to_pitch;
    long from;
    long from_pitch;
    long row_bytes;
    int fills; /* with `value`, in place of copying */
    int value;
} move_parameters;

typedef struct counts_parameters {
    long counts;
    long most[3];
} counts_parameters;

/* What check_counts writes. */
typedef struct checked_counts {
    unsigned asked[3];
    unsigned run[3]; /* the same, or zeros if they are too many */
} checked_counts;

/* The last two are only ever copied. */
enum { ELEMENT_F32, ELEMENT_F16, ELEMENT_BF16, ELEMENT_32_BITS, ELEMENT_64_BITS };

typedef struct strided {
    long origin;
    long row_stride;
    long column_stride;
    long batch_stride;
    long type;
} strided;

/* to = alpha from + beta to, where side (row - column) + shift >= 0. */
typedef struct blend_parameters {
    strided to;
    strided from;
    long side;
    long shift;
    float alpha;
    float beta;
} blend_parameters;

enum { PACKED_NOT, PACKED_BY_COLUMNS, PACKED_BY_ROWS };
enum { ABOVE_KEPT, ABOVE_ZERO, ABOVE_MIRRORED };

typedef struct triangle_parameters {
    strided to;
    strided from;
    long order;
    long packing;
    long above; /* what becomes of the elements above the diagonal */
    long unit_diagonal;
} triangle_parameters;

typedef struct rows_parameters {
    strided y;
    strided a;
    strided x;
    long depth;
    float alpha;
    float beta;
} rows_parameters;

typedef struct factor_parameters {
    strided factor;
    long order;
    long statuses;
    long first_pivot; /* how many come before this block's */
} factor_parameters;

typedef struct solve_parameters {
    strided x;
    strided a;
    long order;
    long unit_diagonal;
} solve_parameters;

#endif
