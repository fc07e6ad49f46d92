/* How the host's use of shared buffers is followed. The results are the same in each. */
#ifndef INGOT_BACKENDS_MIRROR_SHARING_H
#define INGOT_BACKENDS_MIRROR_SHARING_H

#include "base/watcher.h"

typedef enum sharing_mode {
    SHARING_FETCH,      /* written pages go up, and results come down when they are touched */
    SHARING_FETCH_USER, /* the same with no privilege, and so not for system calls */
    SHARING_TRACK,      /* written pages go up, and results come down at the wait */
    SHARING_COPY        /* all that a commit uses goes up, and results come down at the wait */
} sharing_mode;

/* The mode that $INGOT_SHARING names, or the best that has no caveat. `report` gets a sentence on
 * it, and on how to get a faster one. */
ingot_status sharing_choose(sharing_mode *mode, char *report, size_t capacity);

/* For any mode but SHARING_COPY. */
ingot_status sharing_open_watcher(sharing_mode mode, watcher *watch);

#endif
