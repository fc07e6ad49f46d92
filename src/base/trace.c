#include "base/trace.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/status.h"
#include "base/text.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_TRACKS = 256 }; /* later ones share the last */

static const char OPENING[] =
    "[{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Ingot\"}}";
static const char CLOSING[] = "]\n";

static atomic_bool on;
static mutex lock = PTHREAD_MUTEX_INITIALIZER;
static int file;
static off_t length; /* up to the closing, which each span writes over */
static double origin;
static const void *tracks[MOST_TRACKS];
static int track_count;

/* Returns 0 or an errno value. What does not fit is taken back, so that the file stays JSON. */
static int append(text *events) {
    size_t bytes = events->length;
    text_add(events, CLOSING);
    int error = events->failed ? ENOMEM : 0;
    for (size_t done = 0; done < events->length && !error;) {
        ssize_t written =
            pwrite(file, events->data + done, events->length - done, length + (off_t)done);
        done += written > 0 ? (size_t)written : 0;
        error = written < 0 && errno != EINTR ? errno : 0;
    }
    if (error && length > 0 && ftruncate(file, length + (off_t)strlen(CLOSING)) == 0) {
        (void)!pwrite(file, CLOSING, strlen(CLOSING), length);
    }
    length += error ? 0 : (off_t)bytes;
    text_free(events);
    return error;
}

static ingot_status create_file(const char *path) {
    file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int error = errno;
    if (file >= 0) {
        text opening = {0};
        text_add(&opening, OPENING);
        error = append(&opening);
    }
    if (file >= 0 && error) {
        close(file);
    }
    if (error) {
        return FAIL(error == ENOMEM ? INGOT_ERROR_OUT_OF_MEMORY : INGOT_ERROR_IO,
                    "INGOT_TRACE: cannot write %s: %s", path, strerror(error));
    }
    origin = clock_seconds();
    on = true;
    return INGOT_OK;
}

ingot_status trace_open(void) {
    const char *path = getenv("INGOT_TRACE");
    mutex_lock(&lock);
    ingot_status status = on || !path || !*path ? INGOT_OK : create_file(path);
    mutex_unlock(&lock);
    return status;
}

bool trace_is_on(void) {
    return on;
}

static void add_string(text *out, const char *key, const char *value) {
    text_format(out, "\"%s\":", key);
    json_add_string(out, value);
}

/* By hand, since the program's locale may have a decimal comma. */
static void add_microseconds(text *out, const char *key, double seconds) {
    int64_t nanoseconds = seconds > 0 ? (int64_t)(seconds * 1e9) : 0;
    text_format(out, "\"%s\":%" PRId64 ".%03d,", key, nanoseconds / 1000,
                (int)(nanoseconds % 1000));
}

static int number_track(text *out, const trace_span *span) {
    for (int i = 0; i < track_count; i++) {
        if (tracks[i] == span->track || i == MOST_TRACKS - 1) {
            return i + 1;
        }
    }
    tracks[track_count++] = span->track;
    text_format(out, ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\",\"args\":{",
                track_count);
    add_string(out, "name", span->track_name);
    text_add(out, "}}");
    return track_count;
}

void trace_write(const trace_span *span) {
    text out = {0};
    mutex_lock(&lock);
    int track = number_track(&out, span);
    text_format(&out, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"cat\":\"%s\",", track,
                span->category);
    add_microseconds(&out, "ts", span->start - origin);
    add_microseconds(&out, "dur", span->seconds);
    add_string(&out, "name", span->name);
    text_add(&out, ",\"args\":{");
    add_string(&out, "detail", span->detail);
    text_add(&out, "}}");
    append(&out);
    mutex_unlock(&lock);
}
