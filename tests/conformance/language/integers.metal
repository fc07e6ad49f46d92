/* Each integer function for each type, in the order of test_integers.c. */
#include <metal_stdlib>
using namespace metal;

template <class T> void apply(T a, T b, T c, uint offset, uint bits, thread T *out) {
    *out++ = abs(a);
    *out++ = T(absdiff(a, b));
    *out++ = addsat(a, b);
    *out++ = subsat(a, b);
    *out++ = madsat(a, b, c);
    *out++ = hadd(a, b);
    *out++ = rhadd(a, b);
    *out++ = mulhi(a, b);
    *out++ = madhi(a, b, c);
    *out++ = clz(a);
    *out++ = ctz(a);
    *out++ = popcount(a);
    *out++ = reverse_bits(a);
    *out++ = rotate(a, b);
    *out++ = extract_bits(a, offset, bits);
    *out++ = insert_bits(a, b, offset, bits);
    *out++ = min(a, b);
    *out++ = max(a, b);
    *out++ = clamp(a, min(b, c), max(b, c));
    *out++ = min3(a, b, c);
    *out++ = max3(a, b, c);
    *out++ = median3(a, b, c);
}

constant int function_count = 22;

struct operands {
    ulong a, b, c;
    uint offset, bits;
};

/* The field is made to fit the type. */
template <class T> void apply(operands in, device ulong *thread &out) {
    uint width = 8 * sizeof(T);
    uint offset = in.offset % width;
    T results[function_count];
    apply(T(in.a), T(in.b), T(in.c), offset, in.bits % (width - offset + 1), results);
    for (T result : results) {
        *out++ = ulong(result);
    }
}

kernel void integers(device const operands *in, device ulong *out,
                     uint i [[thread_position_in_grid]]) {
    out += i * 8 * function_count;
    apply<char>(in[i], out);
    apply<uchar>(in[i], out);
    apply<short>(in[i], out);
    apply<ushort>(in[i], out);
    apply<int>(in[i], out);
    apply<uint>(in[i], out);
    apply<long>(in[i], out);
    apply<ulong>(in[i], out);
}
