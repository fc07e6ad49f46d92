#include "io/record.h"

#include "base/status.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FOUR_OF(type, size)               \
    [type] = {{type, 0, NULL},            \
              {type, (size), NULL},       \
              {type, 2LL * (size), NULL}, \
              {type, 3LL * (size), NULL}}

record record_of_scalars(ingot_type type, int64_t count) {
    static const slot vectors[][4] = {
        FOUR_OF(INGOT_F16, 2), FOUR_OF(INGOT_BF16, 2), FOUR_OF(INGOT_F32, 4), FOUR_OF(INGOT_F64, 8),
        FOUR_OF(INGOT_I8, 1),  FOUR_OF(INGOT_I16, 2),  FOUR_OF(INGOT_I32, 4), FOUR_OF(INGOT_I64, 8),
        FOUR_OF(INGOT_U8, 1),  FOUR_OF(INGOT_U16, 2),  FOUR_OF(INGOT_U32, 4), FOUR_OF(INGOT_U64, 8),
        FOUR_OF(INGOT_BOOL, 1)};
    return (record){count * ingot_type_size(type), count, vectors[type]};
}

typedef struct flattener {
    text slots;
    text path; /* of the value being visited */
    bool failed;
} flattener;

static int64_t slot_count(const flattener *self) {
    return (int64_t)(self->slots.length / sizeof(slot));
}

static bool stopped(const flattener *self) {
    return self->failed || self->path.failed || slot_count(self) > RECORD_MAX_SLOTS;
}

static void add_slot(flattener *self, ingot_type type, int64_t offset) {
    slot *added = (slot *)text_reserve(&self->slots, sizeof *added);
    if (!added) {
        self->failed = true;
        return;
    }
    *added = (slot){type, offset, self->path.length ? strdup(self->path.data) : NULL};
    self->failed |= self->path.length && !added->name;
    text_advance(&self->slots, sizeof *added);
}

static void flatten(flattener *self, const ingot_layout *layout, int64_t offset) {
    if (layout->kind == INGOT_LAYOUT_SCALAR || layout->kind == INGOT_LAYOUT_POINTER) {
        add_slot(self, layout->scalar, offset);
        return;
    }
    bool known = layout->kind == INGOT_LAYOUT_VECTOR || layout->kind == INGOT_LAYOUT_ARRAY ||
                 layout->kind == INGOT_LAYOUT_STRUCT;
    int64_t parts = known ? layout->count : layout->size;
    size_t stem = self->path.length;
    for (int64_t i = 0; i < parts && !stopped(self); i++) {
        if (layout->kind == INGOT_LAYOUT_STRUCT) {
            const ingot_field *field = layout->fields[i];
            text_format(&self->path, "%s%s", stem ? "." : "", field->name);
            flatten(self, field->layout, offset + field->offset);
        } else if (layout->kind == INGOT_LAYOUT_ARRAY) {
            text_format(&self->path, "[%" PRId64 "]", i);
            flatten(self, layout->element, offset + (i * layout->element->size));
        } else {
            ingot_type type = known ? layout->scalar : INGOT_U8;
            if (stem) {
                text_format(&self->path, "[%" PRId64 "]", i);
            }
            add_slot(self, type, offset + (i * ingot_type_size(type)));
        }
        self->path.length = stem;
    }
}

ingot_status record_from_layout(const ingot_layout *layout, record *flattened) {
    flattener state = {0};
    flatten(&state, layout, 0);
    if (slot_count(&state) == 0 && !stopped(&state)) {
        add_slot(&state, INGOT_U8, 0);
    }
    *flattened = (record){layout->size ? layout->size : 1, slot_count(&state),
                          (const slot *)state.slots.data};
    ingot_status status = INGOT_OK;
    if (flattened->count > RECORD_MAX_SLOTS) {
        status = FAIL(INGOT_ERROR_LIMIT, "%s has more than the limit of %d scalars", layout->name,
                      RECORD_MAX_SLOTS);
    } else if (stopped(&state)) {
        status = FAIL_NO_MEMORY(layout->name);
    }
    text_free(&state.path);
    if (status != INGOT_OK) {
        record_free(flattened);
    }
    return status;
}

void record_free(record *self) {
    for (int64_t i = 0; i < self->count; i++) {
        free((void *)self->slots[i].name);
    }
    free((void *)self->slots);
    *self = (record){0};
}

ingot_type record_common_type(record self) {
    for (int64_t i = 1; i < self.count; i++) {
        if (self.slots[i].type != self.slots[0].type) {
            return INGOT_NO_TYPE;
        }
    }
    return self.slots[0].type;
}

bool record_is_packed(record self) {
    ingot_type type = record_common_type(self);
    return type != INGOT_NO_TYPE && self.size == self.count * ingot_type_size(type);
}
