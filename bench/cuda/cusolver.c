/* Cholesky by cuSOLVER. The input is whole and symmetric, so the peer may take either triangle. */
#include "cuda/peer.h"

#include <cusolverDn.h>

#include <stdio.h>

/* A loop pays a launch and more for each matrix, and the batched call gives a matrix few of the
 * GPU's multiprocessors. Past these limits each is far behind the other, and slow to try. */
enum { MAX_LOOP_BATCH = 64, MAX_ORDER_AS_BATCH_OF_ONE = 1024 };

enum { SOLVE_BY_POTRS, SOLVE_BY_TRSV };

static cusolverDnHandle_t handle;

/* Of the latest problem. */
static gpu_buffer workspace;
static int workspace_elements;
static gpu_buffer address_lists[2];

/* The S or the D routine, as `task` asks; true on success. */
#define BY_TYPE(task, routine, ...)                   \
    (((task)->type == INGOT_F64                       \
          ? cusolverDnD##routine(handle, __VA_ARGS__) \
          : cusolverDnS##routine(handle, __VA_ARGS__)) == CUSOLVER_STATUS_SUCCESS)

static cublasFillMode_t fill_mode(ingot_triangle triangle) {
    return triangle == INGOT_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

static bool solve_one(const trial *run, const peer_form *form, int set, int index) {
    const problem *task = &run->task;
    if (form->variant == SOLVE_BY_TRSV) {
        bool upper = form->triangle == INGOT_UPPER;
        return cublas_solve_vector(run, set, index, form->triangle, upper) &&
               cublas_solve_vector(run, set, index, form->triangle, !upper);
    }
    return BY_TYPE(task, potrs, fill_mode(form->triangle), task->m, 1,
                   peer_address(&run->a, set, index), task->m, peer_address(&run->b, set, index),
                   task->m, (int *)run->status.address + index);
}

static bool call_loop(const trial *run, const peer_form *form, int set) {
    const problem *task = &run->task;
    bool done = true;
    for (int index = 0; index < task->batch && done; index++) {
        done = BY_TYPE(task, potrf, fill_mode(form->triangle), task->m,
                       peer_address(&run->a, set, index), task->m, (void *)workspace.address,
                       workspace_elements, (int *)run->status.address + index);
        done = done && (task->operation == CHOLESKY || solve_one(run, form, set, index));
    }
    return done;
}

static bool call_batched(const trial *run, const peer_form *form, int set) {
    const problem *task = &run->task;
    cublasFillMode_t fill = fill_mode(form->triangle);
    size_t offset = (size_t)set * (size_t)task->batch * sizeof(void *);
    void *a = address_lists[0].address + offset;
    int *pivots = (int *)run->status.address;
    bool done = BY_TYPE(task, potrfBatched, fill, task->m, a, task->m, pivots, task->batch);
    if (!done || task->operation == CHOLESKY) {
        return done;
    }
    void *b = address_lists[1].address + offset;
    return BY_TYPE(task, potrsBatched, fill, task->m, 1, a, task->m, b, task->m, pivots,
                   task->batch);
}

static void prepare(const trial *run) {
    const problem *task = &run->task;
    if (!handle) {
        CHECK(cusolverDnCreate(&handle));
        CHECK(cusolverDnSetStream(handle, gpu.stream));
    }
    int lower = 0;
    int upper = 0;
    void *a = peer_address(&run->a, 0, 0);
    CHECK(!BY_TYPE(task, potrf_bufferSize, CUBLAS_FILL_MODE_LOWER, task->m, a, task->m, &lower));
    CHECK(!BY_TYPE(task, potrf_bufferSize, CUBLAS_FILL_MODE_UPPER, task->m, a, task->m, &upper));
    workspace_elements = lower > upper ? lower : upper;
    gpu_free(workspace);
    workspace = gpu_allocate((workspace_elements + 1) * ingot_type_size(task->type));
    gpu_free(address_lists[0]);
    address_lists[0] = peer_address_list(run, &run->a);
    if (task->operation == CHOLESKY_AND_SOLVE) {
        gpu_free(address_lists[1]);
        address_lists[1] = peer_address_list(run, &run->b);
    }
}

static int add_triangles(peer_form *forms, int count, peer_form form) {
    for (int upper = 0; upper < 2; upper++) {
        forms[count] = form;
        forms[count].triangle = upper ? INGOT_UPPER : INGOT_LOWER;
        snprintf(forms[count].name, sizeof forms[count].name, "%.30s %s", form.name,
                 upper ? "upper" : "lower");
        count++;
    }
    return count;
}

int cusolver_forms(const trial *run, peer_form forms[MAX_FORMS]) {
    prepare(run);
    const problem *task = &run->task;
    int count = 0;
    if (task->batch <= MAX_LOOP_BATCH && task->operation == CHOLESKY) {
        count = add_triangles(forms, count, (peer_form){.name = "potrf", .call = call_loop});
    } else if (task->batch <= MAX_LOOP_BATCH) {
        count = add_triangles(forms, count,
                              (peer_form){"potrf+potrs", call_loop, .variant = SOLVE_BY_POTRS});
        count = add_triangles(forms, count,
                              (peer_form){"potrf+trsv", call_loop, .variant = SOLVE_BY_TRSV});
    }
    if (task->batch > 1 || task->m <= MAX_ORDER_AS_BATCH_OF_ONE) {
        count = add_triangles(forms, count, (peer_form){.name = "batched", .call = call_batched});
    }
    return count;
}
