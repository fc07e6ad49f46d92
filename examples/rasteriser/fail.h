/* In this example every failure ends the program. */
#ifndef RASTERISER_FAIL_H
#define RASTERISER_FAIL_H

#include <ingot/status.h>

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails with Ingot's message, unless `status` is success. */
void check(ingot_status status);

#endif
