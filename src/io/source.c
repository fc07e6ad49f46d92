#include "io/source.h"

#include "io/gzip.h"

#include "base/file.h"
#include "base/integer.h"
#include "base/machine.h"

#include <string.h>

enum { EXCERPT_BYTES = 40 };

/* The values need room beside the file. */
static size_t size_limit(void) {
    return (size_t)(machine_memory() / 2);
}

ingot_status source_open(const char *path, source *in) {
    bool standard_input = strcmp(path, "-") == 0;
    *in = (source){.name = standard_input ? "standard input" : path};
    return file_read(standard_input ? "/dev/stdin" : path, size_limit(), &in->contents);
}

ingot_status source_unpack(source *in) {
    if (!gzip_detect(&in->contents)) {
        return INGOT_OK;
    }
    text packed = in->contents;
    in->contents = (text){0};
    ingot_status status = gzip_decompress(&packed, size_limit(), &in->contents);
    text_free(&packed);
    return status == INGOT_OK ? status : FAIL_IN(status, "%s", in->name);
}

static void append_utf8(text *out, uint32_t code) {
    char bytes[3] = {(char)code};
    size_t length = 1;
    if (code >= 0x80) {
        length = code < 0x800 ? 2 : 3;
        bytes[0] = (char)(length == 2 ? 0xC0 | (code >> 6) : 0xE0 | (code >> 12));
        bytes[1] = (char)(0x80 | ((code >> 6) & 0x3F));
        bytes[length - 1] = (char)(0x80 | (code & 0x3F));
    }
    text_append(out, bytes, length);
}

/* From UTF-16 or UTF-32. Characters past U+FFFF can stand only in titles and comments, so they are
 * all replaced. */
static ingot_status decode_wide(source *in, size_t unit, bool big_endian) {
    if (in->contents.length % unit != 0) {
        return FAIL(INGOT_ERROR_FORMAT, "%s: the UTF-%zu text ends in the middle of a character",
                    in->name, 8 * unit);
    }
    const unsigned char *bytes = (const unsigned char *)in->contents.data;
    text decoded = {0};
    for (size_t at = 0; at < in->contents.length; at += unit) {
        uint32_t code = 0;
        for (size_t i = 0; i < unit; i++) {
            code = (code << 8) | bytes[at + (big_endian ? i : unit - 1 - i)];
        }
        append_utf8(&decoded, code > 0xFFFF || (code >> 11) == 0x1B ? 0xFFFD : code);
    }
    text_free(&in->contents);
    in->contents = decoded;
    return decoded.failed ? FAIL_NO_MEMORY(in->name) : INGOT_OK;
}

static bool has_bytes(const source *in, size_t offset, const char *bytes, size_t count) {
    return in->contents.length >= offset + count &&
           memcmp(in->contents.data + offset, bytes, count) == 0;
}

static ingot_status decode_characters(source *in) {
    if (has_bytes(in, 0, "\xFF\xFE\0\0", 4) || has_bytes(in, 0, "\0\0\xFE\xFF", 4)) {
        return decode_wide(in, 4, in->contents.data[0] == '\0');
    }
    /* Without a byte-order mark, UTF-16 shows in the zero halves of its first characters. */
    const char *first = in->contents.data;
    bool unmarked = in->contents.length >= 4 && !first[0] != !first[1] && !first[0] == !first[2] &&
                    !first[1] == !first[3];
    if (has_bytes(in, 0, "\xFF\xFE", 2) || has_bytes(in, 0, "\xFE\xFF", 2) || unmarked) {
        return decode_wide(in, 2, first[0] == '\xFE' || first[0] == '\0');
    }
    return INGOT_OK;
}

static ingot_status refuse_other_formats(const source *in) {
    static const struct {
        size_t offset;
        const char *magic;
        const char *what;
    } formats[] = {
        {0, "PK\x03\x04", "a zip archive, such as .npz or .xlsx: save it as .npy or CSV"},
        {0, "\xD0\xCF\x11\xE0", "an Excel workbook: save it as CSV"},
        {0, "BZh9", "compressed with bzip2: unpack it first"},
        {0, "\xFD\x37zXZ", "compressed with xz: unpack it first"},
        {0, "\x28\xB5\x2F\xFD", "compressed with zstd: unpack it first"},
        {0, "\x89HDF", "an HDF5 file: save it as .npy"},
        {0, "MATLAB 5.0 MAT", "a MATLAB file: save it as Matrix Market or CSV"},
        {0, "version https://git-lfs", "a Git LFS pointer, not the data: run git lfs pull"},
        {257, "ustar", "a tar archive: unpack it first"},
    };
    for (int i = 0; i < COUNT_OF(formats); i++) {
        if (has_bytes(in, formats[i].offset, formats[i].magic, strlen(formats[i].magic))) {
            return FAIL(INGOT_ERROR_FORMAT, "%s is %s", in->name, formats[i].what);
        }
    }
    return INGOT_OK;
}

ingot_status source_decode(source *in) {
    TRY(refuse_other_formats(in));
    TRY(decode_characters(in));
    char *begin = in->contents.data;
    if (has_bytes(in, 0, "\xEF\xBB\xBF", 3)) {
        memset(begin, ' ', 3);
    }
    /* DOS marked the end of a file with Ctrl-Z. */
    if (in->contents.length > 0 && begin[in->contents.length - 1] == '\x1A') {
        begin[--in->contents.length] = '\0';
    }
    const char *end = source_end(in);
    for (char *at = begin; (at = memchr(at, '\r', (size_t)(end - at)));) {
        *at = at[1] == '\n' || (at[1] == '\r' && at[2] == '\n') ? ' ' : '\n';
    }
    const char *zero = memchr(begin, '\0', in->contents.length);
    if (zero) {
        return FAIL_AT(in, zero, "a zero byte: this is not Matrix Market, .npy or CSV");
    }
    return INGOT_OK;
}

long long source_line(const source *in, const char *at) {
    /* The end of the text belongs to its last line. */
    at -= at == source_end(in) && in->contents.length > 0;
    long long line = 1;
    for (const char *c = in->contents.data; c < at; c++) {
        line += *c == '\n';
    }
    return line;
}

excerpt excerpt_of(const char *begin, const char *end) {
    bool cut = end - begin > EXCERPT_BYTES;
    if (cut) {
        end = begin + EXCERPT_BYTES;
        while (end > begin && (*end & 0xC0) == 0x80) {
            end--;
        }
    }
    excerpt quoted = {"\""};
    char *out = quoted.string + 1;
    for (; begin < end; begin++) {
        bool control = (unsigned char)*begin < ' ' || *begin == '\x7F';
        *out++ = (char)(control ? (*begin == '\t' ? ' ' : '?') : *begin);
    }
    const char *ending = cut ? "...\"" : "\"";
    memcpy(out, ending, strlen(ending) + 1);
    return quoted;
}

bool starts_with_word(const char *at, const char *word) {
    for (; *word; at++, word++) {
        if ((*at >= 'A' && *at <= 'Z' ? *at + ('a' - 'A') : *at) != *word) {
            return false;
        }
    }
    return true;
}
