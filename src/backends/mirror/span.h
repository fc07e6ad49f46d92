/* Sets of byte ranges of mirrored buffers. A zeroed set is empty. */
#ifndef INGOT_BACKENDS_MIRROR_SPAN_H
#define INGOT_BACKENDS_MIRROR_SPAN_H

#include <ingot/status.h>

typedef struct span {
    struct mirror *buffer;
    int64_t begin;
    int64_t end;
} span;

typedef struct span_set {
    span *spans;
    int64_t count;
    int64_t capacity;
} span_set;

ingot_status span_set_add(span_set *set, span added);

/* Sorts the spans by buffer and position, and joins those that touch. */
void span_set_merge(span_set *set);

/* Takes a buffer's spans out of a merged set. Gives the one span that covers them, which is empty
 * if there were none. */
span span_set_remove(span_set *set, struct mirror *buffer);

void span_set_free(span_set *set);

#endif
