/* Cholesky and triangular solves. They work in place, so each run gets fresh copies, untimed. */
#include "contest.h"

#include <math.h>
#include <string.h>

typedef struct systems {
    int n;
    int right_hand_sides;
    const char *form; /* the triangle; for TRSM also the side and the transpose */
    ingot_matrix given_a;
    ingot_matrix given_b;
    ingot_matrix a;
    ingot_matrix b;
} systems;

static const ingot_type real_types[] = {INGOT_F32, INGOT_F64};

static ingot_matrix member(ingot_matrix batch, int64_t index) {
    batch.data = (char *)batch.data + (index * batch.batch_stride * ingot_type_size(batch.type));
    return batch;
}

/* Symmetric, and positive definite since the diagonal dominates. */
static systems random_systems(ingot_type type, const char *form, int n, int columns, int count) {
    systems made = {n,
                    columns,
                    form,
                    random_matrix(type, n, n, count),
                    random_matrix(type, n, columns, count),
                    random_matrix(type, n, n, count),
                    random_matrix(type, n, columns, count)};
    for (int index = 0; index < count; index++) {
        ingot_matrix a = member(made.given_a, index);
        for (int j = 0; j < n; j++) {
            for (int i = 0; i <= j; i++) {
                set_element(a, i, j, i == j ? n : element(a, j, i));
            }
        }
    }
    return made;
}

static void restore_systems(void *context) {
    const systems *s = context;
    memcpy(s->a.data, s->given_a.data, matrix_bytes(s->a));
    memcpy(s->b.data, s->given_b.data, matrix_bytes(s->b));
}

/* The largest of |A x - b| / (|A| |x| + |b|), over the lower triangle of A or over all of it. */
static double residual(ingot_matrix a, int64_t above, ingot_matrix x, ingot_matrix b) {
    double worst = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        long double sum = -element(b, i, 0);
        long double scale = fabsl(sum);
        for (int64_t j = 0; j < a.columns && j <= i + above; j++) {
            long double term = (long double)element(a, j, i) * element(x, j, 0);
            sum += term;
            scale += fabsl(term);
        }
        double error = (double)(fabsl(sum) / scale);
        worst = error > worst || isnan(error) ? error : worst;
    }
    return worst;
}

static void factor_and_solve(void *context, const routines *blas, int calls) {
    const systems *s = context;
    int info = 0;
    for (int call = 0; call < calls; call++) {
        void *a = member(s->a, call).data;
        blas->potrf(s->form, &s->n, a, &s->n, &info, 1);
        blas->potrs(s->form, &s->n, &s->right_hand_sides, a, &s->n, member(s->b, call).data, &s->n,
                    &info, 1);
    }
}

static double solution_error(void *context, const routines *blas) {
    (void)blas;
    const systems *s = context;
    return residual(s->given_a, s->n, s->b, s->given_b);
}

static void race_cholesky(ingot_type type, const char *triangle, int n) {
    const char *name = contest_name("cholesky/%s/%s/%d", ingot_type_name(type), triangle, n);
    if (!name) {
        return;
    }
    /* The copies stay within the second-level cache. */
    int calls = 1 + (4096 / (n * n));
    systems s = random_systems(type, triangle, n, 1, calls);
    contest_hold(&(contest){name, type, ((double)n * n * n / 3) + (2.0 * n * n), 0,
                            n * unit_roundoff(type), false, calls, &s, restore_systems,
                            factor_and_solve, solution_error});
}

static void factor_batch(void *context, const routines *blas, int calls) {
    (void)calls;
    const systems *s = context;
    if (!blas) {
        bench_require(ingot_cholesky(contest_queue, INGOT_LOWER, s->a, s->a, s->b.data, NULL));
        bench_require(ingot_wait(contest_queue));
        return;
    }
    int64_t bytes = s->a.batch_stride * ingot_type_size(s->a.type);
    for (int64_t index = 0; index < s->a.batch; index++) {
        blas->potrf("L", &s->n, (char *)s->a.data + (index * bytes), &s->n,
                    (int *)s->b.data + index, 1);
    }
}

