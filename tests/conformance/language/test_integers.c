/* The integer functions against 128-bit arithmetic. */
#include "support/device.h"

#include <inttypes.h>

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

enum { CASES = 4096, TYPES = 8, FUNCTIONS = 22 };

typedef struct operands {
    uint64_t a;
    uint64_t b;
    uint64_t c;
    uint32_t offset;
    uint32_t bits;
} operands;

typedef struct integer_type {
    int width;
    bool is_signed;
} integer_type;

static wide power_of_two(int exponent) {
    return (wide)1 << exponent;
}

static wide wrapped(integer_type type, wide value) {
    value &= power_of_two(type.width) - 1;
    bool negative = type.is_signed && type.width > 0 && value >> (type.width - 1);
    return negative ? value - power_of_two(type.width) : value;
}

static wide least(wide a, wide b) {
    return a < b ? a : b;
}

static wide most(wide a, wide b) {
    return a < b ? b : a;
}

static wide saturated(integer_type type, wide value) {
    wide limit = power_of_two(type.width - type.is_signed);
    return most(least(value, limit - 1), type.is_signed ? -limit : 0);
}

/* The product of two ulongs may overflow a signed wide, so it is kept unsigned. */
static wide saturated_product(integer_type type, wide a, wide b, wide c) {
    unsigned_wide sum = ((unsigned_wide)a * (unsigned_wide)b) + (unsigned_wide)c;
    return saturated(type, !type.is_signed && sum >> 64 ? power_of_two(64) : (wide)sum);
}

typedef struct bit_facts {
    int leading_zeros;
    int trailing_zeros;
    int ones;
    wide reversed;
    wide rotated;
} bit_facts;

static bit_facts count_bits(int width, wide value, int rotation) {
    bit_facts facts = {.leading_zeros = width, .trailing_zeros = width};
    for (int i = 0; i < width; i++) {
        if (value >> i & 1) {
            facts.leading_zeros = width - 1 - i;
            facts.trailing_zeros = facts.ones++ == 0 ? i : facts.trailing_zeros;
            facts.reversed |= power_of_two(width - 1 - i);
            facts.rotated |= power_of_two((i + rotation) % width);
        }
    }
    return facts;
}

static void check_case(integer_type type, operands in, const uint64_t *results) {
    wide a = wrapped(type, in.a);
    wide b = wrapped(type, in.b);
    wide c = wrapped(type, in.c);
    int offset = (int)in.offset % type.width;
    int bits = (int)in.bits % (type.width - offset + 1);
    wide field = power_of_two(bits) - 1;
    wide high = (wide)((unsigned_wide)a * (unsigned_wide)b >> type.width);
    wide median = a + b + c - least(least(a, b), c) - most(most(a, b), c);
    bit_facts facts = count_bits(type.width, a, (int)(in.b % (uint64_t)type.width));
    const wide expected[FUNCTIONS] = {most(a, -a),
                                      most(a - b, b - a),
                                      saturated(type, a + b),
                                      saturated(type, a - b),
                                      saturated_product(type, a, b, c),
                                      (a + b) >> 1,
                                      (a + b + 1) >> 1,
                                      high,
                                      high + c,
                                      facts.leading_zeros,
                                      facts.trailing_zeros,
                                      facts.ones,
                                      facts.reversed,
                                      facts.rotated,
                                      wrapped((integer_type){bits, type.is_signed}, a >> offset),
                                      (a & ~(field << offset)) | (b & field) << offset,
                                      least(a, b),
                                      most(a, b),
                                      median,
                                      least(least(a, b), c),
                                      most(most(a, b), c),
                                      median};
    for (int f = 0; f < FUNCTIONS; f++) {
        if (results[f] != (uint64_t)wrapped(type, expected[f])) {
            fail_msg("function %d of %d bits, signed %d, gave %" PRIx64 " for %" PRIx64 ", %" PRIx64
                     ", %" PRIx64,
                     f, type.width, type.is_signed, results[f], in.a, in.b, in.c);
        }
    }
}

/* Half of them lie beside a power of two, where some type overflows. */
static uint64_t choose_operand(random_state *random) {
    static const int edges[] = {0, 7, 8, 15, 16, 31, 32, 63};
    uint64_t value = random_bits(random) >> random_between(random, 0, 63);
    if (random_between(random, 0, 1)) {
        value = ((uint64_t)1 << edges[random_between(random, 0, 7)]) +
                (uint64_t)random_between(random, -1, 1);
    }
    return random_between(random, 0, 1) ? value : -value;
}

static void every_function_of_every_type(void **state) {
    (void)state;
    operands *in = shared_alloc(CASES * sizeof *in);
    uint64_t(*out)[TYPES][FUNCTIONS] = shared_alloc(CASES * sizeof *out);
    random_state random = {2};
    for (int i = 0; i < CASES; i++) {
        in[i] =
            (operands){choose_operand(&random), choose_operand(&random), choose_operand(&random),
                       (uint32_t)random_between(&random, 0, 63) * (i % 4 != 0),
                       (uint32_t)random_between(&random, 0, 64)};
    }
    ingot_kernel *kernel =
        kernel_from_file("tests/conformance/language/integers.metal", "integers");
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(CASES, 1, 1),
                             INGOT_ARGS(ingot_buffer(in), ingot_buffer(out))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < CASES; i++) {
        for (int type = 0; type < TYPES; type++) {
            check_case((integer_type){8 << (type / 2), type % 2 == 0}, in[i], out[i][type]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_function_of_every_type)};
    return RUN_ON_DEVICE(tests);
}
