#include "backends/metal/linalg/mps.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_KERNELS = 64 };

/* MPS reckons offsets in 32 bits, and goes wrong once (m + 2 k) rows are 2 GiB. */
enum { LONGEST_SPAN = (1 << 29) / sizeof(float) };

typedef enum mps_kind { MPS_PRODUCT, MPS_VECTOR_PRODUCT, MPS_CHOLESKY, MPS_SOLVE } mps_kind;

/* All that a kernel is made with. */
typedef struct mps_recipe {
    mps_kind kind;
    bool transposes[2];
    ns_uint m;
    ns_uint n;
    ns_uint k;
    double alpha;
    double beta;
} mps_recipe;

typedef struct kept_kernel {
    mps_recipe recipe;
    objc_id kernel;
} kept_kernel;

/* The latest to be used is first. */
typedef struct mps_cache {
    kept_kernel kept[KEPT_KERNELS];
    int count;
} mps_cache;

void mps_cache_free(mps_cache *cache) {
    for (int i = 0; cache && i < cache->count; i++) {
        ns_release(cache->kept[i].kernel);
    }
    free(cache);
}

static objc_id allocate(const char *class_name) {
    return ns_alloc(apple.class_named(class_name));
}

static objc_id new_kernel(objc_id gpu, const mps_recipe *recipe) {
    switch (recipe->kind) {
    case MPS_PRODUCT:
        return mps_init_product(allocate("MPSMatrixMultiplication"), gpu, recipe->transposes[0],
                                recipe->transposes[1], recipe->m, recipe->n, recipe->k,
                                recipe->alpha, recipe->beta);
    case MPS_VECTOR_PRODUCT:
        return mps_init_vector_product(allocate("MPSMatrixVectorMultiplication"), gpu,
                                       recipe->transposes[0], recipe->m, recipe->k, recipe->alpha,
                                       recipe->beta);
    case MPS_CHOLESKY:
        return mps_init_cholesky(allocate("MPSMatrixDecompositionCholesky"), gpu, true, recipe->m);
    case MPS_SOLVE:
        break;
    }
    /* On the left, lower, not transposed, and with its diagonal. */
    return mps_init_solve(allocate("MPSMatrixSolveTriangular"), gpu, false, false, false, false,
                          recipe->m, recipe->n, 1);
}

static bool are_alike(const mps_recipe *a, const mps_recipe *b) {
    return a->kind == b->kind && a->transposes[0] == b->transposes[0] &&
           a->transposes[1] == b->transposes[1] && a->m == b->m && a->n == b->n && a->k == b->k &&
           a->alpha == b->alpha && a->beta == b->beta;
}

static ingot_status find_kernel(metal_encoder *encoder, const mps_recipe *recipe, objc_id *kernel) {
    mps_cache *cache = encoder->mps ? encoder->mps : calloc(1, sizeof *cache);
    if (!cache) {
        return FAIL_NO_MEMORY("the kernels of MPS");
    }
    encoder->mps = cache;
    int place = 0;
    while (place < cache->count && !are_alike(&cache->kept[place].recipe, recipe)) {
        place++;
    }
    *kernel =
        place < cache->count ? cache->kept[place].kernel : new_kernel(encoder->device->gpu, recipe);
    if (!*kernel) {
        return FAIL(INGOT_ERROR_DEVICE, "MPS made no kernel");
    }
    if (place == KEPT_KERNELS) {
        ns_release(cache->kept[--place].kernel);
    } else if (place == cache->count) {
        cache->count++;
    }
    memmove(cache->kept + 1, cache->kept, (size_t)place * sizeof *cache->kept);
    cache->kept[0] = (kept_kernel){*recipe, *kernel};
    return INGOT_OK;
}

static int64_t row_elements(metal_view view) {
    return view.rows > 1 ? view.row_stride : view.columns;
}

static int64_t matrix_elements(metal_view view) {
    return view.batch > 1 ? view.batch_stride : view.rows * row_elements(view);
}

/* The documentation lets the last row's gap lie outside the buffer. This does not count on it. */
bool mps_takes(metal_view view, int64_t depth) {
    int64_t row = row_elements(view);
    if (view.type != INGOT_F32 || (view.columns > 1 && view.column_stride != 1) ||
        row < view.columns || row > LONGEST_SPAN / max_i64(view.rows, depth)) {
        return false;
    }
    int64_t matrix = matrix_elements(view);
    return matrix >= view.rows * row && matrix % row == 0 && matrix <= LONGEST_SPAN / view.batch &&
           view.start.offset + (view.batch * matrix * (int64_t)sizeof(float)) <= view.start.length;
}

