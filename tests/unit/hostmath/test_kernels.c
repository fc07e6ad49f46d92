/* Every edge of every tile, on each instruction set that this processor has.
 *
 * The numbers are small integers, so results are exact. Each matrix lies against a page that
 * faults, since the kernels read the caller's memory in whole vectors wherever they can. The caches
 * are said to be tiny for half of the cases, which brings the blocking down to these sizes. */
#include "support/test.h"

#include "base/integer.h"
#include "hostmath/hostmath.h"

#include <string.h>
#include <sys/mman.h>

enum { GUARD = 64 << 10, ROOM = 4 << 20, OPERANDS = 3, LARGEST = 420, UNUSED = 77 };

static char *rooms[OPERANDS];
static random_state seed;
static hostmath host;
static ingot_type type;
static int first[LARGEST * LARGEST];
static int second[LARGEST * LARGEST];
static int expected[LARGEST * LARGEST];

static int small_number(void) {
    return (int)(random_bits(&seed) & 7) - 3;
}

static bool toss(void) {
    return random_bits(&seed) & 1;
}

/* Dense, by rows or by columns, and at either end of the operand's room. */
static ingot_matrix place_as(ingot_type own, int operand, int rows, int columns, int batch) {
    int64_t count = (int64_t)rows * columns;
    char *data = rooms[operand] + (toss() ? 0 : ROOM - (count * batch * ingot_type_size(own)));
    return ingot_batched((toss() ? ingot_row_major : ingot_column_major)(data, own, rows, columns),
                         batch, count);
}

static ingot_matrix place(int operand, int rows, int columns, int batch) {
    return place_as(type, operand, rows, columns, batch);
}

static int64_t index_of(const ingot_matrix *matrix, int item, int row, int column) {
    return (item * matrix->batch_stride) + (row * matrix->row_stride) +
           (column * matrix->column_stride);
}

static void set(const ingot_matrix *matrix, int item, int row, int column, double value) {
    if (matrix->type == INGOT_F64) {
        ((double *)matrix->data)[index_of(matrix, item, row, column)] = value;
    } else if (matrix->type == INGOT_BF16) {
        ((uint16_t *)matrix->data)[index_of(matrix, item, row, column)] =
            ingot_bf16_from_double(value);
    } else {
        ((float *)matrix->data)[index_of(matrix, item, row, column)] = (float)value;
    }
}

/* `values` goes row after row, here and below. */
static void fill(const ingot_matrix *matrix, int item, const int *values) {
    for (int row = 0; row < matrix->rows; row++) {
        for (int column = 0; column < matrix->columns; column++) {
            set(matrix, item, row, column, *values++);
        }
    }
}

static void expect(const ingot_matrix *matrix, int item, const int *values) {
    for (int row = 0; row < matrix->rows; row++) {
        for (int column = 0; column < matrix->columns; column++, values++) {
            int64_t index = index_of(matrix, item, row, column);
            double actual = type == INGOT_F64 ? ((double *)matrix->data)[index]
                                              : ((float *)matrix->data)[index];
            if (actual != *values) {
                fail_msg("%s, %s: (%d, %d) of %d x %d is %g, not %d",
                         instruction_set_name(host.instructions), ingot_type_name(type), row,
                         column, (int)matrix->rows, (int)matrix->columns, actual, *values);
            }
        }
    }
}

static void randomize(int *values, int count) {
    for (int i = 0; i < count; i++) {
        values[i] = small_number();
    }
}

static int dot(const int *left, const int *right, int right_stride, int count) {
    int sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += left[i] * right[i * right_stride];
    }
    return sum;
}

