/* Events, as the host uses them. */
#include "runtime/event.h"

#include "base/clock.h"
#include "base/status.h"
#include "base/thread.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

struct ingot_event {
    atomic_long references; /* the program's, and one for each command that names it */
    _Atomic uint64_t value;
    mutex lock;
    condition raised;
};

ingot_status ingot_event_create(ingot_event **event) {
    REQUIRE(event);
    *event = malloc(sizeof **event);
    if (!*event) {
        return FAIL_NO_MEMORY("an event");
    }
    **event = (ingot_event){.references = 1, .lock = MUTEX_INIT, .raised = CONDITION_INIT};
    return INGOT_OK;
}

ingot_event *event_retain(ingot_event *event) {
    event->references++;
    return event;
}

void ingot_event_destroy(ingot_event *event) {
    if (event && --event->references == 0) {
        free(event);
    }
}

ingot_status ingot_event_signal(ingot_event *event, uint64_t value) {
    REQUIRE(event);
    /* Whoever sees the value may destroy the event at once. */
    event_retain(event);
    mutex_lock(&event->lock);
    if (value > event->value) {
        event->value = value;
        condition_wake_all(&event->raised);
    }
    mutex_unlock(&event->lock);
    ingot_event_destroy(event);
    return INGOT_OK;
}

uint64_t ingot_event_value(ingot_event *event) {
    return event ? event->value : 0;
}

ingot_status deadline_after(double seconds, double *deadline) {
    if (!(seconds >= 0)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "a time limit of %g seconds is not 0 or more", seconds);
    }
    *deadline = clock_seconds() + seconds;
    return INGOT_OK;
}

ingot_status ingot_event_wait(ingot_event *event, uint64_t value, double seconds) {
    REQUIRE(event);
    double deadline = 0;
    TRY(deadline_after(seconds, &deadline));
    mutex_lock(&event->lock);
    while (event->value < value && clock_seconds() < deadline) {
        condition_wait_until(&event->raised, &event->lock, deadline);
    }
    uint64_t reached = event->value;
    mutex_unlock(&event->lock);
    if (reached < value) {
        return FAIL(INGOT_ERROR_TIMEOUT,
                    "after %g seconds the event is at %" PRIu64 ", short of %" PRIu64, seconds,
                    reached, value);
    }
    return INGOT_OK;
}
