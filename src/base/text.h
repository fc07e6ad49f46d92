/* A growing string of bytes. A zeroed one is empty.
 *
 * When memory runs out, it and every later append are dropped, so a writer checks once, with
 * text_status(), at the end. */
#ifndef INGOT_BASE_TEXT_H
#define INGOT_BASE_TEXT_H

#include <ingot/status.h>

typedef struct text {
    char *data; /* NULL, or followed by a zero byte */
    size_t length;
    size_t capacity;
    bool failed;
} text;

/* Makes room for `bytes` more, and returns where they go; NULL when memory runs out. */
char *text_reserve(text *out, size_t bytes);

/* Takes in `bytes` that were written into reserved room. */
void text_advance(text *out, size_t bytes);

void text_append(text *out, const void *data, size_t bytes);
void text_add(text *out, const char *string);
void text_format(text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Never NULL. */
const char *text_string(const text *in);

ingot_status text_status(const text *in);
void text_free(text *out);

#endif
