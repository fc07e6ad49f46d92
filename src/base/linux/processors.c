/* How many processors this process may use. */
#include "base/integer.h"
#include "base/pool.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads up to two numbers from a file of a control group. What is absent, or "max", reads as 0. */
static void read_numbers(const char *mount, const char *group, const char *name,
                         int64_t numbers[2]) {
    char line[PATH_MAX + 64];
    (void)snprintf(line, sizeof line, "%s%s/%s", mount, group, name);
    FILE *file = fopen(line, "re");
    numbers[0] = numbers[1] = 0;
    if (!file) {
        return;
    }
    if (fgets(line, sizeof line, file)) {
        char *rest = NULL;
        numbers[0] = strtoll(line, &rest, 10);
        numbers[1] = strtoll(rest, NULL, 10);
    }
    (void)fclose(file);
}

/* In whole processors. Version 2 of control groups has both numbers in one file. */
static int64_t quota_of(const char *group, bool version_2) {
    int64_t quota[2];
    int64_t period[2];
    if (version_2) {
        read_numbers("/sys/fs/cgroup", group, "cpu.max", quota);
        period[0] = quota[1];
    } else {
        read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", quota);
        read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", period);
    }
    return quota[0] > 0 && period[0] > 0 ? divide_up(quota[0], period[0]) : INT_MAX;
}

/* The tightest quota from `group` up to the root, which is all that a container may be shown. */
static int64_t inherited_quota(char *group, bool version_2) {
    int64_t quota = quota_of(group, version_2);
    for (char *slash = strrchr(group, '/'); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        quota = min_i64(quota, quota_of(group, version_2));
    }
    return quota;
}

/* Each line of the list is "number:controllers:group", with no controllers in version 2. */
static int64_t control_group_quota(void) {
    int64_t quota = INT_MAX;
    FILE *list = fopen("/proc/self/cgroup", "re");
    if (!list) {
        return quota;
    }
    char line[PATH_MAX];
    while (fgets(line, sizeof line, list)) {
        line[strcspn(line, "\n")] = '\0';
        char *group = strchr(line, '/');
        bool version_2 = strncmp(line, "0::", 3) == 0;
        if (group && (version_2 || strstr(line, "cpu,") || strstr(line, "cpu:"))) {
            quota = min_i64(quota, inherited_quota(group, version_2));
        }
    }
    (void)fclose(list);
    return quota;
}

int processor_count(void) {
    int64_t count = sysconf(_SC_NPROCESSORS_ONLN);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        count = CPU_COUNT(&allowed);
    }
    count = min_i64(count, control_group_quota());
    return (int)max_i64(count, 1);
}
