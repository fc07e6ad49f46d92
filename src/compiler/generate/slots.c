#include "compiler/generate/slots.h"

#include "base/status.h"

#include <string.h>

enum { SLOT_BYTES = CONSTANT_CAPACITY + 1, MARK_BYTES = 15 };

static void encode(const unsigned char *bytes, size_t count, target_kind target, text *out) {
    for (size_t i = 0; i < count; i++) {
        if (target == TARGET_CPU) {
            text_append(out, bytes + i, 1);
        } else {
            text_format(out, "%s%3u", i > 0 ? ", " : "", bytes[i]);
        }
    }
}

/* A mark follows the slot, to find it by. Every byte has three digits, as wide as any value's. */
static void encode_blank(int64_t place, target_kind target, text *out) {
    unsigned char bytes[SLOT_BYTES + MARK_BYTES];
    memset(bytes, 0xFF, sizeof bytes);
    for (int i = 0; i < MARK_BYTES; i++) {
        int64_t digit = i < 4 ? (place >> (7 * i)) : (int64_t)i * 37;
        bytes[SLOT_BYTES + i] = (unsigned char)(0x80 | (digit & 0x7F));
    }
    encode(bytes, sizeof bytes, target, out);
}

void slot_write_blank(int64_t place, text *code) {
    encode_blank(place, TARGET_PTX, code);
}

ingot_status slot_find(const text *image, target_kind target, int64_t place, int64_t *offset) {
    text blank = {0};
    encode_blank(place, target, &blank);
    const char *found =
        memmem(text_string(image), image->length, text_string(&blank), blank.length);
    *offset = found ? found - image->data : 0;
    ingot_status status = text_status(&blank);
    text_free(&blank);
    TRY(status);
    return found ? INGOT_OK
                 : FAIL(INGOT_ERROR_COMPILE, "clang left out the place of a function constant");
}

ingot_status slot_fill(text *image, target_kind target, int64_t offset,
                       const constant_value *value) {
    unsigned char bytes[SLOT_BYTES];
    memcpy(bytes, value->bytes, CONSTANT_CAPACITY);
    bytes[CONSTANT_CAPACITY] = value->defined;
    text filling = {0};
    encode(bytes, sizeof bytes, target, &filling);
    ingot_status status = text_status(&filling);
    if (status == INGOT_OK && (uint64_t)offset + filling.length > image->length) {
        status =
            FAIL(INGOT_ERROR_FORMAT, "the archive is damaged: a constant lies outside its code");
    }
    if (status == INGOT_OK) {
        memcpy(image->data + offset, filling.data, filling.length);
    }
    text_free(&filling);
    return status;
}
