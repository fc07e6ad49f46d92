/* Devices: finding, opening and describing them. */
#ifndef INGOT_DEVICE_H
#define INGOT_DEVICE_H

#include <ingot/check.h>
#include <ingot/status.h>

typedef struct ingot_device_options {
    size_t size;
    /* Threads of the CPU device. Default: $INGOT_THREADS, or the processors that the process may
     * use. */
    int64_t threads;
    /* Bytes of scratch memory that one linear-algebra command may hold on a GPU; at least 16 MiB.
     * A problem that needs more runs in pieces. Default: 4 GiB. */
    int64_t workspace_limit;
    /* If not NULL, kernels are checked as they run. Only the CPU can, so it is then the default. */
    const ingot_check_options *check;
} ingot_device_options;

/* Owned by the library. Later releases may add members at the end. */
typedef struct ingot_device_info {
    const char *name;        /* what ingot_device_open takes: "cpu", "cuda:0", "metal" */
    const char *description; /* the hardware; NULL if it is unavailable */
    const char *unavailable; /* why it cannot be opened; NULL if it can */
    /* How shared buffers reach a device that has memory of its own, and how to get a faster way;
     * NULL for other devices. $INGOT_SHARING forces one: fetch, fetch-user, track or copy. */
    const char *sharing;
} ingot_device_info;

/* Entry `index` of the list of devices, best first, or NULL past its end. A back end with no
 * usable device has one entry that says why. */
INGOT_API const ingot_device_info *ingot_device_list(int64_t index);

/* Opens "cpu", "cuda", "cuda:N" or "metal". NULL means $INGOT_DEVICE, or failing that the first
 * device of the list that is available, which on a Mac is the CPU. Each opening is independent:
 * memory and kernels belong to the handle that made them. */
INGOT_API ingot_status ingot_device_open(const char *name, ingot_device **device);
INGOT_API ingot_status ingot_device_open_with(const char *name, const ingot_device_options *options,
                                              ingot_device **device);

/* Memory that was not freed goes with the device, once its other handles are closed too. */
INGOT_API void ingot_device_close(ingot_device *device);

/* The device's entry in the list. */
INGOT_API const ingot_device_info *ingot_device_describe(const ingot_device *device);

/* The device's memory in bytes. Either output may be NULL. */
INGOT_API ingot_status ingot_device_memory(ingot_device *device, int64_t *total,
                                           int64_t *available);

#endif
