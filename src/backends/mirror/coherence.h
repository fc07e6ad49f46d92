/* Shared memory for a device that has memory of its own.
 *
 * A shared buffer has a copy on each side, and from the first command that may write it, a twin on
 * the device that holds what the two last agreed on. A push or a pull moves just the bytes that
 * differ from the twin. So either may happen at any time, under running work and running host
 * threads, and neither side loses a byte that the other did not write too.
 *
 * Any thread may call.
 */
#ifndef INGOT_BACKENDS_MIRROR_COHERENCE_H
#define INGOT_BACKENDS_MIRROR_COHERENCE_H

#include "backends/mirror/link.h"
#include "backends/mirror/sharing.h"
#include "backends/mirror/span.h"

typedef struct coherence coherence;
typedef struct mirror mirror;

/* What one queue's work may have written, and the host has yet to be shown. */
typedef struct ledger {
    struct ledger *next;
    span_set owed;
    /* Counts of commits: lent to, then ended, then shown with none left running. */
    _Atomic int64_t loans;
    _Atomic int64_t returned_loans;
    _Atomic int64_t settled_loans;
} ledger;

ingot_status coherence_create(const device_link *link, sharing_mode mode, coherence **created);

/* Its mirrors and ledgers are gone. */
void coherence_destroy(coherence *self);

/* Pairs zeroed device memory with `wrapped`, or if that is NULL with new host memory. */
ingot_status mirror_create(coherence *self, uint64_t device, char *wrapped, int64_t bytes,
                           int64_t alignment, mirror **created);

/* What the program holds. */
char *mirror_pointer(const mirror *buffer);

/* No running work uses it. Wrapped memory first gets what it is owed. */
void mirror_destroy(coherence *self, mirror *buffer);

void ledger_open(coherence *self, ledger *book);
void ledger_close(coherence *self, ledger *book);

/* Before work starts: pushes the host's changes to all that it uses, and notes what it may write.
 * Both sets are merged. Whatever this returns, ledger_return() follows once the work has ended. */
ingot_status coherence_lend(coherence *self, ledger *book, const span_set *used,
                            const span_set *written);

static inline void ledger_return(ledger *book) {
    book->returned_loans++;
}

/* Shows the host the results of the ledger's work that has ended. */
ingot_status coherence_settle(coherence *self, ledger *book);

#endif
