#include "compiler/store/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

digest digest_of(const void *data, size_t bytes) {
    XXH128_hash_t hash = XXH3_128bits(data ? data : "", data ? bytes : 0);
    return (digest){hash.low64, hash.high64};
}
