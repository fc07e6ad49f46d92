/* Threads and locks. */
#ifndef INGOT_BASE_THREAD_H
#define INGOT_BASE_THREAD_H

#include <ingot/status.h>

#include <pthread.h>

typedef pthread_t thread_handle;
typedef pthread_mutex_t mutex;
typedef pthread_cond_t condition;
typedef pthread_once_t once;

#define MUTEX_INIT ((mutex)PTHREAD_MUTEX_INITIALIZER)
#define CONDITION_INIT ((condition)PTHREAD_COND_INITIALIZER)
#define ONCE_INIT PTHREAD_ONCE_INIT

/* The thread blocks the program's signals, which go on reaching the program's own threads. */
ingot_status thread_start(thread_handle *thread, void *(*body)(void *), void *context);
void thread_join(thread_handle thread);

static inline void mutex_lock(mutex *lock) {
    pthread_mutex_lock(lock);
}

static inline void mutex_unlock(mutex *lock) {
    pthread_mutex_unlock(lock);
}

static inline void condition_wait(condition *event, mutex *lock) {
    pthread_cond_wait(event, lock);
}

/* The same, but no later than a reading of clock_seconds(). It may return early. */
void condition_wait_until(condition *event, mutex *lock, double deadline);

static inline void condition_wake_all(condition *event) {
    pthread_cond_broadcast(event);
}

/* From now on the handler runs in the child of each fork. */
static inline void on_fork(void (*handler)(void)) {
    pthread_atfork(NULL, NULL, handler);
}

static inline void once_run(once *flag, void (*body)(void)) {
    pthread_once(flag, body);
}

#endif
