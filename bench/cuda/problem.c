#include "cuda/problem.h"

#include "common/bench.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Steps over `word` and the slash after it, if that is the next field. */
static bool take(const char **cursor, const char *word) {
    size_t length = strcspn(*cursor, "/");
    if (length != strlen(word) || strncmp(*cursor, word, length) != 0) {
        return false;
    }
    *cursor += length + ((*cursor)[length] == '/');
    return true;
}

/* The index of the word that was taken, or -1. */
static int take_one_of(const char **cursor, const char *const *words) {
    for (int index = 0; words[index]; index++) {
        if (take(cursor, words[index])) {
            return index;
        }
    }
    return -1;
}

#define TAKE_ONE_OF(cursor, ...) take_one_of(cursor, (const char *const[]){__VA_ARGS__, NULL})

static bool take_numbers(const char **cursor, int count, int *numbers) {
    for (int index = 0; index < count; index++) {
        char *end = NULL;
        long number = strtol(*cursor, &end, 10);
        bool ends_well = index + 1 < count ? *end == 'x' : *end == '/' || *end == '\0';
        if (number < 1 || number > INT_MAX || !ends_well) {
            return false;
        }
        numbers[index] = (int)number;
        *cursor = end + (*end != '\0');
    }
    return true;
}

static bool take_type(const char **cursor, problem *task) {
    static const ingot_type types[] = {INGOT_F32, INGOT_F32, INGOT_F32,
                                       INGOT_F64, INGOT_F16, INGOT_BF16};
    int index = TAKE_ONE_OF(cursor, "f32", "ieee", "tf32", "f64", "f16", "bf16");
    if (index < 0) {
        return false;
    }
    task->type = types[index];
    task->precision = task->type == INGOT_F32 ? (ingot_precision)index : INGOT_PRECISION_DEFAULT;
    return ingot_type_size(task->type) > 2 || task->operation == GEMM || task->operation == GEMV;
}

static bool take_layout(const char **cursor, problem *task) {
    int index = 0;
    if (task->operation == GEMM) {
        index = TAKE_ONE_OF(cursor, "nn", "nt", "tn", "tt");
        task->transpose_a = index >= 2;
        task->transpose_b = index % 2 == 1;
    } else if (task->operation == GEMV) {
        index = TAKE_ONE_OF(cursor, "n", "t");
        task->transpose_a = index == 1;
    } else {
        index = TAKE_ONE_OF(cursor, "lower", "upper", "lower-t", "upper-t");
        task->triangle = index % 2 == 0 ? INGOT_LOWER : INGOT_UPPER;
        task->transpose_a = index >= 2;
        if (task->transpose_a && task->operation != TRSM) {
            return false;
        }
    }
    return index >= 0;
}

static bool take_shape(const char **cursor, problem *task) {
    static const int counts[] = {
        [GEMM] = 3, [GEMV] = 2, [SYRK] = 2, [CHOLESKY] = 1, [CHOLESKY_AND_SOLVE] = 1, [TRSM] = 2};
    int sizes[3] = {1, 1, 1};
    if (!take_numbers(cursor, counts[task->operation], sizes)) {
        return false;
    }
    task->m = sizes[0];
    task->n = sizes[1];
    task->k = task->operation == GEMM ? sizes[2] : sizes[0];
    if (task->operation == GEMV) {
        task->m = sizes[task->transpose_a];
        task->n = 1;
        task->k = sizes[!task->transpose_a];
    } else if (task->operation == SYRK) {
        task->n = sizes[0];
        task->k = sizes[1];
    }
    return true;
}

bool problem_parse(const char *name, problem *parsed) {
    int index = TAKE_ONE_OF(&name, "gemm", "gemv", "syrk", "cholesky", "cholesky+solve", "trsm");
    if (index < 0) {
        return false;
    }
    *parsed = (problem){.operation = (operation)index, .batch = 1};
    if (!take_type(&name, parsed) || !take_layout(&name, parsed) || !take_shape(&name, parsed)) {
        return false;
    }
    if (name[0] == 'b') {
        name++;
        if (!take_numbers(&name, 1, &parsed->batch)) {
            return false;
        }
    }
    bool square = problem_is_in_place(parsed);
    parsed->data = square ? DATA_DEFINITE : DATA_NORMAL;
    if (!square && take(&name, "positive")) {
        parsed->data = DATA_POSITIVE;
    } else if (parsed->operation != TRSM && take(&name, "covariance")) {
        parsed->data = DATA_COVARIANCE;
    } else if (parsed->operation != TRSM && take(&name, "sorted-covariance")) {
        parsed->data = DATA_SORTED_COVARIANCE;
    }
    return name[0] == '\0';
}

bool problem_is_in_place(const problem *task) {
    return task->operation == CHOLESKY || task->operation == CHOLESKY_AND_SOLVE ||
           task->operation == TRSM;
}

double problem_operations(const problem *task) {
    double m = task->m;
    double volume = m * task->n * task->k * task->batch;
    switch (task->operation) {
    case GEMM:
    case GEMV:
        return 2 * volume;
    case CHOLESKY:
        return m * volume / 3;
    case CHOLESKY_AND_SOLVE:
        return (m * volume / 3) + (2 * volume);
    default:
        return volume;
    }
}

double problem_bytes(const problem *task) {
    double a = (double)task->m * task->k;
    double scale = (double)task->batch * (double)ingot_type_size(task->type);
    if (task->operation == GEMV) {
        return (a + task->m + task->k) * scale;
    }
    if (task->operation == TRSM && task->n == 1) {
        return a / 2 * scale;
    }
    if (task->operation == CHOLESKY && task->batch > 1) {
        return (a + task->m) * scale; /* a triangle in, and a triangle out */
    }
    return 0;
}

/* A few times what rounding errors of random sign add up to. */
double problem_tolerance(const problem *task) {
    double summing = (task->type == INGOT_F64 ? 0x1p-53 : 0x1p-24) * 4 * (4 + sqrt(task->k));
    if (task->type == INGOT_BF16) {
        return summing + 0x1p-6;
    }
    if (task->type == INGOT_F16 || task->precision == INGOT_PRECISION_TF32) {
        return summing + 0x1p-9;
    }
    return summing;
}
