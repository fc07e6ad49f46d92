/* The operations of reductions and prefixes. `neutral` stands in for an inactive lane and changes
 * no bit of a result; `identity` is the exclusive prefix of the first lane. */
#pragma once

#include <ingot/limits.h>
#include <ingot/math/basic.h>

namespace __ingot::operations {

#ifdef __NVPTX__
#define __INGOT_NATIVE(for_signed, for_unsigned)                        \
    static constexpr bool native = true;                                \
    static __INGOT_INLINE int reduce_natively(uint mask, int value) {   \
        return __nvvm_redux_sync_##for_signed(value, mask);             \
    }                                                                   \
    static __INGOT_INLINE uint reduce_natively(uint mask, uint value) { \
        return __nvvm_redux_sync_##for_unsigned(value, mask);           \
    }
#else
#define __INGOT_NATIVE(for_signed, for_unsigned)
#endif

/* Integers wrap. */
template <class T> using wrapping = metal::conditional_t<__is_integral(T), ulong, T>;

struct sum {
    template <class T> static __INGOT_INLINE T combine(T a, T b) {
#pragma clang fp reassociate(off) contract(off)
        return T(wrapping<T>(a) + wrapping<T>(b));
    }
    template <class T> static __INGOT_INLINE T neutral() { return T(-0.0f); }
    template <class T> static __INGOT_INLINE T identity() { return T(0); }
    __INGOT_NATIVE(add, add)
};

struct product {
    template <class T> static __INGOT_INLINE T combine(T a, T b) {
#pragma clang fp reassociate(off) contract(off)
        return T(wrapping<T>(a) * wrapping<T>(b));
    }
    template <class T> static __INGOT_INLINE T neutral() { return T(1); }
    template <class T> static __INGOT_INLINE T identity() { return T(1); }
    static constexpr bool native = false;
};

/* As in fmin() and fmax(), a NaN gives way to any number. */
template <bool Largest> struct extreme {
    template <class T> static __INGOT_INLINE T combine(T a, T b) {
        if constexpr (is_real<T>) {
            return T(Largest ? precise::fmax(float(a), float(b))
                             : precise::fmin(float(a), float(b)));
        } else {
            return (a < b) == Largest ? b : a;
        }
    }
    template <class T> static __INGOT_INLINE T neutral() {
        if constexpr (is_real<T>) {
            return T(__builtin_nanf(""));
        } else {
            return Largest ? metal::numeric_limits<T>::lowest() : metal::numeric_limits<T>::max();
        }
    }
};

struct minimum : extreme<false> {
    __INGOT_NATIVE(min, umin)
};

struct maximum : extreme<true> {
    __INGOT_NATIVE(max, umax)
};

#define __INGOT_BITWISE(name, op, unchanging)                          \
    struct bitwise_##name {                                            \
        template <class T> static __INGOT_INLINE T combine(T a, T b) { \
            return T(a op b);                                          \
        }                                                              \
        template <class T> static __INGOT_INLINE T neutral() {         \
            return T(unchanging);                                      \
        }                                                              \
        __INGOT_NATIVE(name, name)                                     \
    };

__INGOT_BITWISE(and, &, -1)
__INGOT_BITWISE(or, |, 0)
__INGOT_BITWISE(xor, ^, 0)
#undef __INGOT_BITWISE
#undef __INGOT_NATIVE

} // namespace __ingot::operations
