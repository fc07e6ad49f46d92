/* The 16-bit floats, and the functions that pack and unpack. */
#include "channel.h"
#include "support/device.h"

#include <math.h>
#include <string.h>

enum { CASES = 1 << 16, PACKINGS = 8 };

typedef struct narrow_case {
    int64_t integer;
    float real;
    uint16_t a;
    uint16_t b;

    uint16_t to_half[2];
    uint16_t half_results[4];
    uint16_t to_bfloat[4];
    uint16_t bfloat_results[4];
    float widened[2];
} narrow_case;

typedef struct pack_case {
    _Alignas(16) float values[4];
    float unpacked[PACKINGS][4];
    uint32_t packed[PACKINGS];
    uint32_t word;
} pack_case;

typedef struct short_float {
    const char *name;
    uint16_t (*narrow)(double value);
    float (*widen)(uint16_t bits);
} short_float;

static const short_float half = {"half", ingot_f16_from_double, ingot_f16_to_float};
static const short_float bfloat = {"bfloat", ingot_bf16_from_double, ingot_bf16_to_float};

static void run(const char *name, void *cases) {
    ingot_kernel *kernel = kernel_from_file("tests/conformance/language/conversions.metal", name);
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(CASES, 1, 1),
                             INGOT_ARGS(ingot_buffer(cases))));
    assert_ok(ingot_wait(test_queue));
}

static bool same(float a, float b) {
    return a == b || (isnan(a) && isnan(b));
}

static void check_rounded(short_float type, double exact, uint16_t result) {
    if (!same(type.widen(result), type.widen(type.narrow(exact)))) {
        fail_msg("%a became the %s %a", exact, type.name, type.widen(result));
    }
}

/* Fast math leaves a quotient open when the divisor's reciprocal is not a normal float. */
static void check_arithmetic(short_float type, const narrow_case *c, const uint16_t *results) {
    double a = type.widen(c->a);
    double b = type.widen(c->b);
    check_rounded(type, a + b, results[0]);
    check_rounded(type, a - b, results[1]);
    check_rounded(type, a * b, results[2]);
    if (!isnormal(b) || (fabs(b) >= 0x1p-126 && fabs(b) <= 0x1p126)) {
        check_rounded(type, a / b, results[3]);
    }
}

/* Many lie on a tie between two results, or just beside one. */
static uint64_t near_tie(random_state *random, int dropped_bits) {
    uint64_t bits = random_bits(random);
    if (random_between(random, 0, 1)) {
        bits = ((bits >> dropped_bits << 1 | 1) << (dropped_bits - 1)) +
               (uint64_t)random_between(random, -1, 1);
    }
    return bits;
}

static void halves_and_bfloats_round_once(void **state) {
    (void)state;
    narrow_case *cases = shared_alloc(CASES * sizeof *cases);
    random_state random = {3};
    for (int i = 0; i < CASES; i++) {
        uint32_t bits = (uint32_t)near_tie(&random, i % 2 ? 13 : 16);
        int length = (int)random_between(&random, 10, 52);
        int64_t integer = (int64_t)(near_tie(&random, length - 8) % ((uint64_t)1 << length));
        cases[i] = (narrow_case){
            .integer = i % 4 ? integer : -integer,
            .a = (uint16_t)i,
            .b = (uint16_t)(random_bits(&random) % (i % 3 ? 1 << 16 : 1 << 11) ^ (unsigned)i)};
        memcpy(&cases[i].real, &bits, sizeof bits);
    }
    run("narrow", cases);
    for (const narrow_case *c = cases; c < cases + CASES; c++) {
        check_rounded(half, c->real, c->to_half[0]);
        check_rounded(half, bfloat.widen(c->a), c->to_half[1]);
        check_rounded(bfloat, c->real, c->to_bfloat[0]);
        check_rounded(bfloat, half.widen(c->a), c->to_bfloat[1]);
        check_rounded(bfloat, (double)c->integer, c->to_bfloat[2]);
        check_rounded(bfloat, (uint32_t)c->integer, c->to_bfloat[3]);
        assert_true(same(c->widened[0], half.widen(c->a)));
        assert_true(same(c->widened[1], bfloat.widen(c->a)));
        check_arithmetic(half, c, c->half_results);
        check_arithmetic(bfloat, c, c->bfloat_results);
    }
}

static void packed_words(void **state) {
    (void)state;
    static const channel layouts[PACKINGS][4] = {
        {{UNORM, 8}, {UNORM, 8}, {UNORM, 8}, {UNORM, 8}},
        {{SNORM, 8}, {SNORM, 8}, {SNORM, 8}, {SNORM, 8}},
        {{SRGB, 8}, {SRGB, 8}, {SRGB, 8}, {UNORM, 8}},
        {{UNORM, 16}, {UNORM, 16}},
        {{SNORM, 16}, {SNORM, 16}},
        {{UNORM, 10}, {UNORM, 10}, {UNORM, 10}, {UNORM, 2}},
        {{SNORM, 10}, {SNORM, 10}, {SNORM, 10}, {SNORM, 2}},
        {{UNORM, 5}, {UNORM, 6}, {UNORM, 5}}};
    static const float specials[] = {0, 1, -1, 0.5F, INFINITY, -INFINITY, NAN};
    pack_case *cases = shared_alloc(CASES * sizeof *cases);
    random_state random = {4};
    for (int i = 0; i < CASES; i++) {
        cases[i].word = (uint32_t)(random_bits(&random) << 16) | (uint32_t)i;
        for (int j = 0; j < 4; j++) {
            cases[i].values[j] = i < 7 ? specials[i] : (float)random_uniform(&random, -1.2, 1.2);
        }
    }
    run("packing", cases);
    for (const pack_case *c = cases; c < cases + CASES; c++) {
        for (int p = 0; p < PACKINGS; p++) {
            int offset = 0;
            for (int j = 0; j < 4 && layouts[p][j].bits > 0; offset += layouts[p][j++].bits) {
                check_encoded(layouts[p][j], c->values[j], c->packed[p] >> offset);
                check_decoded(layouts[p][j], c->word >> offset, c->unpacked[p][j]);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_and_bfloats_round_once),
        cmocka_unit_test(packed_words),
    };
    return RUN_ON_DEVICE(tests);
}
