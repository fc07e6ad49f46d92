#include "base/variable.h"

#include <stdlib.h>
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
