/* GEMM, GEMV and SYRK, with alpha = 1 and beta = 0. */
#include "contest.h"

#include <math.h>

typedef struct shape {
    int m;
    int n;
    int k;
} shape;

/* The views are of op(A) and op(B). */
typedef struct operands {
    ingot_matrix a;
    ingot_matrix b;
    ingot_matrix c;
} operands;

typedef struct product {
    shape size;
    const char *form; /* n or t, for A and for B */
    bool lower_only;
    operands for_blas;
    operands for_queue;
} product;

static const ingot_type real_types[] = {INGOT_F32, INGOT_F64};
static const char *const forms[] = {"nn", "nt", "tn", "tt"};

static ingot_matrix random_operand(ingot_type type, char form, int rows, int columns) {
    return form == 't' ? ingot_transposed(random_matrix(type, columns, rows, 1))
                       : random_matrix(type, rows, columns, 1);
}

static operands random_operands(ingot_type type, const char *form, shape size) {
    return (operands){random_operand(type, form[0], size.m, size.k),
                      random_operand(type, form[1], size.k, size.n),
                      random_matrix(type, size.m, size.n, 1)};
}

static void run_product(void *context, const routines *blas, int calls) {
    const product *p = context;
    const operands *in = blas ? &p->for_blas : &p->for_queue;
    const shape *size = &p->size;
    const void *zero = scalar(in->c.type, 0);
    const void *one = scalar(in->c.type, 1);
    const int *lda = p->form[0] == 't' ? &size->k : &size->m;
    const int *a_columns = p->form[0] == 't' ? &size->m : &size->k;
    const int *ldb = p->form[1] == 't' ? &size->n : &size->k;
    const int step = 1;
    for (int call = 0; call < calls; call++) {
        if (!blas) {
            bench_require(ingot_gemm(contest_queue, 1, in->a, in->b, 0, in->c, NULL));
        } else if (p->lower_only) {
            blas->syrk("L", p->form, &size->m, &size->k, one, in->a.data, lda, zero, in->c.data,
                       &size->m);
        } else if (size->n == 1) {
            blas->gemv(p->form, lda, a_columns, one, in->a.data, lda, in->b.data, &step, zero,
                       in->c.data, &step);
        } else {
            blas->gemm(p->form, p->form + 1, &size->m, &size->n, &size->k, one, in->a.data, lda,
                       in->b.data, ldb, zero, in->c.data, &size->m);
        }
    }
    if (!blas) {
        bench_require(ingot_wait(contest_queue));
    }
}

/* The worst of some elements, relative to |A| |B|. It leaves NaN in them for the next side. */
static double product_error(void *context, const routines *blas) {
    enum { SAMPLES = 64 };
    const product *p = context;
    const operands *in = blas ? &p->for_blas : &p->for_queue;
    int64_t rows[SAMPLES];
    int64_t columns[SAMPLES];
    uint64_t state = 1;
    double worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
        rows[i] = i == 0 ? p->size.m - 1 : (int64_t)(bench_random(&state) % (uint64_t)p->size.m);
        int64_t width = p->lower_only ? rows[i] + 1 : p->size.n;
        columns[i] = i == 0 ? width - 1 : (int64_t)(bench_random(&state) % (uint64_t)width);
        long double sum = 0;
        long double scale = 0;
        for (int64_t k = 0; k < p->size.k; k++) {
            long double term =
                (long double)element(in->a, rows[i], k) * element(in->b, k, columns[i]);
            sum += term;
            scale += fabsl(term);
        }
        double error = (double)(fabsl(element(in->c, rows[i], columns[i]) - sum) / scale);
        worst = error > worst || isnan(error) ? error : worst;
    }
    for (int i = 0; i < SAMPLES; i++) {
        set_element(in->c, rows[i], columns[i], NAN);
    }
    return worst;
}

