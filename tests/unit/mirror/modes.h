/* Lists a test once for each sharing mode, which mode_of() gives it. */
#ifndef INGOT_TESTS_UNIT_MIRROR_MODES_H
#define INGOT_TESTS_UNIT_MIRROR_MODES_H

#include "backends/mirror/sharing.h"

#define IN_MODE(test, mode)                                  \
    {                                                        \
        #test " " #mode, test, NULL, NULL, &(sharing_mode) { \
            mode                                             \
        }                                                    \
    }
#define IN_WATCHING_MODES(test) \
    IN_MODE(test, SHARING_FETCH), IN_MODE(test, SHARING_FETCH_USER), IN_MODE(test, SHARING_TRACK)
#define IN_EACH_MODE(test) IN_WATCHING_MODES(test), IN_MODE(test, SHARING_COPY)

static inline sharing_mode mode_of(void **state) {
    return *(const sharing_mode *)*state;
}

#endif
