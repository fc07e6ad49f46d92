#include "base/text.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_reserve(text *out, size_t bytes) {
    out->failed |= bytes > SIZE_MAX / 4;
    if (out->failed) {
        return NULL;
    }
    size_t needed = out->length + bytes + 1;
    if (!out->data || needed > out->capacity) {
        size_t capacity = needed > 2 * out->capacity ? needed + 64 : 2 * out->capacity;
        char *grown = realloc(out->data, capacity);
        if (!grown) {
            out->failed = true;
            return NULL;
        }
        grown[out->length] = '\0';
        out->data = grown;
        out->capacity = capacity;
    }
    return out->data + out->length;
}

void text_advance(text *out, size_t bytes) {
    out->length += bytes;
    out->data[out->length] = '\0';
}

void text_append(text *out, const void *data, size_t bytes) {
    char *room = text_reserve(out, bytes);
    if (room && bytes > 0) {
        memcpy(room, data, bytes);
        text_advance(out, bytes);
    }
}

void text_add(text *out, const char *string) {
    text_append(out, string, strlen(string));
}

void text_format(text *out, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *room = text_reserve(out, bytes);
    if (room) {
        va_start(values, format);
        vsnprintf(room, bytes + 1, format, values);
        va_end(values);
        text_advance(out, bytes);
    }
}

const char *text_string(const text *in) {
    return in->data ? in->data : "";
}

ingot_status text_status(const text *in) {
    return in->failed ? FAIL_NO_MEMORY("text") : INGOT_OK;
}

void text_free(text *out) {
    free(out->data);
    *out = (text){0};
}
