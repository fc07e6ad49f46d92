#include "backends/mirror/delta.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static bool has_zero_byte(uint64_t word) {
    return ((word - UINT64_C(0x0101010101010101)) & ~word & UINT64_C(0x8080808080808080)) != 0;
}

/* Which bytes changed is as good as random, so the others go to a sink rather than to a branch. */
static void apply_bytes(unsigned char *target, const unsigned char *delta, size_t bytes) {
    unsigned char sink[sizeof(uint64_t)] = {0};
    for (size_t i = 0; i < bytes; i++) {
        unsigned char *const places[] = {&sink[i], &target[i]};
        *places[delta[i] != 0] ^= delta[i];
    }
}

static void apply_words(unsigned char *target, const unsigned char *delta, size_t bytes) {
    size_t done = 0;
    for (; bytes - done >= sizeof(uint64_t); done += sizeof(uint64_t)) {
        uint64_t change = 0;
        memcpy(&change, delta + done, sizeof change);
        if (!has_zero_byte(change)) {
            uint64_t word = 0;
            memcpy(&word, target + done, sizeof word);
            word ^= change;
            memcpy(target + done, &word, sizeof word);
        } else if (change != 0) {
            apply_bytes(target + done, delta + done, sizeof change);
        }
    }
    apply_bytes(target + done, delta + done, bytes - done);
}

#ifdef __x86_64__
#include <immintrin.h>

/* The processor's own prefetcher stops at each page. These go to the second-level cache, which
 * keeps more misses in flight than the first. */
enum { AHEAD = 2048 };

/* Whole vectors only; returns how many bytes that was. */
__attribute__((target("avx512bw"))) static size_t
apply_vectors(unsigned char *target, const unsigned char *delta, size_t bytes) {
    size_t done = 0;
    for (; bytes - done >= sizeof(__m512i); done += sizeof(__m512i)) {
        __builtin_prefetch(delta + done + AHEAD, 0, 2);
        __builtin_prefetch(target + done + AHEAD, 0, 2);
        __m512i change = _mm512_loadu_si512(delta + done);
        __mmask64 changed = _mm512_test_epi8_mask(change, change);
        __m512i before = _mm512_maskz_loadu_epi8(changed, target + done);
        _mm512_mask_storeu_epi8(target + done, changed, _mm512_xor_si512(before, change));
    }
    return done;
}
#endif

void delta_apply(unsigned char *target, const unsigned char *delta, size_t bytes) {
    size_t done = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw")) {
        done = apply_vectors(target, delta, bytes);
    }
#endif
    apply_words(target + done, delta + done, bytes - done);
}
