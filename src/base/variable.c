#include "base/variable.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_one_of(const char *name, const char *const *words) {
    const char *value = getenv(name);
    while (*words && strcasecmp(value ? value : "", *words) != 0) {
        words++;
    }
    return *words;
}

bool variable_is_on(const char *name) {
    return is_one_of(name, (const char *[]){"1", "on", "yes", "true", NULL});
}

bool variable_is_off(const char *name) {
    return is_one_of(name, (const char *[]){"", "0", "off", "no", "false", NULL});
}

bool variable_read_number(const char *name, double *number) {
    const char *value = getenv(name);
    value = value ? value : "";
    const char *point = strchr(value, '.');
    char local[64];
    if (point && snprintf(local, sizeof local, "%.*s%s%s", (int)(point - value), value,
                          localeconv()->decimal_point, point + 1) < (int)sizeof local) {
        value = local;
    }
    char *end = NULL;
    *number = strtod(value, &end);
    return *end == '\0';
}
