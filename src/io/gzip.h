/* gzip, through zlib. */
#ifndef INGOT_IO_GZIP_H
#define INGOT_IO_GZIP_H

#include "base/text.h"

bool gzip_detect(const text *contents);

/* Appends every member of `packed`, up to `limit` bytes in all. */
ingot_status gzip_decompress(const text *packed, size_t limit, text *out);

ingot_status gzip_compress(const text *plain, text *out);

#endif
