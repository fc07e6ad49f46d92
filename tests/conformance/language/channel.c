#include "channel.h"

#include "support/test.h"

#include <math.h>
#include <string.h>

static bool has_sign(channel format) {
    return format.coding == SNORM || format.coding == SIGNED;
}

static double highest(channel format) {
    return ldexp(1, format.bits - has_sign(format)) - 1;
}

static double as_integer(channel format, uint32_t field) {
    double value = field & (UINT32_MAX >> (32 - format.bits));
    return value > highest(format) ? value - ldexp(1, format.bits) : value;
}

double channel_decode(channel format, uint32_t field) {
    if (format.coding == REAL) {
        float value = 0;
        memcpy(&value, &field, sizeof value);
        return format.bits == 16 ? ingot_f16_to_float((uint16_t)field) : value;
    }
    if (format.coding == UNSIGNED || format.coding == SIGNED) {
        return as_integer(format, field);
    }
    double value = fmax(as_integer(format, field) / highest(format), -1);
    if (format.coding != SRGB) {
        return value;
    }
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

void check_decoded(channel format, uint32_t field, double value) {
    double exact = channel_decode(format, field);
    bool normalised = format.coding == UNORM || format.coding == SNORM;
    double allowed = format.coding == SRGB && exact != 1 ? 4e-6 * exact : 0;
    exact = normalised ? (float)exact : exact;
    if (value != exact && !(fabs(value - exact) <= allowed) && !(isnan(value) && isnan(exact))) {
        fail_msg("%d bits in coding %d: 0x%x was read as %.9g, not %.9g", format.bits,
                 format.coding, field, value, exact);
    }
}

/* The integer that stands for the value, before it is rounded. */
static double scaled(channel format, double value) {
    if (format.coding == UNSIGNED || format.coding == SIGNED) {
        return fmin(fmax(value, has_sign(format) ? -highest(format) - 1 : 0), highest(format));
    }
    value = isnan(value) ? 0 : fmin(fmax(value, has_sign(format) ? -1 : 0), 1);
    if (format.coding == SRGB) {
        value = value < 0.0031308 ? 12.92 * value : (1.055 * pow(value, 1 / 2.4)) - 0.055;
    }
    return (float)(value * highest(format));
}

void check_encoded(channel format, double value, uint32_t field) {
    bool right = false;
    if (format.coding == REAL) {
        double rounded =
            format.bits == 16 ? ingot_f16_to_float(ingot_f16_from_double(value)) : value;
        double stored = channel_decode(format, field);
        right = stored == rounded || (isnan(stored) && isnan(rounded));
    } else if (format.coding == SRGB) {
        right = fabs(as_integer(format, field) - scaled(format, value)) <= 0.501;
    } else {
        right = as_integer(format, field) == rint(scaled(format, value));
    }
    if (!right) {
        fail_msg("%d bits in coding %d: %.9g was written as 0x%x", format.bits, format.coding,
                 value, field);
    }
}
