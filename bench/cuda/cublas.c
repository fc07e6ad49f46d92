/* Products and triangular solves by cuBLAS. It is column-major, so for a row-major C = A B it is
 * asked for C^T = B^T A^T. */
#include "cuda/peer.h"

#include <cublasLt.h>
#include <cublas_v2.h>

#include <stdio.h>

/* The workspace is the size that NVIDIA recommends for Hopper. */
enum { WORKSPACE_BYTES = 32 << 20, HEURISTIC_COUNT = 4 };

/* cuBLAS declares these for C++ alone, since C has no name for their 16-bit elements. */
typedef cublasStatus_t half_gemv(cublasHandle_t handle, cublasOperation_t transpose, int rows,
                                 int columns, const float *alpha, const void *a, int leading,
                                 long long a_stride, const void *x, int x_step, long long x_stride,
                                 const float *beta, void *y, int y_step, long long y_stride,
                                 int batch);
half_gemv cublasHSHgemvStridedBatched;
half_gemv cublasTSTgemvStridedBatched;

static cublasHandle_t handle;
static cublasLtHandle_t light_handle;
static gpu_buffer workspace;

/* Of the latest problem. */
static cublasLtMatmulDesc_t description;
static cublasLtMatrixLayout_t layouts[3];
static cublasLtMatmulHeuristicResult_t heuristics[HEURISTIC_COUNT];
static gpu_buffer address_lists[2];

static const float one_f32 = 1;
static const double one_f64 = 1;
static const double zero_f64 = 0;
static const float zero_f32 = 0;

static void open_cublas(void) {
    if (!handle) {
        workspace = gpu_allocate(WORKSPACE_BYTES);
        CHECK(cublasCreate(&handle));
        CHECK(cublasSetStream(handle, gpu.stream));
        CHECK(cublasSetWorkspace(handle, workspace.address, WORKSPACE_BYTES));
        CHECK(cublasLtCreate(&light_handle));
    }
}

static cudaDataType data_type(const problem *task) {
    static const cudaDataType types[] = {[INGOT_F16] = CUDA_R_16F,
                                         [INGOT_BF16] = CUDA_R_16BF,
                                         [INGOT_F32] = CUDA_R_32F,
                                         [INGOT_F64] = CUDA_R_64F};
    return types[task->type];
}

static cublasComputeType_t compute_type(const problem *task) {
    if (task->type == INGOT_F64) {
        return CUBLAS_COMPUTE_64F;
    }
    return task->precision == INGOT_PRECISION_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                   : CUBLAS_COMPUTE_32F;
}

static const void *one(const problem *task) {
    return task->type == INGOT_F64 ? (const void *)&one_f64 : &one_f32;
}

static const void *zero(const problem *task) {
    return task->type == INGOT_F64 ? (const void *)&zero_f64 : &zero_f32;
}

static cublasOperation_t transposed_if(bool transpose) {
    return transpose ? CUBLAS_OP_T : CUBLAS_OP_N;
}

