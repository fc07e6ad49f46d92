/* What Netlib's testers leave out: LAPACKE, threads, forks, a lack of memory and the GPU. */
#include "support/test.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102 };

void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int,
                 double, double *, int);
void cblas_dsyrk(int, int, int, int, int, double, const double *, int, double, double *, int);
void cblas_dtrsm(int, int, int, int, int, int, int, double, const double *, int, double *, int);
int LAPACKE_dpotrf(int, char, int, double *, int);
int LAPACKE_dpotrf_work(int, char, int, double *, int);
int LAPACKE_dpotrs(int, char, int, int, const double *, int, double *, int);
int LAPACKE_dposv(int, char, int, int, double *, int, double *, int);
int LAPACKE_dpptrf(int, char, int, double *);
int LAPACKE_dpptrs(int, char, int, int, const double *, double *, int);
int LAPACKE_sposv(int, char, int, int, float *, int, float *, int);

/* The program's own handlers. It has none for CBLAS, whose errors then go to Fortran's. */
INGOT_API void xerbla_(const char *name, const int *position, size_t length);
INGOT_API void LAPACKE_xerbla(const char *name, int info);

static char complaint[64];

void xerbla_(const char *name, const int *position, size_t length) {
    (void)snprintf(complaint, sizeof complaint, "%.*s:%d", (int)length, name, *position);
}

void LAPACKE_xerbla(const char *name, int info) {
    (void)snprintf(complaint, sizeof complaint, "%s:%d", name, info);
}

/* L is all ones, so A(i, j) = min(i, j) + 1 and every step is exact. */
static double *exact_matrix(int n) {
    double *a = malloc(sizeof *a * (size_t)n * (size_t)n);
    for (int i = 0; i < n * n; i++) {
        a[i] = (i / n < i % n ? i / n : i % n) + 1;
    }
    return a;
}

/* B = A X, where column j of X is j + 1 times the last unit vector. */
static void check_solution(int layout, int n, int count, double *b, bool solved) {
    for (int i = 0; i < n * count; i++) {
        int row = layout == ROW_MAJOR ? i / count : i % n;
        int column = layout == ROW_MAJOR ? i % count : i / n;
        if (solved) {
            assert_true(b[i] == (row == n - 1 ? column + 1 : 0));
        }
        b[i] = (row + 1) * (column + 1);
    }
}

static void lapacke_solves_in_each_layout(void **state) {
    (void)state;
    enum { N = 45, COUNT = 3 };
    for (int form = 0; form < 4; form++) {
        int layout = form & 1 ? ROW_MAJOR : COLUMN_MAJOR;
        char triangle = form & 2 ? 'u' : 'L';
        int leading = layout == ROW_MAJOR ? COUNT : N;
        double *a = exact_matrix(N);
        double packed[N * (N + 1) / 2];
        double b[N * COUNT];
        for (int i = 0, next = 0; i < N * N; i++) {
            bool used = form == 0 || form == 3 ? i % N >= i / N : i % N <= i / N;
            if (used) {
                packed[next++] = a[i];
            } else {
                a[i] = NAN;
            }
        }
        check_solution(layout, N, COUNT, b, false);
        assert_int_equal(LAPACKE_dposv(layout, triangle, N, COUNT, a, N, b, leading), 0);
        check_solution(layout, N, COUNT, b, true);
        assert_int_equal(LAPACKE_dpotrs(layout, triangle, N, COUNT, a, N, b, leading), 0);
        check_solution(layout, N, COUNT, b, true);
        assert_int_equal(LAPACKE_dpptrf(layout, triangle, N, packed), 0);
        assert_int_equal(LAPACKE_dpptrs(layout, triangle, N, COUNT, packed, b, leading), 0);
        check_solution(layout, N, COUNT, b, true);
        free(a);
    }
}

static void bad_arguments_reach_the_programs_handlers(void **state) {
    (void)state;
    double a[4] = {4, 0, 0, 4};
    assert_int_equal(LAPACKE_dpotrf(7, 'L', 2, a, 2), -1);
    assert_string_equal(complaint, "LAPACKE_dpotrf:-1");
    assert_int_equal(LAPACKE_dpotrf(COLUMN_MAJOR, 'X', 2, a, 2), -2);
    assert_string_equal(complaint, "DPOTRF:1");
    assert_int_equal(LAPACKE_dpotrf(COLUMN_MAJOR, 'L', 2, a, 1), -5);
    assert_string_equal(complaint, "DPOTRF:4");
    assert_int_equal(LAPACKE_dpptrs(ROW_MAJOR, 'L', 2, 2, a, a, 1), -7);
    assert_string_equal(complaint, "LAPACKE_dpptrs:-7");
    cblas_dgemm(ROW_MAJOR, INGOT_NO_TRANSPOSE, INGOT_NO_TRANSPOSE, 1, 1, 2, 1, a, 1, a, 1, 0, a, 1);
    assert_string_equal(complaint, "DGEMM :8");
    assert_true(a[0] == 4);
}

