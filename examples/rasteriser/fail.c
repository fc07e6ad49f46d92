#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("rasteriser: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}

void check(ingot_status status) {
    if (status != INGOT_OK) {
        fail("%s", ingot_error_message());
    }
}
