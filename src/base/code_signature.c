/* The layouts are those of <mach-o/loader.h>, which is little-endian, and of XNU's cs_blobs.h,
 * which is big-endian. */
#include "base/code_signature.h"

#include "base/integer.h"

#include <stdbool.h>

static const int64_t MACH_O_MAGIC = 0xFEEDFACF;
static const int64_t SIGNATURE_MAGIC = 0xFADE0CC0;
static const int64_t DIRECTORY_MAGIC = 0xFADE0C02;

enum { HEADER_COMMAND_COUNT = 16, HEADER_BYTES = 32 };
enum { COMMAND_BYTES = 4, COMMAND_DATA = 8, CODE_SIGNATURE_COMMAND = 0x1D };
enum { SIGNATURE_BLOB_COUNT = 8, SIGNATURE_INDEX = 12, INDEX_BLOB = 4, INDEX_ENTRY_BYTES = 8 };
enum {
    DIRECTORY_HASHES = 16,
    DIRECTORY_PAGE_COUNT = 28,
    DIRECTORY_CODE_BYTES = 32,
    DIRECTORY_FORMAT = 36, /* a byte each: the hash's size and type, a platform, the page's bits */
    SHA256_FORMAT = (PAGE_HASH_BYTES << 8) | 2
};

typedef struct image_bytes {
    unsigned char *data;
    int64_t count;
} image_bytes;

/* 0 outside the image. */
static int64_t word_at(image_bytes image, int64_t offset, bool big_endian) {
    int64_t word = 0;
    for (int i = 0; i < 4 && offset + 4 <= image.count; i++) {
        word |= (int64_t)image.data[offset + i] << (8 * (big_endian ? 3 - i : i));
    }
    return word;
}

/* 0 if there is none. */
static int64_t find_signature(image_bytes image) {
    bool is_mach_o = word_at(image, 0, false) == MACH_O_MAGIC;
    int64_t left = is_mach_o ? word_at(image, HEADER_COMMAND_COUNT, false) : 0;
    for (int64_t at = HEADER_BYTES; left > 0 && at < image.count; left--) {
        if (word_at(image, at, false) == CODE_SIGNATURE_COMMAND) {
            return word_at(image, at + COMMAND_DATA, false);
        }
        at += max_i64(word_at(image, at + COMMAND_BYTES, false), COMMAND_DATA);
    }
    return 0;
}

static int64_t refresh_directory(image_bytes image, int64_t directory, page_hasher *hash) {
    int64_t format = word_at(image, directory + DIRECTORY_FORMAT, true);
    int64_t hashes = directory + word_at(image, directory + DIRECTORY_HASHES, true);
    int64_t pages = word_at(image, directory + DIRECTORY_PAGE_COUNT, true);
    int64_t code_bytes = word_at(image, directory + DIRECTORY_CODE_BYTES, true);
    int64_t page_bytes = INT64_C(1) << (format & 31);
    if (word_at(image, directory, true) != DIRECTORY_MAGIC || format >> 16 != SHA256_FORMAT ||
        pages != divide_up(code_bytes, page_bytes) || code_bytes > directory ||
        hashes + (pages * PAGE_HASH_BYTES) > image.count) {
        return 0;
    }
    for (int64_t page = 0; page < pages; page++) {
        int64_t start = page * page_bytes;
        hash(image.data + start, (size_t)min_i64(page_bytes, code_bytes - start),
             image.data + hashes + (page * PAGE_HASH_BYTES));
    }
    return pages;
}

int64_t code_signature_refresh(unsigned char *image, size_t bytes, page_hasher *hash) {
    image_bytes whole = {image, (int64_t)bytes};
    int64_t signature = find_signature(whole);
    if (word_at(whole, signature, true) != SIGNATURE_MAGIC) {
        return 0;
    }
    int64_t hashed = 0;
    int64_t entry = signature + SIGNATURE_INDEX;
    for (int64_t left = word_at(whole, signature + SIGNATURE_BLOB_COUNT, true);
         left > 0 && entry < whole.count; left--, entry += INDEX_ENTRY_BYTES) {
        int64_t blob = signature + word_at(whole, entry + INDEX_BLOB, true);
        hashed += refresh_directory(whole, blob, hash);
    }
    return hashed;
}
