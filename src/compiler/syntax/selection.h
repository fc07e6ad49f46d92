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
    bool outline;  /* functions' bodies are left out where no type can depend on them */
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

/* All of a source but what only its vertex and fragment functions need. Checking a large source
 * would take longer than compiling a kernel, so of that it is only an outline of the kernels. */
ingot_status select_whole(selection *self, const unit *units, int64_t source);

/* The tokens of a declaration that are written: all, or those before a body that is left out. */
span portion_tokens(const portion *self, const declaration *chosen);

/* Whether anything that is chosen seems to cast to a pointer into a buffer. */
bool selection_casts_buffers(const selection *self);

void selection_free(selection *self);

/* The steps of those two, for a selection that starts zeroed. The first returns NULL when memory
 * runs out. */
portion *selection_portion(selection *self, const unit *units, int64_t source);
void portion_choose(portion *self, const declaration *root);
ingot_status selection_link(selection *self, const unit *units, int64_t unit_count);

#endif
