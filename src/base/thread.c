#include "base/thread.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/status.h"

#include <signal.h>
#include <string.h>
#include <time.h>

/* Kernels keep their arrays on the stack, and some systems give a thread very little. */
enum { STACK_BYTES = 8 << 20 };

ingot_status thread_start(thread_handle *thread, void *(*body)(void *), void *context) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (int i = 0; i < COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(thread, &attributes, body, context);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (error) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
    }
    return INGOT_OK;
}

void thread_join(thread_handle thread) {
    pthread_join(thread, NULL);
}

void condition_wait_until(condition *event, mutex *lock, double deadline) {
    /* The wait goes by the wall clock, which can be set back: so it is kept short. */
    double left = deadline - clock_seconds();
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    int64_t nanoseconds = end.tv_nsec + (int64_t)((left < 0 ? 0 : left < 1 ? left : 1) * 1e9);
    end.tv_sec += nanoseconds / 1000000000;
    end.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(event, lock, &end);
}
