#include "backends/mirror/sharing.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    watch_kind kind;
    const char *effect;
} MODES[] = {
    [SHARING_FETCH] = {"fetch", WATCH_FAULTS, "results are fetched when the host touches them"},
    [SHARING_FETCH_USER] = {"fetch-user", WATCH_USER_FAULTS,
                            "results are fetched when the host touches them, but read() and "
                            "write() on a shared buffer can fail with EFAULT"},
    [SHARING_TRACK] = {"track", WATCH_WRITES,
                       "written pages are uploaded, and a wait downloads all that changed"},
    [SHARING_COPY] = {"copy", WATCH_WRITES,
                      "a commit uploads all that it uses, and a wait downloads all that changed"}};

ingot_status sharing_open_watcher(sharing_mode mode, watcher *watch) {
    TRY_IN(watcher_open(MODES[mode].kind, watch), "sharing mode %s is not available",
           MODES[mode].name);
    return INGOT_OK;
}

static ingot_status probe(sharing_mode mode) {
    if (mode != SHARING_COPY) {
        watcher watch;
        TRY(sharing_open_watcher(mode, &watch));
        watcher_close(&watch);
    }
    return INGOT_OK;
}

static ingot_status find_named(const char *name, sharing_mode *mode) {
    for (int i = 0; i < COUNT_OF(MODES); i++) {
        if (strcmp(name, MODES[i].name) == 0) {
            *mode = (sharing_mode)i;
            return probe(*mode);
        }
    }
    return FAIL(INGOT_ERROR_ARGUMENT, "\"%s\" is not fetch, fetch-user, track or copy", name);
}

static sharing_mode find_best(void) {
    if (probe(SHARING_FETCH) == INGOT_OK) {
        return SHARING_FETCH;
    }
    return probe(SHARING_TRACK) == INGOT_OK ? SHARING_TRACK : SHARING_COPY;
}

static const char *advice_for(sharing_mode mode) {
    if (mode == SHARING_FETCH || mode == SHARING_FETCH_USER) {
        return "";
    }
    if (probe(SHARING_FETCH) == INGOT_OK) {
        return "; unset INGOT_SHARING to fetch on demand, which is faster";
    }
    if (probe(SHARING_FETCH_USER) == INGOT_OK) {
        return "; to fetch on demand, which is faster, get access to /dev/userfaultfd, or set "
               "INGOT_SHARING=fetch-user if no system call is given a shared buffer";
    }
    return "; the faster modes need userfaultfd and Linux 6.7";
}

ingot_status sharing_choose(sharing_mode *mode, char *report, size_t capacity) {
    const char *name = getenv("INGOT_SHARING");
    if (name && *name) {
        TRY_IN(find_named(name, mode), "INGOT_SHARING");
    } else {
        *mode = find_best();
    }
    snprintf(report, capacity, "%s: %s%s", MODES[*mode].name, MODES[*mode].effect,
             advice_for(*mode));
    return INGOT_OK;
}