/* The largest of |L L^T - A| / n in the last matrix. */
static double factor_error(void *context, const routines *blas) {
    (void)blas;
    const systems *s = context;
    ingot_matrix factor = member(s->a, s->a.batch - 1);
    ingot_matrix a = member(s->given_a, s->a.batch - 1);
    double worst = 0;
    for (int i = 0; i < s->n; i++) {
        for (int j = 0; j <= i; j++) {
            long double sum = -element(a, i, j);
            for (int k = 0; k <= j; k++) {
                sum += (long double)element(factor, i, k) * element(factor, j, k);
            }
            double error = (double)fabsl(sum) / s->n;
            worst = error > worst || isnan(error) ? error : worst;
        }
    }
    return worst;
}

static void race_batch(ingot_type type, int n) {
    enum { COUNT = 2048 };
    const char *name = contest_name("batch/%s/%d", ingot_type_name(type), n);
    if (name) {
        systems s = random_systems(type, "L", n, 1, COUNT);
        contest_hold(&(contest){name, type, (double)COUNT * n * n * n / 3, 0,
                                (n + 1) * unit_roundoff(type), true, 1, &s, restore_systems,
                                factor_batch, factor_error});
    }
}

static void solve_triangle(void *context, const routines *blas, int calls) {
    (void)calls;
    const systems *s = context;
    blas->trsm(s->form, "L", s->form + 1, "N", &s->n, &s->n, scalar(s->a.type, 1), s->a.data, &s->n,
               s->b.data, &s->n);
}

/* X L^T = B is L X^T = B^T. */
static double triangle_error(void *context, const routines *blas) {
    (void)blas;
    const systems *s = context;
    return s->form[0] == 'L'
               ? residual(s->given_a, 0, s->b, s->given_b)
               : residual(s->given_a, 0, ingot_transposed(s->b), ingot_transposed(s->given_b));
}

static void race_triangle(ingot_type type, const char *form, int n) {
    const char *name = contest_name("trsm/%s/%s/%d", ingot_type_name(type), form, n);
    if (name) {
        systems s = random_systems(type, form, n, n, 1);
        contest_hold(&(contest){name, type, (double)n * n * n, 0, n * unit_roundoff(type), false, 1,
                                &s, restore_systems, solve_triangle, triangle_error});
    }
}

static void race_choleskys(const int *orders, int64_t count) {
    for (int t = 0; t < COUNT_OF(real_types); t++) {
        for (int64_t i = 0; i < count; i++) {
            race_cholesky(real_types[t], "L", orders[i]);
            race_cholesky(real_types[t], "U", orders[i]);
        }
    }
}

void bench_factors(void) {
    static const int small[] = {16, 32, 64, 100, 128, 256};
    static const int large[] = {1024, 2048, 4096};
    static const int batched[] = {4, 8, 13, 16, 24, 32};
    contest_section("small-cholesky", "Cholesky and one solve, small");
    race_choleskys(small, COUNT_OF(small));
    contest_section("large-cholesky", "Cholesky and one solve, large");
    race_choleskys(large, COUNT_OF(large));
    contest_section("batch", "2048 Cholesky factors through a queue, against a loop");
    for (int t = 0; t < COUNT_OF(real_types); t++) {
        for (int i = 0; i < COUNT_OF(batched); i++) {
            race_batch(real_types[t], batched[i]);
        }
    }
    contest_section("trsm", "TRSM with n right-hand sides");
    for (int t = 0; t < COUNT_OF(real_types); t++) {
        for (int n = 64; n <= 1024; n *= 4) {
            race_triangle(real_types[t], "LN", n);
            race_triangle(real_types[t], "RT", n);
        }
    }
}
