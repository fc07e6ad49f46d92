#include "backends/mirror/span.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static bool absorb(span *into, span other) {
    if (into->buffer != other.buffer || other.begin > into->end || other.end < into->begin) {
        return false;
    }
    into->begin = min_i64(into->begin, other.begin);
    into->end = max_i64(into->end, other.end);
    return true;
}

ingot_status span_set_add(span_set *set, span added) {
    if (added.begin >= added.end ||
        (set->count > 0 && absorb(&set->spans[set->count - 1], added))) {
        return INGOT_OK;
    }
    if (set->count == set->capacity) {
        int64_t capacity = max_i64(16, 2 * set->capacity);
        span *spans = realloc(set->spans, (size_t)capacity * sizeof *spans);
        if (!spans) {
            return FAIL_NO_MEMORY("a list of shared buffers");
        }
        set->spans = spans;
        set->capacity = capacity;
    }
    set->spans[set->count++] = added;
    return INGOT_OK;
}

static int compare_spans(const void *left, const void *right) {
    const span *a = left;
    const span *b = right;
    if (a->buffer != b->buffer) {
        return (uintptr_t)a->buffer < (uintptr_t)b->buffer ? -1 : 1;
    }
    return (a->begin > b->begin) - (a->begin < b->begin);
}

void span_set_merge(span_set *set) {
    if (set->count < 2) {
        return;
    }
    qsort(set->spans, (size_t)set->count, sizeof *set->spans, compare_spans);
    int64_t last = 0;
    for (int64_t i = 1; i < set->count; i++) {
        if (!absorb(&set->spans[last], set->spans[i])) {
            set->spans[++last] = set->spans[i];
        }
    }
    set->count = last + 1;
}

span span_set_remove(span_set *set, struct mirror *buffer) {
    int64_t first = 0;
    for (int64_t limit = set->count; first < limit;) {
        int64_t middle = (first + limit) / 2;
        if ((uintptr_t)set->spans[middle].buffer < (uintptr_t)buffer) {
            first = middle + 1;
        } else {
            limit = middle;
        }
    }
    int64_t end = first;
    while (end < set->count && set->spans[end].buffer == buffer) {
        end++;
    }
    if (end == first) {
        return (span){.buffer = buffer};
    }
    span cover = {buffer, set->spans[first].begin, set->spans[end - 1].end};
    memmove(set->spans + first, set->spans + end, (size_t)(set->count - end) * sizeof(span));
    set->count -= end - first;
    return cover;
}

void span_set_free(span_set *set) {
    free(set->spans);
    *set = (span_set){0};
}
