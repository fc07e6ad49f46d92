/* Block sizes, from the shape of a product and the caches.
 *
 * As a rule a block of A is packed to fill half of the second-level cache, and the kernel sweeps it
 * once for each sliver of B. Packing also widens 16-bit types and hides awkward strides. It is
 * skipped where it would not be repaid: for an operand that is small, or used only a few times. */
#include "hostmath/blocking.h"

enum {
    NEAR_BYTES = 512,  /* prefetchers see lines that are closer than this as one stream */
    FEW_COLUMNS = 12,  /* of C: few enough for A to be read from memory as it is used */
    STREAMED_LINES = 8 /* at once; as many as a first-level cache has ways */
};

static int64_t span_bytes(view of) {
    int64_t elements = (abs_i64(of.row_stride) * (of.rows - 1)) +
                       (abs_i64(of.column_stride) * (of.columns - 1)) + 1;
    return elements * element_bytes(of.type);
}

/* What an operand's place in memory allows. */
typedef struct placement {
    bool is_native;
    bool is_cached;
    bool terms_are_near;
} placement;

static placement placement_of(const team *crew, view operand, int64_t term_stride) {
    bool is_cached = span_bytes(operand) <= crew->host->caches.level1;
    return (placement){operand.type == crew->kernels->type, is_cached,
                       is_cached ||
                           abs_i64(term_stride) * element_bytes(operand.type) <= NEAR_BYTES};
}

/* The long operand passes by once, a few whole lines at a time, and C stays in the cache. */
static void block_for_streaming(const team *crew, view c, int64_t lines, blocking *plan) {
    int64_t unit = crew->kernels->tile_rows;
    int64_t capacity =
        min_i64(crew->host->caches.level2 / 4, B_AREA_BYTES / 32) / element_bytes(c.type);
    int64_t longest = max_i64(capacity / min_i64(c.rows, c.columns) / unit, 1) * unit;
    plan->rows = even_part(c.rows, longest, unit);
    plan->columns = even_part(c.columns, longest, unit);
    plan->depth = lines;
}

static void block_for_caches(const team *crew, const product *whole, int64_t deepest,
                             blocking *plan) {
    const kernel_table *kernels = crew->kernels;
    int64_t level2 = crew->host->caches.level2;
    int64_t bytes = element_bytes(kernels->type);
    plan->depth = even_part(whole->a.columns, deepest, 32);

    int64_t a_bytes = min_i64(level2 / 2, A_AREA_BYTES);
    int64_t panel_count = max_i64(1, a_bytes / (plan->depth * kernels->tile_rows * bytes));
    plan->rows = even_part(whole->c.rows, panel_count * kernels->tile_rows, kernels->tile_rows);

    /* A packed B that is swept only once should not leave the second level before that. */
    bool swept_once = plan->rows >= whole->c.rows && !plan->b_in_place;
    int64_t b_bytes = swept_once ? a_bytes : min_i64(level2 * 8, B_AREA_BYTES);
    int64_t sliver_bytes = padded_step(kernels->type, plan->depth) * kernels->tile_columns * bytes;
    plan->columns =
        even_part(whole->c.columns, max_i64(1, b_bytes / sliver_bytes) * kernels->tile_columns,
                  kernels->tile_columns);
}

blocking choose_blocking(const team *crew, const product *whole) {
    placement a = placement_of(crew, whole->a, whole->a.column_stride);
    placement b = placement_of(crew, whole->b, whole->b.row_stride);
    int64_t rows = whole->c.rows;
    int64_t columns = whole->c.columns;
    int64_t tile_rows = crew->kernels->tile_rows;
    int64_t most_uses_of_a = a.is_cached ? 256 : a.terms_are_near ? 32 : FEW_COLUMNS;
    bool streams_b = b.is_native && whole->b.column_stride == 1 && rows <= 2 * tile_rows;
    blocking plan = {
        .a_in_place = a.is_native && whole->a.row_stride == 1 && columns <= most_uses_of_a,
        .b_in_place = streams_b || (b.is_native && (b.is_cached || whole->b.row_stride == 1))};
    if (plan.a_in_place && !a.terms_are_near) {
        plan.b_in_place &= rows <= 8 * tile_rows;
        block_for_streaming(crew, whole->c, STREAMED_LINES, &plan);
    } else if (streams_b && !b.terms_are_near) {
        block_for_streaming(crew, whole->c, 2 * (int64_t)STREAMED_LINES, &plan);
    } else {
        /* Deep blocks pass over C less often. A streamed B must last from one strip to the next. */
        int64_t deepest = clamp_i64(crew->host->caches.level1 / 80 / 32 * 32, 32, 512);
        block_for_caches(crew, whole, streams_b ? min_i64(deepest, 96) : deepest, &plan);
    }
    return plan;
}
