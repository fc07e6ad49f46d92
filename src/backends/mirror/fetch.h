/* Fetching on demand. A wait only hides the pages that work may have written; a thread that then
 * touches one stops until the fetcher has pulled it. Pages are shown read-only until they are
 * written, which tells what to push. */
#ifndef INGOT_BACKENDS_MIRROR_FETCH_H
#define INGOT_BACKENDS_MIRROR_FETCH_H

#include "backends/mirror/state.h"

/* The fetcher thread's body; it ends when the watcher is interrupted. */
void *fetch_serve(void *shared);

/* With the lock held: adds the written part of a range to the push in progress. */
void fetch_push(coherence *self, span range);

/* With the lock held: the host's copy of this range may be out of date. A pull is in progress. */
void fetch_expire(coherence *self, span range);

#endif
