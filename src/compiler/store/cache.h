/* The user's disk cache. It only saves time, so nothing that is wrong with it is an error: an entry
 * that is missing or damaged, or that others could have written, is simply not found. */
#ifndef INGOT_COMPILER_STORE_CACHE_H
#define INGOT_COMPILER_STORE_CACHE_H

#include "compiler/store/digest.h"
#include "compiler/store/record.h"

/* The key for work that `request` describes, done by this library and this clang. */
ingot_status cache_key(const char *clang, const text *request, digest *key);

/* Appends the entry's records, if there is one. */
bool cache_read(digest key, text *records);

/* Other processes see the whole entry or none. Now and then it trims the cache as well. */
void cache_write(digest key, slice records);

/* Removes the entries that were used longest ago, until at most `bytes` are left. */
void cache_trim(int64_t bytes);

#endif
