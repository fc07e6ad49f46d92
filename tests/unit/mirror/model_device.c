#include "model_device.h"

#include "base/status.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

static void run_piece(model_device *model, transfer_direction direction, mirror_piece *piece,
                      unsigned char *staged) {
    unsigned char *device = (unsigned char *)(uintptr_t)piece->device;
    unsigned char *twin = (unsigned char *)(uintptr_t)piece->twin;
    if (direction == TRANSFER_PUSH) {
        model->pushed_bytes += piece->bytes;
        if (!twin) {
            memcpy(device, staged, piece->bytes);
        } else if (memcmp(twin, staged, piece->bytes) != 0) {
            for (uint32_t i = 0; i < piece->bytes; i++) {
                if (twin[i] != staged[i]) {
                    device[i] = twin[i] = staged[i];
                }
            }
        }
    } else if (memcmp(twin, device, piece->bytes) != 0) {
        model->pulled_bytes += piece->bytes;
        piece->changed = 1;
        for (uint32_t i = 0; i < piece->bytes; i++) {
            staged[i] = device[i] ^ twin[i];
            twin[i] ^= staged[i];
        }
    }
}

/* Carries out the pending transfers up to that of `stage`, or all if it is negative. */
static void catch_up(model_device *model, int stage) {
    mutex_lock(&model->lock);
    int count = model->pending_count;
    while (stage >= 0 && count > 0 && model->pending[count - 1].stage != stage) {
        count--;
    }
    for (int i = 0; i < count; i++) {
        mirror_stage *staged = &model->stages[model->pending[i].stage];
        for (int j = 0; j < model->pending[i].pieces; j++) {
            run_piece(model, model->pending[i].direction, &staged->pieces[j],
                      staged->data + staged->pieces[j].offset);
        }
    }
    model->pending_count -= count;
    memmove(model->pending, model->pending + count,
            (size_t)model->pending_count * sizeof *model->pending);
    mutex_unlock(&model->lock);
}

static ingot_status claim_stage(void *context, int number, mirror_stage **stage) {
    model_device *model = context;
    catch_up(model, number);
    *stage = &model->stages[number];
    return INGOT_OK;
}

static ingot_status start(void *context, int number, transfer_direction direction, int pieces) {
    model_device *model = context;
    mutex_lock(&model->lock);
    model->pending[model->pending_count].stage = number;
    model->pending[model->pending_count].direction = direction;
    model->pending[model->pending_count++].pieces = pieces;
    mutex_unlock(&model->lock);
    return INGOT_OK;
}

static ingot_status make_twin(void *context, uint64_t device, int64_t bytes, uint64_t *twin) {
    model_device *model = context;
    void *copy = model->has_no_room ? NULL : malloc((size_t)bytes);
    if (!copy) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "the model has no room in its memory");
    }
    catch_up(model, -1);
    *twin = (uintptr_t)memcpy(copy, (void *)(uintptr_t)device, (size_t)bytes);
    return INGOT_OK;
}

static void free_twin(void *context, uint64_t twin) {
    catch_up(context, -1);
    free((void *)(uintptr_t)twin);
}

ingot_status model_try_open(model_device *device, sharing_mode mode) {
    *device = (model_device){.lock = MUTEX_INIT};
    device_link link = {device, claim_stage, start, make_twin, free_twin};
    TRY(coherence_create(&link, mode, &device->shared));
    device->stages = calloc(STAGE_COUNT, sizeof *device->stages);
    if (!device->stages) {
        coherence_destroy(device->shared);
        return FAIL_NO_MEMORY("the model's stages");
    }
    return INGOT_OK;
}

void model_open(model_device *device, sharing_mode mode) {
    ingot_status status = model_try_open(device, mode);
    if (status == INGOT_ERROR_UNSUPPORTED) {
        print_message("%s\n", ingot_error_message());
        skip();
    }
    assert_ok(status);
}

void model_close(model_device *device) {
    coherence_destroy(device->shared);
    free(device->stages);
}

model_buffer model_alloc(model_device *device, unsigned char *wrapped, int64_t bytes) {
    size_t skew = (uintptr_t)wrapped % PIECE_ALIGNMENT;
    model_buffer buffer = {.bytes = bytes, .device_block = calloc((size_t)bytes + skew, 1)};
    assert_non_null(buffer.device_block);
    buffer.device = buffer.device_block + skew;
    assert_ok(mirror_create(device->shared, (uintptr_t)buffer.device, (char *)wrapped, bytes, 256,
                            &buffer.shared));
    buffer.host = (unsigned char *)mirror_pointer(buffer.shared);
    return buffer;
}

void model_free(model_device *device, model_buffer *buffer) {
    mirror_destroy(device->shared, buffer->shared);
    catch_up(device, -1);
    free(buffer->device_block);
}

ingot_status model_commit(model_device *device, ledger *book, const model_buffer *buffer,
                          int64_t begin, int64_t end, bool written) {
    span range = {buffer->shared, begin, end};
    span_set used = {.spans = &range, .count = 1};
    ingot_status status =
        coherence_lend(device->shared, book, &used, &(span_set){.spans = &range, .count = written});
    catch_up(device, -1);
    return status;
}

void model_wait(model_device *device, ledger *book) {
    ledger_return(book);
    assert_ok(coherence_settle(device->shared, book));
}
