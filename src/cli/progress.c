#include "cli/progress.h"

#include "base/clock.h"
#include "base/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

static const double QUIET_SECONDS = 0.5;
static const double REDRAW_SECONDS = 0.1;

/* Stopping waits for the painter to wake, so it sleeps in short steps. */
static const struct timespec NAP = {.tv_nsec = 10000000};

static mutex lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool started;
    bool stopping;
    bool drawn;
    thread_handle painter;
    char activity[48]; /* short enough that the line never wraps; "" while hidden */
    double since;
    double next_drawing;
    int64_t done;
    int64_t total;
} line;

static void draw(double now) {
    char count[48] = "";
    if (line.total > 0) {
        snprintf(count, sizeof count, ": %" PRId64 " of %" PRId64, line.done, line.total);
    }
    fprintf(stderr, WIPE_LINE "%s%s (%.1f s)", line.activity, count, now - line.since);
    line.drawn = true;
    line.next_drawing = now + REDRAW_SECONDS;
}

static void *paint(void *unused) {
    for (bool stopping = false; !stopping;) {
        nanosleep(&NAP, NULL);
        mutex_lock(&lock);
        double now = clock_seconds();
        if (line.activity[0] && now >= line.next_drawing) {
            draw(now);
        }
        stopping = line.stopping;
        mutex_unlock(&lock);
    }
    return unused;
}

static bool on_terminal(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void progress_show(const char *verb, const char *subject) {
    mutex_lock(&lock);
    if (!line.started && on_terminal()) {
        line.started = thread_start(&line.painter, paint, NULL) == INGOT_OK;
    }
    if (!line.activity[0]) {
        line.since = clock_seconds();
        line.next_drawing = line.since + QUIET_SECONDS;
    }
    const char *slash = strrchr(subject, '/');
    snprintf(line.activity, sizeof line.activity, "%s%s%s", verb, *subject ? " " : "",
             slash ? slash + 1 : subject);
    line.total = 0;
    mutex_unlock(&lock);
}

void progress_count(void *unused, int64_t done, int64_t total) {
    (void)unused;
    mutex_lock(&lock);
    line.done = done;
    line.total = total;
    mutex_unlock(&lock);
}

void progress_hide(void) {
    mutex_lock(&lock);
    if (line.drawn) {
        fputs(WIPE_LINE, stderr);
    }
    line.drawn = false;
    line.activity[0] = '\0';
    mutex_unlock(&lock);
}

void progress_stop(void) {
    progress_hide();
    mutex_lock(&lock);
    line.stopping = true;
    mutex_unlock(&lock);
    if (line.started) {
        thread_join(line.painter);
    }
}
