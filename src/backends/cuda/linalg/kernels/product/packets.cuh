// Reading 16 bytes of a contiguous run that starts anywhere.
//
// The loads are aligned, so they may take in up to 15 bytes on either side of the run. Those lie in
// the same allocation, whose ends are aligned too, and they are shifted out or masked.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PACKETS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PACKETS_CUH

#include "common.cuh"

using Words = Packet<uint32_t, 4>;

template <typename To, typename From> DEVICE To same_bits(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// Once a pointer has been looked at as a number, the compiler no longer knows where it points.
template <typename T> DEVICE T load_global(const void *source) {
    __builtin_assume(__isGlobal(source));
    return *static_cast<const T *>(source);
}

// The three aligned pairs of words that 16 bytes can touch.
struct alignas(PACKET_BYTES) Straddle {
    uint32_t words[6];
};

DEVICE int straddle_offset(const void *source) {
    return static_cast<int>(reinterpret_cast<uintptr_t>(source) % 8);
}

// Reads only pairs that hold some of the first `bytes` bytes, and none unless `wanted`.
DEVICE Straddle load_straddle(const void *source, int offset, int bytes, bool wanted) {
    const auto *pairs = reinterpret_cast<const uint2 *>(static_cast<const char *>(source) - offset);
    Straddle straddle;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        const bool touched = wanted && 8 * i < offset + lesser<int>(bytes, PACKET_BYTES);
        const uint2 pair = touched ? load_global<uint2>(&pairs[i]) : uint2{};
        straddle.words[2 * i] = pair.x;
        straddle.words[(2 * i) + 1] = pair.y;
    }
    return straddle;
}

DEVICE Words realign(const Straddle &straddle, int offset) {
    const auto word = [&](int i) {
        return offset >= 4 ? straddle.words[i + 1] : straddle.words[i];
    };
    Words packet;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        packet.at[i] = __funnelshift_r(word(i), word(i + 1), 8 * offset);
    }
    return packet;
}

// Zeroes all but the first `bytes` bytes.
DEVICE void keep_first(Words &packet, int bytes) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
        packet.at[i] &= __funnelshift_lc(~0U, 0, 8 * max(bytes - (4 * i), 0));
    }
}

DEVICE void store_shared(uint32_t address, const Words &words) {
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(words.at[0]),
                 "r"(words.at[1]), "r"(words.at[2]), "r"(words.at[3])
                 : "memory");
}

// L2 is coherent, so this is safe even while earlier kernels still write there.
DEVICE void prefetch(const void *source) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(source));
}

#endif
