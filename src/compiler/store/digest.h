/* XXH3's 128-bit hash: for cache keys and against damage, not against an attacker. */
#ifndef INGOT_COMPILER_STORE_DIGEST_H
#define INGOT_COMPILER_STORE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

typedef struct digest {
    uint64_t low;
    uint64_t high;
} digest;

digest digest_of(const void *data, size_t bytes);

#endif
