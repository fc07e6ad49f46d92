#include "runtime/device.h"

#include "base/options.h"
#include "base/trace.h"
#include "check/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const int64_t SMALLEST_WORKSPACE = INT64_C(16) << 20;
static const int64_t DEFAULT_WORKSPACE = INT64_C(4) << 30;

typedef struct device_choice {
    const backend *backend;
    int64_t index;
    const device_entry *entry;
} device_choice;

const ingot_device_info *ingot_device_list(int64_t index) {
    for (const backend *const *table = all_backends; *table; table++) {
        for (int64_t i = 0; (*table)->list(i); i++) {
            if (index-- == 0) {
                return &(*table)->list(i)->info;
            }
        }
    }
    return NULL;
}

/* The back end's first device that can be opened, or else its first. */
static device_choice best_of(const backend *table) {
    for (int64_t i = 0; table->list(i); i++) {
        if (table->list(i)->status == INGOT_OK) {
            return (device_choice){table, i, table->list(i)};
        }
    }
    return (device_choice){table, 0, table->list(0)};
}

static device_choice best_of_all(void) {
    device_choice choice = best_of(all_backends[0]);
    for (int i = 1; all_backends[i] && choice.entry->status != INGOT_OK; i++) {
        choice = best_of(all_backends[i]);
    }
    return choice;
}

/* Only the named back end is asked for its devices, since starting a GPU's driver is slow. */
static device_choice find_named(const char *name) {
    size_t length = strcspn(name, ":");
    for (const backend *const *table = all_backends; *table; table++) {
        if (strlen((*table)->name) != length || strncmp(name, (*table)->name, length) != 0) {
            continue;
        }
        for (int64_t i = 0; (*table)->list(i); i++) {
            if (strcmp(name, (*table)->list(i)->info.name) == 0) {
                return (device_choice){*table, i, (*table)->list(i)};
            }
        }
        device_choice best = best_of(*table);
        if (name[length] == '\0' || best.entry->status != INGOT_OK) {
            return best;
        }
    }
    return (device_choice){0};
}

static void report_unknown_device(const char *name) {
    text names = {0};
    for (int64_t i = 0; ingot_device_list(i); i++) {
        if (!ingot_device_list(i)->unavailable) {
            text_format(&names, "%s%s", names.length ? ", " : "", ingot_device_list(i)->name);
        }
    }
    message_set("there is no device \"%s\"; this machine has %s", name, text_string(&names));
    text_free(&names);
}

static ingot_status choose_device(const char *name, device_choice *choice) {
    name = name ? name : getenv("INGOT_DEVICE");
    if (!name || !*name) {
        *choice = best_of_all();
    } else {
        *choice = find_named(name);
    }
    if (!choice->entry) {
        report_unknown_device(name);
        return INGOT_ERROR_NO_DEVICE;
    }
    if (choice->entry->status != INGOT_OK) {
        return FAIL(choice->entry->status, "device %s is unavailable: %s", choice->entry->info.name,
                    choice->entry->info.unavailable);
    }
    return INGOT_OK;
}

static ingot_status read_device_options(const ingot_device_options *given,
                                        ingot_device_options *options) {
    TRY(options_read(given, options, sizeof *options));
    if (options->threads < 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the thread count %" PRId64 " is negative",
                    options->threads);
    }
    if (options->workspace_limit == 0) {
        options->workspace_limit = DEFAULT_WORKSPACE;
    }
    if (options->workspace_limit < SMALLEST_WORKSPACE) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "a workspace limit of %" PRId64 " bytes is under the least, %" PRId64,
                    options->workspace_limit, SMALLEST_WORKSPACE);
    }
    return INGOT_OK;
}

ingot_status ingot_device_open_with(const char *name, const ingot_device_options *options,
                                    ingot_device **device) {
    REQUIRE(device);
    *device = NULL;
    ingot_device_options settled;
    device_choice choice;
    TRY(read_device_options(options, &settled));
    TRY(trace_open());
    if (settled.check && name && *name && strcmp(name, "cpu") != 0) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "checked runs need the cpu device, not %s", name);
    }
    /* The variable is for programs that nobody changes, so it overrides their choice. */
    bool checked = settled.check || checker_is_requested();
    TRY(choose_device(checked ? "cpu" : name, &choice));

    ingot_device *opened = malloc(sizeof *opened);
    if (!opened) {
        return FAIL_NO_MEMORY("a device");
    }
    *opened = (ingot_device){.references = 1,
                             .backend = choice.backend,
                             .info = &choice.entry->info,
                             .addresses = {.lock = MUTEX_INIT}};
    ingot_status status = checked ? checker_create(settled.check, &opened->checker) : INGOT_OK;
    if (status == INGOT_OK) {
        status = choice.backend->open(choice.index, &settled, &opened->native);
    }
    if (status != INGOT_OK) {
        checker_destroy(opened->checker);
        free(opened);
        return FAIL_IN(status, "cannot open device %s", choice.entry->info.name);
    }
    *device = opened;
    return INGOT_OK;
}

ingot_status ingot_device_open(const char *name, ingot_device **device) {
    return ingot_device_open_with(name, NULL, device);
}

void ingot_device_close(ingot_device *device) {
    if (device && --device->references == 0) {
        address_table_clear(&device->addresses);
        device->backend->close(device->native);
        checker_destroy(device->checker);
        free(device);
    }
}

const ingot_device_info *ingot_device_describe(const ingot_device *device) {
    return device ? device->info : NULL;
}

ingot_status ingot_device_memory(ingot_device *device, int64_t *total, int64_t *available) {
    REQUIRE(device);
    int64_t unwanted = 0;
    return device->backend->memory_figures(device->native, total ? total : &unwanted,
                                           available ? available : &unwanted);
}

ingot_status device_find(ingot_device *device, const void *pointer, allocation **memory) {
    *memory = address_table_find(&device->addresses, pointer);
    if (*memory) {
        return INGOT_OK;
    }
    if (!pointer) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the pointer is NULL");
    }
    return FAIL(INGOT_ERROR_ARGUMENT,
                "pointer %p is not in any allocation of this device (%s); it must come from "
                "ingot_alloc or ingot_wrap, and not be freed",
                pointer, device->info->name);
}
