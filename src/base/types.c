#include <ingot/types.h>

#include <math.h>
#include <string.h>

typedef struct type_facts {
    const char *name;
    int size;
} type_facts;

static type_facts facts_of(ingot_type type) {
    static const type_facts table[] = {
        [INGOT_NO_TYPE] = {"none", 0}, [INGOT_F16] = {"f16", 2},   [INGOT_BF16] = {"bf16", 2},
        [INGOT_F32] = {"f32", 4},      [INGOT_F64] = {"f64", 8},   [INGOT_I8] = {"i8", 1},
        [INGOT_I16] = {"i16", 2},      [INGOT_I32] = {"i32", 4},   [INGOT_I64] = {"i64", 8},
        [INGOT_U8] = {"u8", 1},        [INGOT_U16] = {"u16", 2},   [INGOT_U32] = {"u32", 4},
        [INGOT_U64] = {"u64", 8},      [INGOT_BOOL] = {"bool", 1},
    };
    return table[(size_t)type < sizeof table / sizeof *table ? type : INGOT_NO_TYPE];
}

const char *ingot_version(void) {
    return INGOT_VERSION;
}

const char *ingot_type_name(ingot_type type) {
    return facts_of(type).name;
}

int64_t ingot_type_size(ingot_type type) {
    return facts_of(type).size;
}

/* Rounds to a 16-bit format with a sign, `fraction_bits`, and the rest for the exponent. */
static uint16_t narrow(double value, int fraction_bits) {
    const int bias = (1 << (14 - fraction_bits)) - 1;
    const uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction_bits;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t sign = (bits >> 48) & 0x8000;
    if (isnan(value)) {
        return (uint16_t)(sign | infinity | (1U << (fraction_bits - 1)));
    }

    int exponent = (int)((bits >> 52) & 0x7FF) - 1023 + bias;
    int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) {
        return (uint16_t)sign;
    }
    uint64_t significand = (bits & ((1ULL << 52) - 1)) | (1ULL << 52);
    uint64_t odd = (significand >> dropped) & 1;
    uint64_t rounded = (significand + (1ULL << (dropped - 1)) - 1 + odd) >> dropped;
    /* The leading one adds itself to the exponent, and so does a carry from the rounding. */
    uint64_t magnitude = ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits) + rounded;
    return (uint16_t)(sign | (magnitude < infinity ? magnitude : infinity));
}

uint16_t ingot_f16_from_double(double value) {
    return narrow(value, 10);
}

uint16_t ingot_bf16_from_double(double value) {
    return narrow(value, 7);
}

static float float_from_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float ingot_f16_to_float(uint16_t bits) {
    uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    uint32_t magnitude = bits & 0x7FFFU;
    if (magnitude < 0x0400) {
        return (float)magnitude * (sign ? -0x1p-24F : 0x1p-24F);
    }
    uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    return float_from_bits(sign | ((magnitude << 13) + (rebias << 23)));
}

float ingot_bf16_to_float(uint16_t bits) {
    return float_from_bits((uint32_t)bits << 16);
}