static void check_product(int m, int n, int k, bool lower_only) {
    ingot_matrix a = place(0, m, k, 1);
    ingot_matrix b = place(1, k, n, 1);
    ingot_matrix c = place_as(type == INGOT_BF16 ? INGOT_F32 : type, 2, m, n, 1);
    int alpha = toss() ? 1 : -2;
    int beta = (int)random_between(&seed, 0, 2);
    randomize(first, m * k);
    randomize(second, k * n);
    randomize(expected, m * n);
    fill(&a, 0, first);
    fill(&b, 0, second);
    fill(&c, 0, expected);
    for (int i = 0; i < m * n; i++) {
        if (!lower_only || i / n >= i % n) {
            int sum = dot(&first[(int64_t)(i / n) * k], &second[i % n], n, k);
            expected[i] = (alpha * sum) + (beta * expected[i]);
        }
    }
    assert_ok(hostmath_product(&host, alpha, &a, &b, beta, &c, lower_only));
    expect(&c, 0, expected);
}

/* A lower triangle in `first`, with powers of two on its diagonal. */
static void random_triangle(int n) {
    for (int i = 0; i < n * n; i++) {
        first[i] = i / n > i % n ? small_number() : i / n == i % n ? 1 << toss() : UNUSED;
    }
}

/* The matrices of a batch differ in one element, which the factor's last pivot shows. */
static void check_cholesky(int n, int count) {
    ingot_matrix a = place(0, n, n, count);
    ingot_matrix factor = toss() ? a : place(1, n, n, count);
    int32_t statuses[40];
    int last = (n * n) - 1;
    random_triangle(n);
    first[last] = 0;
    for (int i = 0; i < n * n; i++) {
        expected[i] = UNUSED;
        second[i] = i / n < i % n
                        ? UNUSED
                        : dot(&first[i - (i % n)], &first[(int64_t)(i % n) * n], 1, (i % n) + 1);
    }
    for (int item = 0; item < count; item++) {
        fill(&factor, item, expected);
        fill(&a, item, second);
        set(&a, item, n - 1, n - 1, second[last] + (1 << (2 * (item % 5))));
    }
    assert_ok(hostmath_cholesky(&host, &a, &factor, statuses));
    for (int item = 0; item < count; item++) {
        first[last] = 1 << (item % 5);
        assert_int_equal(statuses[item], 0);
        expect(&factor, item, first);
    }
}

/* An upper system is the lower one with every index reversed. */
static void check_solve(int n, int count) {
    triangle_form form = {.upper = toss(), .unit_diagonal = toss()};
    ingot_matrix a = place(0, n, n, 1);
    ingot_matrix b = place(1, n, count, 1);
    ingot_matrix x = toss() ? b : place(2, n, count, 1);
    random_triangle(n);
    randomize(second, n * count);
    for (int i = 0; i < n * n; i++) {
        int at = form.upper ? (n * n) - 1 - i : i;
        set(&a, 0, at / n, at % n, form.unit_diagonal && i / n == i % n ? UNUSED : first[i]);
        first[i] = form.unit_diagonal && i / n == i % n ? 1 : first[i];
    }
    for (int i = 0; i < n * count; i++) {
        int row = i / count;
        int at = form.upper ? n - 1 - row : row;
        set(&b, 0, at, i % count,
            dot(&first[(int64_t)row * n], &second[i % count], count, row + 1));
        expected[(at * count) + (i % count)] = second[i];
    }
    assert_ok(hostmath_solve(&host, form, 1, &a, &b, &x));
    expect(&x, 0, expected);
}

static int up_to(int largest) {
    return (int)random_between(&seed, 1, largest);
}

static void sweep_products(void) {
    for (int m = 1; m <= 52; m++) {
        for (int n = 1; n <= 17; n += up_to(2)) {
            check_product(m, n, up_to(20), false);
        }
        check_product(m, m, up_to(40), true);
    }
    for (int i = 0; i < 12; i++) {
        check_product(up_to(LARGEST), 1, up_to(LARGEST), false);
        check_product(up_to(LARGEST), up_to(20), up_to(100), false);
        check_product(up_to(40), up_to(200), up_to(100), false);
        check_product(up_to(14), up_to(14), LARGEST - up_to(100), false);
    }
    for (int rows = 1; rows <= 4; rows++) {
        check_product(rows, 35, 66, false);
        check_product(64 + rows, 33, 65, false);
    }
    check_product(101, 61, 301, false);
    check_product(131, 131, 97, true);
}

