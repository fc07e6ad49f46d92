#include "cli/workplace.h"

#include "cli/checking.h"
#include "cli/progress.h"

#include <string.h>

ingot_status workplace_open(const command_line *line, workplace *place) {
    *place = (workplace){0};
    progress_show("opening the device", "");
    ingot_check_options check;
    ingot_device_options options = {.size = sizeof options};
    TRY(checking_options(line, &check, &options.check));
    TRY(ingot_device_open_with(option_value(line, OPTION_DEVICE), &options, &place->device));
    return ingot_queue_create(place->device, &place->queue);
}

void workplace_close(workplace *place) {
    ingot_queue_destroy(place->queue);
    ingot_device_close(place->device);
    *place = (workplace){0};
}

ingot_status workplace_allocate(const workplace *place, array *values) {
    double bytes = (double)values->element.size;
    for (int i = 0; i < values->rank; i++) {
        bytes *= values->shape[i] > 0 ? (double)values->shape[i] : 1;
    }
    if (bytes >= 0x1p62) {
        char shape[SHAPE_TEXT_CAPACITY];
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "out of memory: %s is too large for any device",
                    array_shape_text(values, shape));
    }
    return ingot_alloc(place->device, array_count(values) * values->element.size, INGOT_SHARED,
                       &values->data);
}

ingot_status workplace_copy(const workplace *place, const array *source, ingot_type type,
                            array *copy) {
    *copy = *source;
    copy->storage = NULL;
    if (type != INGOT_NO_TYPE) {
        copy->element = record_of_scalars(type, 1);
    }
    TRY(workplace_allocate(place, copy));
    if (type != INGOT_NO_TYPE) {
        return array_convert(source, copy->element, copy->data);
    }
    memcpy(copy->data, source->data, (size_t)(array_count(source) * source->element.size));
    return INGOT_OK;
}
