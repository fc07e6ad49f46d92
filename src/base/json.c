#include "base/json.h"

#include <stdint.h>

/* The bytes of the character beyond ASCII that starts here, or 0. */
static int character_length(const unsigned char *at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = (*at >= 0xC0) + (*at >= 0xC0) + (*at >= 0xE0) + (*at >= 0xF0);
    uint32_t code = *at & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (at[i] & 0x3FU);
    }
    bool valid = *at < 0xF8 && code >= least[length] && code <= 0x10FFFF && code >> 11 != 0x1B;
    return valid ? length : 0;
}

void json_add_string(text *out, const char *string) {
    text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        int length = *at < 0x80 ? *at >= ' ' && *at != '"' && *at != '\\' : character_length(at);
        if (length == 0) {
            text_format(out, "\\u%04x", *at++);
        } else {
            text_append(out, at, (size_t)length);
            at += length;
        }
    }
    text_add(out, "\"");
}
