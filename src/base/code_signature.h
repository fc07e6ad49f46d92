/* The signature of a Mach-O image. macOS on arm64 kills a process that touches a page whose hash is
 * not the one in the signature, and filling in an archive's function constants changes a page. */
#ifndef INGOT_BASE_CODE_SIGNATURE_H
#define INGOT_BASE_CODE_SIGNATURE_H

#include <stddef.h>
#include <stdint.h>

enum { PAGE_HASH_BYTES = 32 };

/* SHA-256. */
typedef void page_hasher(const unsigned char *page, size_t bytes, unsigned char *hash);

/* Hashes the pages again, which is all that a linker's ad hoc signature needs. Returns how many it
 * hashed: 0 if the image has no such signature. */
int64_t code_signature_refresh(unsigned char *image, size_t bytes, page_hasher *hash);

#endif
