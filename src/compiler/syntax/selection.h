/* The declarations that go to clang: those of one source that a kernel may need, and those of the
 * library's other sources that define what it only declares. Leaving out the rest spares clang most
 * of a large file, and tells which function constants the kernel uses. */
#ifndef INGOT_COMPILER_SYNTAX_SELECTION_H
#define INGOT_COMPILER_SYNTAX_SELECTION_H

#include "compiler/syntax/unit.h"

/* The part that comes from one source. */
typedef struct portion {
    struct portion *next;
    const unit *parsed;
    int64_t source;
    bool *chosen;  /* for each declaration */
    bool *seen;    /* for each symbol: whether its declarations have been chosen */
    bool *renamed; /* for each symbol: whether an earlier portion gives it another meaning */
    const declaration **pending;
} portion;

typedef struct selection {
    arena memory;
    portion *portions; /* the kernel's own source first */
} selection;

/* Names decide, so there may be more than the kernel needs, but never less. The selection is to be
 * freed even after a failure. */
ingot_status select_for_kernel(selection *self, const unit *units, int64_t unit_count,
                               int64_t source, const kernel_syntax *kernel);

/* All of a source but what only its vertex and fragment functions need. */
ingot_status select_whole(selection *self, const unit *units, int64_t source);

void selection_free(selection *self);

/* For those two. The first returns NULL when memory runs out. */
portion *selection_portion(selection *self, const unit *units, int64_t source);
void portion_choose(portion *self, const declaration *root);
ingot_status selection_link(selection *self, const unit *units, int64_t unit_count);

#endif
