#include "backends/cuda/gpus.h"

#include "base/integer.h"
#include "base/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GPUS = 64, OLDEST_CAPABILITY = 80, HOPPER_CAPABILITY = 90 };

typedef struct gpu_listing {
    device_entry entry;
    char name[16];
    char text[256]; /* its description, or why it is unavailable */
} gpu_listing;

static gpu_listing listings[MOST_GPUS];
static int listing_count;
static sharing_mode sharing;
static char sharing_report[320];

sharing_mode cuda_sharing_mode(void) {
    return sharing;
}

ingot_status cuda_read_hardware(CUdevice gpu, cuda_hardware *hardware) {
    int major = 0;
    int minor = 0;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } figures[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &hardware->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &hardware->shared_bytes_per_block},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &hardware->l2_bytes},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &hardware->memory_kilohertz},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &hardware->memory_bus_bits}};
    for (int i = 0; i < COUNT_OF(figures); i++) {
        TRY(CUDA_CALL(cuDeviceGetAttribute, figures[i].value, figures[i].attribute, gpu));
    }
    const char *portable = getenv("INGOT_CUDA_PORTABLE");
    hardware->capability = (10 * major) + minor;
    hardware->hopper =
        hardware->capability == HOPPER_CAPABILITY && !(portable && strcmp(portable, "1") == 0);
    return INGOT_OK;
}

static ingot_status describe_gpu(int ordinal, gpu_listing *listing) {
    CUdevice gpu = 0;
    char model[128];
    cuda_hardware hardware = {0};
    TRY(CUDA_CALL(cuDeviceGet, &gpu, ordinal));
    TRY(CUDA_CALL(cuDeviceGetName, model, sizeof model, gpu));
    TRY(cuda_read_hardware(gpu, &hardware));
    if (hardware.capability < OLDEST_CAPABILITY) {
        return FAIL(INGOT_ERROR_NO_DEVICE, "%s is sm_%d; Ingot needs sm_%d or newer", model,
                    hardware.capability, OLDEST_CAPABILITY);
    }
    snprintf(listing->text, sizeof listing->text, "%s, sm_%d, %d multiprocessors", model,
             hardware.capability, hardware.multiprocessors);
    return INGOT_OK;
}

static void finish_listing(gpu_listing *listing, ingot_status status) {
    listing->entry = (device_entry){.info = {.name = listing->name}, .status = status};
    if (status == INGOT_OK) {
        listing->entry.info.description = listing->text;
        listing->entry.info.sharing = sharing_report;
    } else {
        snprintf(listing->text, sizeof listing->text, "%s", ingot_error_message());
        listing->entry.info.unavailable = listing->text;
    }
}

static ingot_status count_gpus(int *count) {
    TRY(cuda_driver_open());
    TRY(CUDA_CALL(cuDeviceGetCount, count));
    if (*count == 0) {
        return FAIL(INGOT_ERROR_NO_DEVICE, "the NVIDIA driver finds no GPU");
    }
    return sharing_choose(&sharing, sharing_report, sizeof sharing_report);
}

static void find_gpus(void) {
    int count = 0;
    ingot_status status = count_gpus(&count);
    if (status != INGOT_OK) {
        snprintf(listings[0].name, sizeof listings[0].name, "cuda");
        finish_listing(&listings[listing_count++], status);
        return;
    }
    for (; listing_count < min_i64(count, MOST_GPUS); listing_count++) {
        gpu_listing *listing = &listings[listing_count];
        snprintf(listing->name, sizeof listing->name, "cuda:%u", listing_count % 1000U);
        finish_listing(listing, describe_gpu(listing_count, listing));
    }
}

const device_entry *cuda_list_gpus(int64_t index) {
    static once found = ONCE_INIT;
    once_run(&found, find_gpus);
    return index < listing_count ? &listings[index].entry : NULL;
}
