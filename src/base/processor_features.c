#include "base/processor_features.h"

#include <stdint.h>
#include <string.h>

enum { WORDS = PROCESSOR_FEATURE_BYTES / sizeof(uint32_t) };

#if defined(__x86_64__)
#include <cpuid.h>

#define ARCHITECTURE "x86_64"

/* The masks leave out bits that tell of power, security and the system rather than instructions
 * that a compiler picks, so that code moves between like processors. */
static bool read_features(uint32_t *words) {
    static const struct {
        unsigned leaf;
        unsigned subleaf;
        int place; /* eax, ebx, ecx, edx */
        uint32_t mask;
    } sources[] = {{1, 0, 2, 0x7AD83203},          {7, 0, 1, 0xFC2B0128},   {7, 0, 2, 0x00005F42},
                   {7, 0, 3, 0x03C00100},          {7, 1, 0, 0x00A000BF},   {7, 1, 3, 0x00280530},
                   {0x80000001, 0, 2, 0x00210961}, {0x24, 0, 1, 0x000700FF}};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        unsigned values[4] = {0};
        __get_cpuid_count(sources[i].leaf, sources[i].subleaf, values, values + 1, values + 2,
                          values + 3);
        words[i] = values[sources[i].place] & sources[i].mask;
    }
    if (words[0] & bit_OSXSAVE) {
        /* The registers that the system saves: SSE, AVX, AVX-512, AMX and APX. */
        uint32_t saved = 0;
        __asm__("xgetbv" : "=a"(saved) : "c"(0) : "edx");
        words[8] = saved & 0x000E00E6;
    }
    return true;
}

#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

#define ARCHITECTURE "aarch64"

static bool read_features(uint32_t *words) {
    uint64_t capabilities[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    memcpy(words, capabilities, sizeof capabilities);
    return true;
}

#else

#if defined(__aarch64__)
#define ARCHITECTURE "aarch64"
#elif defined(__riscv)
#define ARCHITECTURE "riscv64"
#elif defined(__powerpc64__)
#define ARCHITECTURE "powerpc64"
#else
#define ARCHITECTURE "unknown"
#endif

static bool read_features(uint32_t *words) {
    (void)words;
    return false;
}

#endif

const char *processor_platform(void) {
#if defined(__APPLE__)
    return ARCHITECTURE "-macos";
#else
    return ARCHITECTURE "-linux";
#endif
}

bool processor_features(unsigned char features[PROCESSOR_FEATURE_BYTES]) {
    uint32_t words[WORDS] = {0};
    bool known = read_features(words);
    memcpy(features, words, sizeof words);
    return known;
}

bool processor_has_features(const void *features, size_t bytes) {
    unsigned char present[PROCESSOR_FEATURE_BYTES];
    processor_features(present);
    for (size_t i = 0; i < bytes; i++) {
        if (((const unsigned char *)features)[i] & ~(i < sizeof present ? present[i] : 0)) {
            return false;
        }
    }
    return true;
}