static cublasFillMode_t fill_mode(ingot_triangle triangle) {
    return triangle == INGOT_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

/* The S or the D routine, as `task` asks; true on success. */
#define BY_TYPE(task, routine, ...)                                     \
    (((task)->type == INGOT_F64 ? cublasD##routine(handle, __VA_ARGS__) \
                                : cublasS##routine(handle, __VA_ARGS__)) == CUBLAS_STATUS_SUCCESS)

static bool call_gemm(const trial *run, const peer_form *form, int set) {
    (void)form;
    const problem *task = &run->task;
    cudaDataType type = data_type(task);
    void *a = peer_address(&run->a, set, 0);
    void *b = peer_address(&run->b, set, 0);
    void *c = peer_address(&run->c, set, 0);
    int a_leading = task->transpose_a ? task->m : task->k;
    int b_leading = task->transpose_b ? task->k : task->n;
    if (task->batch == 1) {
        return cublasGemmEx(handle, transposed_if(task->transpose_b),
                            transposed_if(task->transpose_a), task->n, task->m, task->k, one(task),
                            b, type, b_leading, a, type, a_leading, zero(task), c, type, task->n,
                            compute_type(task), CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
    }
    return cublasGemmStridedBatchedEx(
               handle, transposed_if(task->transpose_b), transposed_if(task->transpose_a), task->n,
               task->m, task->k, one(task), b, type, b_leading, run->b.shape.batch_stride, a, type,
               a_leading, run->a.shape.batch_stride, zero(task), c, type, task->n,
               run->c.shape.batch_stride, task->batch, compute_type(task),
               CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
}

static bool call_heuristic(const trial *run, const peer_form *form, int set) {
    void *c = peer_address(&run->c, set, 0);
    return cublasLtMatmul(light_handle, description, one(&run->task), peer_address(&run->b, set, 0),
                          layouts[1], peer_address(&run->a, set, 0), layouts[0], zero(&run->task),
                          c, layouts[2], c, layouts[2], &heuristics[form->variant].algo,
                          workspace.address, WORKSPACE_BYTES, gpu.stream) == CUBLAS_STATUS_SUCCESS;
}

static void describe_layout(const problem *task, ingot_matrix shape, bool transposed,
                            cublasLtMatrixLayout_t *layout) {
    if (*layout) {
        CHECK(cublasLtMatrixLayoutDestroy(*layout));
    }
    int64_t rows = transposed ? shape.rows : shape.columns;
    int64_t columns = transposed ? shape.columns : shape.rows;
    CHECK(cublasLtMatrixLayoutCreate(layout, data_type(task), (uint64_t)rows, (uint64_t)columns,
                                     rows));
    if (task->batch > 1) {
        CHECK(cublasLtMatrixLayoutSetAttribute(*layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                                               &task->batch, sizeof task->batch));
        CHECK(cublasLtMatrixLayoutSetAttribute(*layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                               &shape.batch_stride, sizeof shape.batch_stride));
    }
}

/* The kernels that cuBLASLt thinks most of, as a program that tunes would try them. */
static int heuristic_forms(const trial *run, peer_form *forms) {
    const problem *task = &run->task;
    if (description) {
        CHECK(cublasLtMatmulDescDestroy(description));
    }
    CHECK(cublasLtMatmulDescCreate(&description, compute_type(task),
                                   task->type == INGOT_F64 ? CUDA_R_64F : CUDA_R_32F));
    int32_t first = (int32_t)transposed_if(task->transpose_b);
    int32_t second = (int32_t)transposed_if(task->transpose_a);
    CHECK(cublasLtMatmulDescSetAttribute(description, CUBLASLT_MATMUL_DESC_TRANSA, &first,
                                         sizeof first));
    CHECK(cublasLtMatmulDescSetAttribute(description, CUBLASLT_MATMUL_DESC_TRANSB, &second,
                                         sizeof second));
    describe_layout(task, run->a.shape, task->transpose_a, &layouts[0]);
    describe_layout(task, run->b.shape, task->transpose_b, &layouts[1]);
    describe_layout(task, run->c.shape, false, &layouts[2]);

    cublasLtMatmulPreference_t preference = NULL;
    uint64_t bytes = WORKSPACE_BYTES;
    CHECK(cublasLtMatmulPreferenceCreate(&preference));
    CHECK(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                               &bytes, sizeof bytes));
    int count = 0;
    if (cublasLtMatmulAlgoGetHeuristic(light_handle, description, layouts[1], layouts[0],
                                       layouts[2], layouts[2], preference, HEURISTIC_COUNT,
                                       heuristics, &count) != CUBLAS_STATUS_SUCCESS) {
        count = 0;
    }
    CHECK(cublasLtMatmulPreferenceDestroy(preference));
    for (int index = 0; index < count; index++) {
        forms[index] = (peer_form){.call = call_heuristic, .variant = index};
        snprintf(forms[index].name, sizeof forms[index].name, "LtMatmul #%d", index + 1);
    }
    return count;
}

static bool call_gemv(const trial *run, const peer_form *form, int set) {
    (void)form;
    const problem *task = &run->task;
    cublasOperation_t transpose = transposed_if(!task->transpose_a);
    int rows = task->transpose_a ? task->m : task->k;
    int columns = task->transpose_a ? task->k : task->m;
    void *a = peer_address(&run->a, set, 0);
    void *x = peer_address(&run->b, set, 0);
    void *y = peer_address(&run->c, set, 0);
#define BATCHED_ARGUMENTS                                                                   \
    transpose, rows, columns, one(task), a, rows, run->a.shape.batch_stride, x, 1, task->k, \
        zero(task), y, 1, task->m, task->batch
    if (task->type == INGOT_F16) {
        return cublasHSHgemvStridedBatched(handle, BATCHED_ARGUMENTS) == CUBLAS_STATUS_SUCCESS;
    }
    if (task->type == INGOT_BF16) {
        return cublasTSTgemvStridedBatched(handle, BATCHED_ARGUMENTS) == CUBLAS_STATUS_SUCCESS;
    }
    if (task->batch > 1) {
        return BY_TYPE(task, gemvStridedBatched, BATCHED_ARGUMENTS);
    }
#undef BATCHED_ARGUMENTS
    return BY_TYPE(task, gemv, transpose, rows, columns, one(task), a, rows, x, 1, zero(task), y,
                   1);
}

static bool call_syrk(const trial *run, const peer_form *form, int set) {
    const problem *task = &run->task;
    bool done = true;
    for (int index = 0; index < task->batch && done; index++) {
        done = BY_TYPE(task, syrk, fill_mode(form->triangle), CUBLAS_OP_N, task->m, task->k,
                       one(task), peer_address(&run->a, set, index), task->m, zero(task),
                       peer_address(&run->c, set, index), task->m);
    }
    return done;
}

bool cublas_solve_vector(const trial *run, int set, int matrix, ingot_triangle triangle,
                         bool transpose) {
    open_cublas();
    const problem *task = &run->task;
    return BY_TYPE(task, trsv, fill_mode(triangle), transposed_if(transpose), CUBLAS_DIAG_NON_UNIT,
                   task->m, peer_address(&run->a, set, matrix), task->m,
                   peer_address(&run->b, set, matrix), 1);
}

static bool call_trsv(const trial *run, const peer_form *form, int set) {
    return cublas_solve_vector(run, set, 0, form->triangle, run->task.transpose_a);
}

static bool call_trsm(const trial *run, const peer_form *form, int set) {
    const problem *task = &run->task;
    cublasFillMode_t fill = fill_mode(form->triangle);
    cublasOperation_t transpose = transposed_if(task->transpose_a);
    if (task->batch == 1) {
        return BY_TYPE(task, trsm, CUBLAS_SIDE_LEFT, fill, transpose, CUBLAS_DIAG_NON_UNIT, task->m,
                       task->n, one(task), peer_address(&run->a, set, 0), task->m,
                       peer_address(&run->b, set, 0), task->m);
    }
    size_t offset = (size_t)set * (size_t)task->batch * sizeof(void *);
    void *a = address_lists[0].address + offset;
    void *b = address_lists[1].address + offset;
    return BY_TYPE(task, trsmBatched, CUBLAS_SIDE_LEFT, fill, transpose, CUBLAS_DIAG_NON_UNIT,
                   task->m, task->n, one(task), a, task->m, b, task->m, task->batch);
}

int cublas_forms(const trial *run, peer_form forms[MAX_FORMS]) {
    open_cublas();
    const problem *task = &run->task;
    bool tf32 = task->precision == INGOT_PRECISION_TF32;
    CHECK(cublasSetMathMode(handle, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
    int count = 0;
    if (task->operation == SYRK) {
        forms[count++] = (peer_form){"syrk", call_syrk, task->triangle, 0};
    } else if (task->operation == TRSM) {
        gpu_free(address_lists[0]);
        gpu_free(address_lists[1]);
        address_lists[0] = peer_address_list(run, &run->a);
        address_lists[1] = peer_address_list(run, &run->b);
        forms[count++] = (peer_form){"trsm", call_trsm, task->triangle, 0};
        if (task->n == 1 && task->batch == 1) {
            forms[count++] = (peer_form){"trsv", call_trsv, task->triangle, 0};
        }
    } else {
        forms[count++] = (peer_form){.name = "GemmEx", .call = call_gemm};
        if (task->operation == GEMV) {
            forms[count++] = (peer_form){.name = "gemv", .call = call_gemv};
        }
        count += heuristic_forms(run, forms + count);
    }
    return count;
}