static void sweep_factors(void) {
    for (int n = 1; n <= 66; n++) {
        check_cholesky(n, 1);
        check_cholesky(1 + (n / 2), up_to(n < 24 ? 40 : 18));
    }
    check_cholesky(150, 1);
}

static void sweep_solves(void) {
    for (int n = 1; n <= 52; n++) {
        check_solve(n, 1);
        check_solve(n, up_to(52));
    }
    check_solve(LARGEST, 1);
    check_solve(230, 9);
}

static void on_each_machine(void **state) {
    static const char *const names[] = {"avx512", "avx2", "neon", "portable"};
    void (*const *sweep)(void) = *state;
    for (int i = 0; i < 4 * COUNT_OF(names); i++) {
        assert_ok(hostmath_init(NULL, &host));
        if (instruction_set_find(names[i / 4], &host.instructions) == INGOT_OK) {
            host.caches = i & 2 ? (cache_sizes){4 << 10, 16 << 10} : host.caches;
            type = i & 1 ? INGOT_F64 : INGOT_F32;
            (*sweep)();
        }
    }
}

/* Some processors multiply these two terms at a time, with an instruction that drops subnormals. */
static void products_of_bf16_are_exact(void **state) {
    (void)state;
    enum { ORDER = 50, TERMS = 20 };
    assert_ok(hostmath_init(NULL, &host));
    type = INGOT_BF16;
    for (int i = 0; i < 12; i++) {
        check_product(47 + up_to(60), 47 + up_to(30), 15 + up_to(130), false);
    }
    host.caches = (cache_sizes){4 << 10, 16 << 10};
    check_product(101, 70, 833, false);

    static const double factors[][2] = {
        {0x1p-130, 0x1p100}, {0x1p100, 0x1p-130}, {0x1p-70, 0x1p-70}};
    for (int i = 0; i < COUNT_OF(factors); i++) {
        ingot_matrix a = place(0, ORDER, TERMS, 1);
        ingot_matrix b = place(1, TERMS, ORDER, 1);
        ingot_matrix c = place_as(INGOT_F32, 2, ORDER, ORDER, 1);
        memset(first, 0, sizeof first);
        fill(&a, 0, first);
        fill(&b, 0, first);
        set(&a, 0, ORDER - 1, TERMS - 1, factors[i][0]);
        set(&b, 0, TERMS - 1, ORDER - 1, factors[i][1]);
        assert_ok(hostmath_product(&host, 1, &a, &b, 0, &c, false));
        assert_true(((float *)c.data)[(ORDER * ORDER) - 1] == factors[i][0] * factors[i][1]);
    }
}

static void an_absent_instruction_set_is_refused(void **state) {
    (void)state;
    assert_refused(instruction_set_find("mmx", &host.instructions), INGOT_ERROR_UNSUPPORTED, "mmx",
                   "portable");
}

int main(void) {
    for (int i = 0; i < OPERANDS; i++) {
        char *pages = mmap(NULL, ROOM + (2 * GUARD), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED || mprotect(pages + GUARD, ROOM, PROT_READ | PROT_WRITE) != 0) {
            return 1;
        }
        rooms[i] = pages + GUARD;
    }
    void (*sweeps[])(void) = {sweep_products, sweep_factors, sweep_solves};
    const struct CMUnitTest tests[] = {
        {"products_are_exact", on_each_machine, NULL, NULL, (void *)&sweeps[0]},
        {"factors_are_exact", on_each_machine, NULL, NULL, (void *)&sweeps[1]},
        {"solves_are_exact", on_each_machine, NULL, NULL, (void *)&sweeps[2]},
        cmocka_unit_test(products_of_bf16_are_exact),
        cmocka_unit_test(an_absent_instruction_set_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
