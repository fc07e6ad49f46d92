#ifndef INGOT_BASE_CACHES_H
#define INGOT_BASE_CACHES_H

#include <stdint.h>

/* One core's data caches, in bytes. */
typedef struct cache_sizes {
    int64_t level1;
    int64_t level2;
} cache_sizes;

/* Modest guesses where the system does not say. */
cache_sizes find_cache_sizes(void);

#endif
