/* The types that are built into the Metal Shading Language.
 *
 * The standard library is plain C++17, and is neither preprocessed with the user's source nor
 * rewritten. The compiler preprocesses that source with ingot/macros.h and __INGOT_PREPROCESSING__,
 * under which the <metal_*> headers hold macros alone, and compiles the result after
 * ingot/library.h. It must:
 *   - pass -fdeclspec -fsigned-char -fno-math-errno -Wno-c++11-narrowing, and define
 *     __INGOT_FAST_MATH__ unless math is to be precise;
 *   - spell 1.0 as 1.0f, 1.0h as 1.0f16 and 1.0bf as bfloat(1.0f);
 *   - list the source's swizzles of two to four components, since declaring all 672 is slow:
 *         #define __INGOT_SWIZZLES(X) X(xy, 0, 1) X(bgr, 2, 1, 0)
 *   - make integer division total, and conversions from floating point to integers saturate.
 *
 * Reflection and the executor know a type by specialising on one of:
 *   _Float16, bfloat                     the 16-bit floats
 *   metal::vec<T, Count, Packed>         a vector
 *   metal::matrix<T, Columns, Rows>      an array of vec<T, Rows>
 *   metal::array<T, Count>               an array
 *   metal::atomic<T>                     laid out as T is
 *   metal::sampler                       made by __from_slot() from its slot of the launch
 *   metal::__texture<Type, T, ...>       the address of an ingot_abi_texture, or null;
 *                                        Type is an ingot_texture_type
 */
#pragma once

#include <ingot/scalar.h>
#include <ingot/traits.h>

#include <ingot/bfloat.h>
#include <ingot/vector.h>

namespace metal {

enum class access { sample, read, write, read_write };
enum memory_coherence { memory_coherence_threadgroup, memory_coherence_device };

template <class T, int Columns, int Rows = Columns> struct matrix;
template <class T, size_t Count> struct array;
template <class T> struct atomic;
struct sampler;
template <int Type, class T, access Access, memory_coherence Coherence> struct __texture;

} // namespace metal

template <class To, class From> __INGOT_INLINE constexpr To as_type(From value) {
    static_assert(sizeof(To) == sizeof(From), "as_type needs two types of the same size");
    return __builtin_bit_cast(To, value);
}

namespace metal {
using ::as_type;
}
