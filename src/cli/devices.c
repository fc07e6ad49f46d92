/* ingot devices */
#include "cli/commands.h"

#include <ingot/device.h>

#include <stdio.h>

static void print_device(const ingot_device_info *info) {
    printf("%-8s %s%s\n", info->name, info->unavailable ? "unavailable: " : "",
           info->unavailable ? info->unavailable : info->description);
    if (info->sharing) {
        printf("%-8s shared buffers: %s\n", "", info->sharing);
    }
}

ingot_status command_devices(const command_line *line) {
    const char *name = option_value(line, OPTION_DEVICE);
    if (name) {
        ingot_device *device = NULL;
        TRY(ingot_device_open(name, &device));
        print_device(ingot_device_describe(device));
        ingot_device_close(device);
        return INGOT_OK;
    }
    for (int64_t i = 0; ingot_device_list(i); i++) {
        print_device(ingot_device_list(i));
    }
    return INGOT_OK;
}
