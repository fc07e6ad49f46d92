#include "base/caches.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { FACT_BYTES = 32 };

static bool read_fact(int cache, const char *name, char fact[FACT_BYTES]) {
    char path[96];
    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", cache, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    bool found = fgets(fact, FACT_BYTES, file) != NULL;
    (void)fclose(file);
    return found;
}

cache_sizes find_cache_sizes(void) {
    cache_sizes sizes = {.level1 = 32 << 10, .level2 = 512 << 10};
    char level[FACT_BYTES];
    char type[FACT_BYTES];
    char kibibytes[FACT_BYTES];
    for (int cache = 0; read_fact(cache, "level", level); cache++) {
        bool holds_data = read_fact(cache, "type", type) && type[0] != 'I';
        if (!holds_data || !read_fact(cache, "size", kibibytes)) {
            continue;
        }
        int64_t bytes = strtoll(kibibytes, NULL, 10) * 1024;
        if (bytes > 0 && level[0] == '1') {
            sizes.level1 = bytes;
        } else if (bytes > 0 && level[0] == '2') {
            sizes.level2 = bytes;
        }
    }
    return sizes;
}
