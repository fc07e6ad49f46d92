#include "base/processor_name.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

void processor_name(char *name, size_t capacity) {
    struct utsname system_facts;
    snprintf(name, capacity, "%s", uname(&system_facts) == 0 ? system_facts.machine : "processor");

    FILE *report = fopen("/proc/cpuinfo", "re");
    if (!report) {
        return;
    }
    /* Only the first processor's paragraph is read: the whole file is slow to produce. */
    char line[256];
    char model[128];
    while (fgets(line, sizeof line, report) && strcmp(line, "\n") != 0) {
        if (sscanf(line, "model name : %127[^\n]", model) == 1) {
            snprintf(name, capacity, "%s", model);
            break;
        }
    }
    fclose(report);
}
