#include "io/number.h"

#include "io/record.h"

#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef union scalar {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
} scalar;

static number from_integer(bool negative, uint64_t magnitude) {
    double real = negative ? -(double)magnitude : (double)magnitude;
    return (number){.real = real, .magnitude = {magnitude, 0}, .exact = true};
}

static number from_signed(int64_t value) {
    return from_integer(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static number from_real(double real) {
    uint64_t whole = fabs(real) < 0x1p64 ? (uint64_t)fabs(real) : 0;
    return (number){.real = real, .magnitude = {whole, 0}, .exact = (double)whole == fabs(real)};
}

/* The magnitude, if it is an integer of 64 bits. */
static bool to_integer(const number *value, uint64_t *magnitude) {
    uint64_t digits = value->magnitude.digits;
    int exponent = digits ? value->magnitude.exponent : 0;
    for (; exponent < 0 && digits % 10 == 0; exponent++) {
        digits /= 10;
    }
    for (; exponent > 0 && digits <= UINT64_MAX / 10; exponent--) {
        digits *= 10;
    }
    *magnitude = digits;
    return value->exact && exponent == 0;
}

number number_load(ingot_type type, const void *source) {
    scalar in = {0};
    memcpy(&in, source, (size_t)ingot_type_size(type));
    switch (type) {
    case INGOT_F16:
        return from_real(ingot_f16_to_float(in.u16));
    case INGOT_BF16:
        return from_real(ingot_bf16_to_float(in.u16));
    case INGOT_F32:
        return from_real(in.f32);
    case INGOT_F64:
        return from_real(in.f64);
    case INGOT_I8:
        return from_signed(in.i8);
    case INGOT_I16:
        return from_signed(in.i16);
    case INGOT_I32:
        return from_signed(in.i32);
    case INGOT_I64:
        return from_signed(in.i64);
    case INGOT_U8:
        return from_integer(false, in.u8);
    case INGOT_U16:
        return from_integer(false, in.u16);
    case INGOT_U32:
        return from_integer(false, in.u32);
    case INGOT_U64:
        return from_integer(false, in.u64);
    default:
        return from_integer(false, in.u8 != 0);
    }
}

static int format_decimal(decimal value, char *out) {
    char digits[24];
    char *first = digits + sizeof digits;
    do {
        *--first = (char)('0' + (value.digits % 10));
        value.digits /= 10;
    } while (value.digits);
    int count = (int)(digits + sizeof digits - first);
    int whole = count + value.exponent; /* digits before the point */
    bool scientific = value.exponent > 0 || whole < -3;

    char *at = out;
    int before = scientific ? 1 : whole;
    if (before <= 0) {
        memcpy(at, "0.000", sizeof "0.000");
        at += 2 - before;
    }
    for (int i = 0; i < count; i++) {
        *at++ = first[i];
        if (i + 1 == before && i + 1 < count) {
            *at++ = '.';
        }
    }
    *at = '\0';
    return (int)(at - out) + (scientific ? snprintf(at, sizeof "e+308", "e%+03d", whole - 1) : 0);
}

/* Integers below `plain_limit` are written out in full. */
static int format_number(const number *value, bool single, uint64_t plain_limit, char *buffer) {
    int sign = signbit(value->real) && !isnan(value->real);
    buffer[0] = '-';
    if (!isfinite(value->real)) {
        memcpy(buffer + sign, isnan(value->real) ? "nan" : "inf", sizeof "nan");
        return sign + 3;
    }
    decimal digits = {0};
    if (!to_integer(value, &digits.digits) || digits.digits > plain_limit) {
        digits = value->real == 0 ? (decimal){0} : decimal_from_double(fabs(value->real), single);
    }
    return sign + format_decimal(digits, buffer + sign);
}

int number_format(ingot_type type, const void *source, char buffer[NUMBER_TEXT_CAPACITY]) {
    number value = number_load(type, source);
    uint64_t plain_limit = type_is_float(type) ? UINT64_C(1) << 53 : UINT64_MAX;
    return format_number(&value, type != INGOT_F64, plain_limit, buffer);
}

static ingot_status refuse(const number *value, ingot_type type, const char *range) {
    char spelled[NUMBER_TEXT_CAPACITY];
    format_number(value, false, UINT64_MAX, spelled);
    return FAIL(INGOT_ERROR_FORMAT, "%s does not fit %s, which holds %s",
                value->overflowed ? "the number" : spelled, ingot_type_name(type), range);
}

static ingot_status store_float(const number *value, ingot_type type, scalar *out) {
    double rounded = value->real;
    const char *range = "magnitudes up to 1.8e308";
    if (type == INGOT_F64) {
        out->f64 = rounded;
    } else if (type == INGOT_F32) {
        rounded = out->f32 = (float)rounded;
        range = "magnitudes up to 3.4e38";
    } else if (type == INGOT_BF16) {
        out->u16 = ingot_bf16_from_double(rounded);
        rounded = ingot_bf16_to_float(out->u16);
        range = "magnitudes up to 3.39e38";
    } else {
        out->u16 = ingot_f16_from_double(rounded);
        rounded = ingot_f16_to_float(out->u16);
        range = "magnitudes up to 65504";
    }
    bool overflowed = isinf(rounded) && (value->overflowed || !isinf(value->real));
    return overflowed ? refuse(value, type, range) : INGOT_OK;
}

static ingot_status store_integer(const number *value, ingot_type type, scalar *out) {
    int64_t bits = type == INGOT_BOOL ? 1 : 8 * ingot_type_size(type);
    uint64_t highest = UINT64_MAX >> (64 - bits + type_is_signed(type));
    uint64_t lowest = type_is_signed(type) ? highest + 1 : 0; /* its magnitude */
    bool negative = signbit(value->real);
    uint64_t magnitude = 0;
    if (!to_integer(value, &magnitude) || magnitude > (negative ? lowest : highest)) {
        char range[80];
        snprintf(range, sizeof range, "the integers from %s%" PRIu64 " to %" PRIu64,
                 lowest ? "-" : "", lowest, highest);
        return refuse(value, type, range);
    }
    uint64_t pattern = negative ? -magnitude : magnitude;
    if (bits == 64) {
        out->u64 = pattern;
    } else if (bits == 32) {
        out->u32 = (uint32_t)pattern;
    } else if (bits == 16) {
        out->u16 = (uint16_t)pattern;
    } else {
        out->u8 = (uint8_t)pattern;
    }
    return INGOT_OK;
}

ingot_status number_store(const number *value, ingot_type type, void *destination) {
    if (type == INGOT_F64 && !value->overflowed) {
        memcpy(destination, &value->real, sizeof value->real);
        return INGOT_OK;
    }
    scalar out = {0};
    TRY(type_is_float(type) ? store_float(value, type, &out) : store_integer(value, type, &out));
    memcpy(destination, &out, (size_t)ingot_type_size(type));
    return INGOT_OK;
}

number number_sum(const number *a, const number *b) {
    uint64_t x = 0;
    uint64_t y = 0;
    if (to_integer(a, &x) && to_integer(b, &y)) {
        if (!signbit(a->real) != !signbit(b->real)) {
            return x >= y ? from_integer(a->real < 0 && x > y, x - y)
                          : from_integer(b->real < 0, y - x);
        }
        if (x + y >= x) {
            return from_integer(signbit(a->real), x + y);
        }
    }
    double sum = a->real + b->real;
    bool overflowed = isinf(sum) && isfinite(a->real) && isfinite(b->real);
    return (number){.real = sum, .overflowed = overflowed || a->overflowed || b->overflowed};
}
