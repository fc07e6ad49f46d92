#include "io/formats.h"

#include "base/host_memory.h"
#include "base/integer.h"
#include "base/machine.h"
#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void array_free(array *self) {
    free(self->storage);
    *self = (array){0};
}

int64_t array_count(const array *self) {
    int64_t count = 1;
    for (int i = 0; i < self->rank; i++) {
        count *= self->shape[i];
    }
    return count;
}

const char *array_shape_text(const array *self, char buffer[SHAPE_TEXT_CAPACITY]) {
    snprintf(buffer, SHAPE_TEXT_CAPACITY, "a single value");
    int length = 0;
    for (int i = 0; i < self->rank && length < SHAPE_TEXT_CAPACITY; i++) {
        const char *before = self->rank == 1 ? "a vector of " : "";
        length += snprintf(buffer + length, (size_t)(SHAPE_TEXT_CAPACITY - length), "%s%" PRId64,
                           i ? " x " : before, self->shape[i]);
    }
    return buffer;
}

ingot_status array_allocate(array *self, int64_t scalars, int64_t written) {
    int64_t count = divide_up(scalars, self->element.count);
    double bytes = (double)count * (double)self->element.size;
    double memory = (double)machine_memory();
    if (bytes > memory) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY,
                    "out of memory: %" PRId64
                    " values take %.1f GiB, and this machine has %.1f GiB",
                    scalars, bytes * 0x1p-30, memory * 0x1p-30);
    }
    self->data = self->storage = calloc((size_t)max_i64(count, 1), (size_t)self->element.size);
    if (!self->data) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "out of memory for %" PRId64 " values (%.0f bytes)",
                    scalars, bytes);
    }
    if ((double)written * (double)machine_page_bytes() >= bytes) {
        host_memory_expect_writes(self->data, (size_t)bytes);
    }
    return INGOT_OK;
}

/* A row must hold whole elements or a whole part of one. Otherwise, as with four columns for a
 * float3, the file was surely laid out for another type. */
ingot_status array_group(array *self) {
    const int64_t per_element = self->element.count;
    if (per_element == 1) {
        return INGOT_OK;
    }
    int64_t scalars = array_count(self);
    int64_t row = self->rank > 1 ? self->shape[self->rank - 1] : 1;
    if (scalars % per_element != 0) {
        return FAIL(INGOT_ERROR_FORMAT,
                    "%" PRId64 " value%s cannot fill elements of %" PRId64 " values each", scalars,
                    scalars == 1 ? "" : "s", per_element);
    }
    if (row % per_element == 0) {
        self->shape[self->rank - 1] /= per_element;
        self->rank -= row == per_element;
    } else if (per_element % row == 0) {
        self->rank = 1;
        self->shape[0] = scalars / per_element;
    } else {
        return FAIL(INGOT_ERROR_FORMAT,
                    "rows of %" PRId64 " values do not match elements of %" PRId64 " values each",
                    row, per_element);
    }
    return INGOT_OK;
}

ingot_status array_store_any(array *self, int64_t index, const number *value) {
    const slot *which = NULL;
    char *destination = array_scalar(self, index, &which);
    ingot_status status = number_store(value, which->type, destination);
    return status != INGOT_OK && which->name ? FAIL_IN(status, "%s", which->name) : status;
}

/* The common cases, at the speed of a copy. Returns how many scalars it converted. */
static int64_t convert_plainly(const array *values, array *target, int64_t count) {
    if (!record_is_packed(values->element) || !record_is_packed(target->element) || count == 0) {
        return 0;
    }
    ingot_type from = values->element.slots->type;
    ingot_type to = target->element.slots->type;
    if (from == to) {
        memcpy(target->data, values->data, (size_t)(count * ingot_type_size(to)));
        return count;
    }
    int64_t done = 0;
    if (from == INGOT_F32 && to == INGOT_F64) {
        for (; done < count; done++) {
            ((double *)target->data)[done] = ((const float *)values->data)[done];
        }
    } else if (from == INGOT_F64 && to == INGOT_F32) {
        const double *in = values->data;
        for (; done < count && !isinf((float)in[done]); done++) {
            ((float *)target->data)[done] = (float)in[done];
        }
    }
    return done;
}

static ingot_status fail_at_element(ingot_status status, const array *self, int64_t index) {
    text position = {0};
    int64_t stride = array_count(self);
    for (int i = 0; i < self->rank; i++) {
        stride /= self->shape[i];
        text_format(&position, "%s%" PRId64, i ? ", " : "", (index / stride % self->shape[i]) + 1);
    }
    message_add_context("entry (%s), counted from 1", self->rank ? text_string(&position) : "1");
    text_free(&position);
    return status;
}

ingot_status array_convert(const array *values, record element, void *destination) {
    array target = {.element = element, .data = destination};
    int64_t count = array_count(values) * values->element.count;
    for (int64_t i = convert_plainly(values, &target, count); i < count; i++) {
        const slot *which = NULL;
        const char *scalar = array_scalar(values, i, &which);
        number value = number_load(which->type, scalar);
        ingot_status status = array_store(&target, i, &value);
        if (status != INGOT_OK) {
            return fail_at_element(status, values, i / values->element.count);
        }
    }
    return INGOT_OK;
}

int64_t array_text_rows(const array *self) {
    int64_t rows = 1;
    for (int i = 0; i < self->rank - (self->rank > 1); i++) {
        rows *= self->shape[i];
    }
    return rows;
}

int64_t array_text_columns(const array *self) {
    return (self->rank > 1 ? self->shape[self->rank - 1] : 1) * self->element.count;
}

void array_append_scalar(const array *self, int64_t index, char terminator, text *out) {
    char *room = text_reserve(out, NUMBER_TEXT_CAPACITY);
    if (room) {
        const slot *which = NULL;
        const char *scalar = array_scalar(self, index, &which);
        int length = number_format(which->type, scalar, room);
        room[length] = terminator;
        text_advance(out, (size_t)length + 1);
    }
}
