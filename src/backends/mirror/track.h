/* Tracking writes: the system notes which pages the host has written, and a commit asks it. */
#ifndef INGOT_BACKENDS_MIRROR_TRACK_H
#define INGOT_BACKENDS_MIRROR_TRACK_H

#include "backends/mirror/state.h"

/* With the lock held: adds the written part of a range to the push in progress. */
void track_push(coherence *self, span range);

#endif
