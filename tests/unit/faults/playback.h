/* A clang that costs nothing the second time: each run is noted with all that it was given, and
 * the same run is then answered from the note. For one thread of one process. */
#ifndef INGOT_TESTS_UNIT_FAULTS_PLAYBACK_H
#define INGOT_TESTS_UNIT_FAULTS_PLAYBACK_H

#include <stdbool.h>
#include <stdint.h>

/* The folder that $TMPDIR must name. */
#define WORKSPACES "workspaces"

typedef struct playback_state {
    bool on;
    int64_t runs;     /* of clang or the linker, however they were answered */
    bool is_complete; /* a run that has no note fails the test */
    /* If not NULL, this program takes the place of the run with this number, from 0. */
    const char *impostor;
    int64_t impostor_run;
} playback_state;

extern playback_state playback;

#endif
