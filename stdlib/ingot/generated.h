/* What the code that the compiler generates around a source is written with. */
#pragma once

#include <ingot/prelude.h>

namespace __ingot {

template <class Function> struct signature;
template <class... Parameters> struct signature<void(Parameters...)> {
    template <size_t Index> using parameter = __type_pack_element<Index, Parameters...>;
};

template <class Function, size_t Index>
using parameter = typename signature<Function>::template parameter<Index>;

/* Asking also completes the type, so that its members are described. It is 1 for void, and for a
 * class that is never defined. */
template <class T, class = void> constexpr long alignment_or_one = 1;
template <class T>
constexpr long alignment_or_one<T, metal::enable_if_t<sizeof(T) != 0>> = alignof(T);

template <class Function, size_t Index>
constexpr long pointee_alignment =
    alignment_or_one<__remove_pointer(__remove_reference_t(parameter<Function, Index>))>;

/* The operand of alignas, which is a number or a type. */
template <size_t Bytes> constexpr size_t alignment() {
    return Bytes;
}
template <class T> constexpr size_t alignment() {
    return alignof(T);
}

template <class T> __INGOT_INLINE void initialise(T &variable, const T &value) {
    __builtin_memcpy((void *)&variable, (const void *)&value, sizeof(T));
}

template <class T> constexpr T from_bits(ulong bits) {
    if constexpr (__is_same(T, bool)) {
        return bits != 0;
    } else if constexpr (sizeof(T) == 1) {
        return __builtin_bit_cast(T, uchar(bits));
    } else if constexpr (sizeof(T) == 2) {
        return __builtin_bit_cast(T, ushort(bits));
    } else if constexpr (sizeof(T) == 4) {
        return __builtin_bit_cast(T, uint(bits));
    } else {
        return __builtin_bit_cast(T, bits);
    }
}

/* A function constant's value, from the bits of its components. */
template <class T, class... Bits> constexpr T function_constant(Bits... bits) {
    return T(from_bits<element<T>>(bits)...);
}

} // namespace __ingot