/* `kind` is gemm, gemv, syrk or queue. The peers multiply 16-bit types as f32. */
static void race_product(const char *kind, ingot_type type, const char *form, shape size) {
    const char *name = contest_name("%s/%s/%s/%dx%dx%d", kind, ingot_type_name(type), form, size.m,
                                    size.n, size.k);
    if (!name) {
        return;
    }
    ingot_type real = type == INGOT_F64 ? INGOT_F64 : INGOT_F32;
    product p = {size, form, kind[0] == 's', .for_blas = random_operands(real, form, size)};
    p.for_queue = type == real ? p.for_blas : random_operands(type, form, size);
    if (p.lower_only) {
        p.for_blas.b = ingot_transposed(p.for_blas.a);
    }
    double operations = (p.lower_only ? 1.0 : 2.0) * size.m * size.n * size.k;
    contest_hold(&(contest){.name = name,
                            .type = real,
                            .operations = size.n == 1 ? 0 : operations,
                            .bytes = (double)matrix_bytes(p.for_queue.a),
                            .tolerance = ((size.k + 1) * unit_roundoff(real)) + unit_roundoff(type),
                            .through_queue = kind[0] == 'q' || type != real,
                            .calls = calls_for(operations),
                            .problem = &p,
                            .run = run_product,
                            .error = product_error});
}

static void bench_gemm(void) {
    static const shape every_form[] = {
        {16, 16, 16},    {32, 32, 32},       {64, 64, 64},     {128, 128, 128},  {256, 256, 256},
        {512, 512, 512}, {1024, 1024, 1024}, {23, 23, 23},     {67, 45, 91},     {199, 301, 157},
        {777, 555, 999}, {2048, 16, 2048},   {16, 2048, 2048}, {2048, 2048, 16}, {32, 32, 16384},
        {4000, 4, 1000}, {4, 4000, 1000},    {8192, 64, 64},   {64, 8192, 64}};
    contest_section("gemm", "GEMM");
    for (int t = 0; t < COUNT_OF(real_types); t++) {
        for (int i = 0; i < COUNT_OF(every_form) * COUNT_OF(forms); i++) {
            race_product("gemm", real_types[t], forms[i % 4], every_form[i / 4]);
        }
        race_product("gemm", real_types[t], "nn", (shape){2048, 2048, 2048});
        race_product("gemm", real_types[t], "nn", (shape){4096, 4096, 4096});
    }
}

static void bench_gemv(void) {
    static const shape shapes[] = {{16, 1, 16},    {64, 1, 64},     {101, 1, 77},
                                   {256, 1, 256},  {1000, 1, 1000}, {8192, 1, 8192},
                                   {65536, 1, 32}, {32, 1, 65536}};
    contest_section("gemv", "GEMV");
    for (int t = 0; t < COUNT_OF(real_types); t++) {
        for (int i = 0; i < COUNT_OF(shapes); i++) {
            race_product("gemv", real_types[t], "nn", shapes[i]);
            race_product("gemv", real_types[t], "tn", shapes[i]);
        }
    }
}

void bench_products(void) {
    bench_gemm();
    bench_gemv();
    contest_section("syrk", "SYRK");
    for (int t = 0; t < COUNT_OF(real_types); t++) {
        for (int n = 16; n <= 1024; n *= 4) {
            race_product("syrk", real_types[t], "nt", (shape){n, n, n});
            race_product("syrk", real_types[t], "tn", (shape){n, n, n});
        }
    }
    contest_section("queue", "GEMM through a queue, with its recording and checks");
    for (int t = 0; t < COUNT_OF(real_types); t++) {
        for (int n = 16; n <= 1024; n *= 2) {
            race_product("queue", real_types[t], "nn", (shape){n, n, n});
        }
    }
    contest_section("half", "16-bit GEMM through a queue, against the peer's SGEMM");
    race_product("gemm", INGOT_F16, "nn", (shape){2048, 2048, 2048});
    race_product("gemm", INGOT_BF16, "nn", (shape){2048, 2048, 2048});
}
