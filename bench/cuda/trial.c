#include "cuda/trial.h"

enum { MAX_SETS = 64, L2_LAPS = 3, SET_ALIGNMENT = 1024, SEED_A = 1, SEED_B = 2 };

static operand describe(const problem *task, int64_t rows, int64_t columns, bool column_major) {
    ingot_matrix one = column_major ? ingot_column_major(NULL, task->type, rows, columns)
                                    : ingot_row_major(NULL, task->type, rows, columns);
    int64_t elements = rows * columns * task->batch;
    return (operand){.shape = ingot_batched(one, task->batch, rows * columns),
                     .set_stride = (elements + SET_ALIGNMENT - 1) / SET_ALIGNMENT * SET_ALIGNMENT};
}

static void describe_operands(trial *run) {
    const problem *task = &run->task;
    if (task->operation == GEMM || task->operation == GEMV) {
        run->a = describe(task, task->m, task->k, task->transpose_a);
        run->b = describe(task, task->k, task->n, task->transpose_b);
        run->c = describe(task, task->m, task->n, false);
        return;
    }
    run->a = describe(task, task->m, task->k, true);
    if (task->operation == SYRK) {
        run->c = describe(task, task->m, task->m, true);
    } else if (task->operation != CHOLESKY) {
        run->b = describe(task, task->m, task->n, true);
    }
}

static ingot_matrix view_from(char *base, const operand *matrix, int set) {
    ingot_matrix view = matrix->shape;
    if (base) {
        view.data = base + (set * matrix->set_stride * ingot_type_size(view.type));
    }
    return view;
}

ingot_matrix operand_on_device(const operand *matrix, int set) {
    return view_from(matrix->buffer.address, matrix, set);
}

static void generate(const operand *matrix, data_kind kind, uint64_t seed, int sets) {
    if (matrix->set_stride > 0) {
        data_generate(gpu.stream, operand_on_device(matrix, 0), kind, seed, sets,
                      matrix->set_stride);
    }
}

static void generate_inputs(const trial *run, int sets) {
    generate(&run->a, run->task.data, SEED_A, sets);
    generate(&run->b, run->task.operation == GEMM ? run->task.data : DATA_NORMAL, SEED_B, sets);
    gpu_synchronize();
}

trial trial_create(const problem *task) {
    trial run = {.task = *task};
    describe_operands(&run);
    int64_t element_bytes = ingot_type_size(task->type);
    run.set_bytes = (run.a.set_stride + run.b.set_stride + run.c.set_stride) * element_bytes;
    int64_t sets = 1 + (L2_LAPS * gpu.l2_bytes / run.set_bytes);
    run.sets = sets < MAX_SETS ? (int)sets : MAX_SETS;

    int held = run.sets + problem_is_in_place(task);
    operand *operands[] = {&run.a, &run.b, &run.c};
    for (int index = 0; index < COUNT_OF(operands); index++) {
        if (operands[index]->set_stride > 0) {
            int64_t bytes = held * operands[index]->set_stride * element_bytes;
            operands[index]->buffer = gpu_allocate(bytes);
        }
    }
    run.status = gpu_allocate(task->batch * (int64_t)sizeof(int32_t));
    generate_inputs(&run, held);
    return run;
}

void trial_destroy(trial *run) {
    gpu_free(run->a.buffer);
    gpu_free(run->b.buffer);
    gpu_free(run->c.buffer);
    gpu_free(run->status);
}

void trial_restore(const trial *run, int sets) {
    if (problem_is_in_place(&run->task)) {
        generate_inputs(run, sets);
    }
}

void trial_poison(const trial *run) {
    trial_restore(run, 1);
    generate(&run->c, DATA_POISON, 0, 1);
    gpu_synchronize();
}

ingot_status trial_record(const trial *run, int set) {
    const problem *task = &run->task;
    ingot_matrix a = view_from(run->a.buffer.pointer, &run->a, set);
    ingot_matrix b = view_from(run->b.buffer.pointer, &run->b, set);
    ingot_matrix c = view_from(run->c.buffer.pointer, &run->c, set);
    ingot_linalg_options options = {.size = sizeof options, .precision = task->precision};
    switch (task->operation) {
    case GEMM:
        return ingot_gemm(gpu.queue, 1, a, b, 0, c, &options);
    case GEMV:
        return ingot_gemv(gpu.queue, 1, a, b, 0, c, &options);
    case SYRK:
        return ingot_syrk(gpu.queue, task->triangle, 1, a, 0, c, &options);
    case TRSM:
        return ingot_trsm(gpu.queue, INGOT_LEFT, task->triangle,
                          task->transpose_a ? INGOT_TRANSPOSE : INGOT_NO_TRANSPOSE, INGOT_NON_UNIT,
                          1, a, b, b, &options);
    default:
        break;
    }
    int32_t *pivots = (int32_t *)run->status.pointer;
    ingot_status status = ingot_cholesky(gpu.queue, task->triangle, a, a, pivots, &options);
    if (status == INGOT_OK && task->operation == CHOLESKY_AND_SOLVE) {
        status = ingot_cholesky_solve(gpu.queue, task->triangle, a, b, b, &options);
    }
    return status;
}
