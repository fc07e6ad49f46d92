/* The routines that LLVM calls where a processor lacks an instruction. With its own copies, a
 * kernel's object needs no library. This file is compiled by itself, for the kernels that name one.
 */
#include <ingot/scalar.h>

#define __INGOT_ROUTINE(symbol, ...) \
    __VA_ARGS__ __asm__(#symbol);    \
    __attribute__((no_builtin)) __VA_ARGS__

namespace __ingot::routines {

__INGOT_ROUTINE(memcpy, void *copy(char *__restrict to, const char *__restrict from, ulong bytes)) {
#pragma clang loop interleave_count(1) unroll(disable)
    for (ulong i = 0; i < bytes; i++) {
        to[i] = from[i];
    }
    return to;
}

__INGOT_ROUTINE(memmove, void *move(char *to, const char *from, ulong bytes)) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (ulong i = 0; i < bytes; i++) {
        ulong at = to < from ? i : bytes - 1 - i;
        to[at] = from[at];
    }
    return to;
}

__INGOT_ROUTINE(memset, void *fill(char *to, int value, ulong bytes)) {
#pragma clang loop interleave_count(1) unroll(disable)
    for (ulong i = 0; i < bytes; i++) {
        to[i] = char(value);
    }
    return to;
}

#if defined(__x86_64__) && !defined(__SSE4_1__)

/* Adding 2^23 leaves no room for a fraction. */
__INGOT_ROUTINE(rintf, float nearest(float x)) {
    volatile float shifted = __builtin_fabsf(x) + 0x1p23f;
    return __builtin_fabsf(x) < 0x1p23f ? __builtin_copysignf(shifted - 0x1p23f, x) : x;
}

__INGOT_ROUTINE(floorf, float below(float x)) {
    float whole = nearest(x);
    return whole > x ? whole - 1.0f : whole;
}

__INGOT_ROUTINE(ceilf, float above(float x)) {
    return -below(-x);
}

__INGOT_ROUTINE(truncf, float toward_zero(float x)) {
    return __builtin_copysignf(below(__builtin_fabsf(x)), x);
}

__INGOT_ROUTINE(roundf, float half_away(float x)) {
    return toward_zero(x + __builtin_copysignf(0x1.fffffep-2f, x));
}

#endif

#if defined(__x86_64__) && !defined(__FMA__)

/* The product is exact as a double. The sum is rounded to odd, so that rounding again is safe. */
__INGOT_ROUTINE(fmaf, float fused(float a, float b, float c)) {
#pragma clang fp reassociate(off) contract(off)
    double product = double(a) * b;
    double sum = product + c;
    double part = sum - product;
    double error = (product - (sum - part)) + (c - part);
    ulong bits = bit_cast<ulong>(sum);
    if (__builtin_isfinite(sum) && error != 0 && bits % 2 == 0) {
        bits += (error > 0) == (sum > 0) ? 1 : -1;
    }
    return float(bit_cast<double>(bits));
}

#endif

#if defined(__x86_64__)

/* These two are for halves, which LLVM widens too late to find the instructions. */
__INGOT_ROUTINE(fmaxf, float greater(float a, float b)) {
    return a < b || a != a ? b : a;
}

__INGOT_ROUTINE(fminf, float lesser(float a, float b)) {
    return b < a || a != a ? b : a;
}

/* Even a processor that converts floats needs this one. */
__INGOT_ROUTINE(__truncdfhf2, half double_to_half(double x)) {
#pragma clang fp reassociate(off)
    uint sign = bit_cast<ulong>(x) >> 48 & 0x8000;
    double size = __builtin_fabs(x);
    if (!(size < 65520)) {
        return bit_cast<half>(ushort(sign | (size == size ? 0x7C00 : 0x7E00)));
    }
    /* In the sum, the last place of the double is that of the half. */
    ulong exponent = bit_cast<ulong>(size < 0x1p-14 ? 0x1p-14 : size) >> 52;
    ulong shifter = (exponent + 42) << 52;
    ulong units = bit_cast<ulong>(size + bit_cast<double>(shifter)) - shifter;
    return bit_cast<half>(ushort(sign | (((exponent - 1009) << 10) + units)));
}

#ifndef __F16C__

__INGOT_ROUTINE(__truncsfhf2, half float_to_half(float x)) {
    return double_to_half(x);
}

__INGOT_ROUTINE(__extendhfsf2, float half_to_float(half x)) {
    /* The empty statement keeps LLVM from turning these steps back into a conversion. */
    uint bits = bit_cast<ushort>(x);
    __asm__("" : "+r"(bits));
    uint size = (bits & 0x7FFF) << 13;
    size =
        size >= 0x7C00 << 13 ? size | 0x7F800000 : bit_cast<uint>(bit_cast<float>(size) * 0x1p112f);
    return bit_cast<float>(size | (bits & 0x8000) << 16);
}

#endif
#endif

} // namespace __ingot::routines

#undef __INGOT_ROUTINE