static void lapacke_refuses_nan_except_in_its_work_forms(void **state) {
    (void)state;
    double a[4] = {4, 0, 0, NAN};
    assert_int_equal(LAPACKE_dpotrf(COLUMN_MAJOR, 'L', 2, a, 2), -4);
    assert_int_equal(LAPACKE_dpptrf(COLUMN_MAJOR, 'L', 2, a + 1), -4);
    assert_true(a[0] == 4);
    assert_int_equal(LAPACKE_dpotrf_work(COLUMN_MAJOR, 'L', 2, a, 2), 2);
    assert_int_equal(LAPACKE_sposv(ROW_MAJOR, 'L', 1, 1, &(float){4}, 1, &(float){NAN}, 1), -7);
}

/* Trust-region solvers go on to use the rows up to the pivot. */
static void a_failed_factor_is_right_as_far_as_its_pivot(void **state) {
    (void)state;
    static const int orders[] = {3, 14, 100, 900};
    for (size_t i = 0; i < 2 * sizeof orders / sizeof *orders; i++) {
        int n = orders[i / 2];
        int bad = (2 * n / 3);
        double *a = exact_matrix(n);
        a[(int64_t)bad * (n + 1)] -= 1;
        assert_int_equal(LAPACKE_dpotrf(COLUMN_MAJOR, "LU"[i % 2], n, a, n), bad + 1);
        for (int row = 0; row <= bad; row++) {
            for (int column = 0; column <= row && column < bad; column++) {
                assert_true(a[i % 2 ? column + (row * n) : row + (column * n)] == 1);
            }
        }
        free(a);
    }
}

/* Goes from A to L, solves L X = A for X = L^T, and comes back to A in two ways. */
static bool round_trip(int n, double *a, double *factor, double *x) {
    size_t bytes = sizeof *a * (size_t)n * (size_t)n;
    memcpy(factor, a, bytes);
    memcpy(x, a, bytes);
    int info = LAPACKE_dpotrf_work(COLUMN_MAJOR, 'L', n, factor, n);
    cblas_dtrsm(COLUMN_MAJOR, INGOT_LEFT, INGOT_LOWER, INGOT_NO_TRANSPOSE, INGOT_NON_UNIT, n, n, 1,
                factor, n, x, n);
    cblas_dsyrk(COLUMN_MAJOR, INGOT_LOWER, INGOT_TRANSPOSE, n, n, 1, x, n, 0, factor, n);
    bool right = info == 0 && memcmp(factor, a, bytes) == 0;
    cblas_dgemm(COLUMN_MAJOR, INGOT_TRANSPOSE, INGOT_NO_TRANSPOSE, n, n, n, 2, x, n, x, n, -1,
                factor, n);
    return right && memcmp(factor, a, bytes) == 0;
}

typedef struct trip {
    int order;
    int repeats;
    bool without_memory;
    bool right;
} trip;

static void *make_trip(void *context) {
    trip *plan = context;
    double *matrices[] = {exact_matrix(plan->order), exact_matrix(plan->order),
                          exact_matrix(plan->order)};
    plan->right = !plan->without_memory || setrlimit(RLIMIT_DATA, &(struct rlimit){1, 1}) == 0;
    for (int i = 0; i < plan->repeats; i++) {
        plan->right &= round_trip(plan->order, matrices[0], matrices[1], matrices[2]);
    }
    for (int i = 0; i < 3; i++) {
        free(matrices[i]);
    }
    return NULL;
}

static void many_threads_may_call_at_once(void **state) {
    (void)state;
    enum { THREADS = 6 };
    pthread_t threads[THREADS];
    trip plans[THREADS];
    for (int i = 0; i < THREADS; i++) {
        plans[i] = (trip){.order = 20 + (60 * i), .repeats = 30 / (i + 1)};
        assert_int_equal(pthread_create(&threads[i], NULL, make_trip, &plans[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_true(plans[i].right);
    }
}

/* On a new thread, which has no scratch memory yet. */
static void check_in_child(trip plan) {
    pid_t child = fork();
    if (child == 0) {
        pthread_t thread;
        _exit(pthread_create(&thread, NULL, make_trip, &plan) || pthread_join(thread, NULL) ||
              !plan.right);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static void a_forked_child_may_call(void **state) {
    (void)state;
    check_in_child((trip){.order = 300, .repeats = 1});
}

static void a_lack_of_memory_stops_nothing(void **state) {
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    print_message("skipped: the sanitizer itself cannot run without memory\n");
    skip();
#endif
    check_in_child((trip){.order = 300, .repeats = 1, .without_memory = true});
}

/* With three threads, order 1800 is large enough for a GPU in every routine. */
static void large_problems_are_right_on_the_chosen_device(void **state) {
    (void)state;
    const char *device = getenv("INGOT_DEVICE");
    trip plan = {.order = device && strcmp(device, "cpu") != 0 ? 1800 : 600, .repeats = 1};
    make_trip(&plan);
    assert_true(plan.right);
}

int main(void) {
    setenv("INGOT_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lack_of_memory_stops_nothing),
        cmocka_unit_test(lapacke_solves_in_each_layout),
        cmocka_unit_test(bad_arguments_reach_the_programs_handlers),
        cmocka_unit_test(lapacke_refuses_nan_except_in_its_work_forms),
        cmocka_unit_test(a_failed_factor_is_right_as_far_as_its_pivot),
        cmocka_unit_test(many_threads_may_call_at_once),
        cmocka_unit_test(large_problems_are_right_on_the_chosen_device),
        cmocka_unit_test(a_forked_child_may_call)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