static objc_id new_matrix(metal_view view) {
    objc_id descriptor = mps_matrix_descriptor(
        apple.class_named("MPSMatrixDescriptor"), (ns_uint)view.rows, (ns_uint)view.columns,
        (ns_uint)view.batch, (ns_uint)row_elements(view) * sizeof(float),
        (ns_uint)matrix_elements(view) * sizeof(float), MPS_FLOAT32);
    return mps_init_over(allocate("MPSMatrix"), view.start.buffer, (ns_uint)view.start.offset,
                         descriptor);
}

static objc_id new_vector(metal_view view) {
    objc_id descriptor = mps_vector_descriptor(apple.class_named("MPSVectorDescriptor"),
                                               (ns_uint)view.rows, MPS_FLOAT32);
    return mps_init_over(allocate("MPSVector"), view.start.buffer, (ns_uint)view.start.offset,
                         descriptor);
}

static void encode(objc_id kernel, objc_id commands, mps_kind kind, int64_t batch,
                   const objc_id operands[3]) {
    switch (kind) {
    case MPS_PRODUCT:
        mps_set_batch_size(kernel, (ns_uint)batch);
        mps_encode_product(kernel, commands, operands[0], operands[1], operands[2]);
        break;
    case MPS_VECTOR_PRODUCT:
        mps_encode_vector_product(kernel, commands, operands[0], operands[1], operands[2]);
        break;
    case MPS_CHOLESKY:
        mps_encode_cholesky(kernel, commands, operands[0], operands[1], operands[2]);
        break;
    case MPS_SOLVE:
        mps_encode_solve(kernel, commands, operands[0], operands[1], operands[2]);
        break;
    }
}

/* A factorisation has two views and the verdict, and the others three views. */
static ingot_status run(metal_encoder *encoder, mps_recipe recipe, const metal_view *views,
                        objc_id verdict) {
    int count = recipe.kind == MPS_CHOLESKY ? 2 : 3;
    objc_id operands[3] = {NULL, NULL, verdict};
    objc_id kernel = NULL;
    objc_id commands = NULL;
    void *pool = apple.pool_push();
    ingot_status status = find_kernel(encoder, &recipe, &kernel);
    for (int i = 0; i < count && status == INGOT_OK; i++) {
        bool is_vector = i > 0 && recipe.kind == MPS_VECTOR_PRODUCT;
        operands[i] = is_vector ? new_vector(views[i]) : new_matrix(views[i]);
        status = operands[i] ? INGOT_OK : FAIL(INGOT_ERROR_DEVICE, "MPS made no matrix");
    }
    if (status == INGOT_OK) {
        status = metal_commands(encoder, &commands);
    }
    if (status == INGOT_OK) {
        encode(kernel, commands, recipe.kind, views->batch, operands);
    }
    for (int i = 0; i < count; i++) {
        ns_release(operands[i]);
    }
    apple.pool_pop(pool);
    return status;
}

static bool is_plain_vector(metal_view view) {
    return view.batch == 1 && view.columns == 1 && row_elements(view) == 1;
}

ingot_status mps_multiply(metal_encoder *encoder, double alpha, mps_operand a, mps_operand b,
                          double beta, metal_view c) {
    bool by_vector = !b.transposed && is_plain_vector(b.stored) && is_plain_vector(c);
    mps_recipe recipe = {.kind = by_vector ? MPS_VECTOR_PRODUCT : MPS_PRODUCT,
                         .transposes = {a.transposed, b.transposed},
                         .m = (ns_uint)c.rows,
                         .n = (ns_uint)c.columns,
                         .k = (ns_uint)(a.transposed ? a.stored.rows : a.stored.columns),
                         .alpha = alpha,
                         .beta = beta};
    return run(encoder, recipe, (metal_view[]){a.stored, b.stored, c}, NULL);
}

ingot_status mps_factor(metal_encoder *encoder, metal_view a, metal_view factor, objc_id verdict) {
    mps_recipe recipe = {.kind = MPS_CHOLESKY, .m = (ns_uint)a.rows};
    return run(encoder, recipe, (metal_view[]){a, factor}, verdict);
}

ingot_status mps_solve(metal_encoder *encoder, metal_view a, metal_view b, metal_view x) {
    mps_recipe recipe = {.kind = MPS_SOLVE, .m = (ns_uint)a.rows, .n = (ns_uint)b.columns};
    return run(encoder, recipe, (metal_view[]){a, b, x}, NULL);
}
