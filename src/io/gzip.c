#include "io/gzip.h"

#include "base/status.h"

#include <string.h>
#include <zlib.h>

/* zlib counts in 32 bits, so it is fed in steps. */
enum { STEP = 1 << 20, GZIP_WINDOW = MAX_WBITS + 16, DEFAULT_MEMORY_LEVEL = 8 };

bool gzip_detect(const text *contents) {
    return contents->length >= 2 && memcmp(contents->data, "\x1F\x8B", 2) == 0;
}

static size_t remaining(const z_stream *stream, const text *in) {
    return in->length - (size_t)((const char *)stream->next_in - in->data);
}

/* Runs inflate() or deflate() once, and returns what it does. */
static int step(z_stream *stream, bool compress, const text *in, text *out) {
    size_t left = remaining(stream, in);
    stream->avail_in = left < STEP ? (uInt)left : STEP;
    stream->avail_out = STEP;
    stream->next_out = (Bytef *)text_reserve(out, STEP);
    if (!stream->next_out) {
        return Z_MEM_ERROR;
    }
    int result = compress ? deflate(stream, left <= STEP ? Z_FINISH : Z_NO_FLUSH)
                          : inflate(stream, Z_NO_FLUSH);
    text_advance(out, STEP - stream->avail_out);
    return result;
}

ingot_status gzip_decompress(const text *packed, size_t limit, text *out) {
    z_stream stream = {.next_in = (Bytef *)packed->data};
    int result = inflateInit2(&stream, GZIP_WINDOW);
    while (result == Z_OK && out->length <= limit) {
        result = step(&stream, false, packed, out);
        if (result == Z_STREAM_END && remaining(&stream, packed) > 0) {
            result = inflateReset(&stream);
        }
    }
    ingot_status status = INGOT_OK;
    if (out->length > limit) {
        status = FAIL(INGOT_ERROR_LIMIT, "it unpacks to more than the limit of %zu bytes", limit);
    } else if (result == Z_MEM_ERROR) {
        status = FAIL_NO_MEMORY("its unpacked contents");
    } else if (result != Z_STREAM_END) {
        status = FAIL(INGOT_ERROR_FORMAT, "the gzip data is damaged: %s",
                      stream.msg ? stream.msg : "it ends too soon");
    }
    inflateEnd(&stream);
    return status;
}

ingot_status gzip_compress(const text *plain, text *out) {
    z_stream stream = {.next_in = (Bytef *)plain->data};
    /* Digits gain little from a harder search. */
    int result = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, DEFAULT_MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (result == Z_OK) {
        result = step(&stream, true, plain, out);
    }
    deflateEnd(&stream);
    return result == Z_STREAM_END ? INGOT_OK : FAIL_NO_MEMORY("gzip");
}
