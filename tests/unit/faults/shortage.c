#include "shortage.h"

#include "disk.h"
#include "wrap.h"

#include "base/arena.h"
#include "base/status.h"
#include "base/text.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FEW_ALLOCATIONS = 500, MANY_ALLOCATIONS = 5000, MOST_ALLOCATIONS = 1 << 18 };
enum { USUAL_DEPTH = 3, MOST_FRAMES = 32, PATIENCE_SECONDS = 120 };

/* Where an allocation is made: its call, and a hash of the latest `depth` calls on the way there.
 */
typedef struct place {
    const void *caller;
    uint64_t chain;
} place;

typedef enum plan { PLENTY, SURVEY, FAIL_ONE, FAIL_REST } plan;

static _Atomic plan current;
static _Atomic int64_t count;
static _Atomic int64_t doomed;   /* the number of the first allocation to fail */
static _Atomic int64_t refusals; /* that no call has reported yet */
static atomic_bool reported;
static _Thread_local int pauses;

static long depth;
static place places[MOST_ALLOCATIONS];
static place tried_places[MOST_ALLOCATIONS];
static int64_t tried_place_count;
static void *frames[MOST_FRAMES]; /* of the doomed allocation */
static int frame_count;

static _Atomic int64_t mapped_bytes;
static _Atomic int64_t thread_count;

void shortage_pause(void) {
    pauses++;
}

void shortage_resume(void) {
    pauses--;
}

static place place_of(const void *caller) {
    void *calls[MOST_FRAMES];
    int known = backtrace(calls, MOST_FRAMES);
    int first = 0;
    while (first < known && calls[first] != caller) {
        first++;
    }
    place found = {caller, 0};
    for (int i = first; i < known && i < first + depth; i++) {
        found.chain = random_bits(&(random_state){found.chain}) ^ (uintptr_t)calls[i];
    }
    return found;
}

static bool is_refused(const void *caller) {
    plan now = current;
    if (now == PLENTY || pauses > 0) {
        return false;
    }
    int64_t number = count++;
    if (now == SURVEY) {
        places[number % MOST_ALLOCATIONS] = place_of(caller);
        return false;
    }
    if (number == doomed) {
        frame_count = backtrace(frames, MOST_FRAMES);
    }
    bool refused = number == doomed || (number > doomed && now == FAIL_REST);
    refusals += refused;
    errno = refused ? ENOMEM : errno;
    return refused;
}

#define REFUSED is_refused(__builtin_return_address(0))

WRAP(void *, malloc, size_t bytes) {
    return REFUSED ? NULL : real_malloc(bytes);
}

WRAP(void *, calloc, size_t items, size_t bytes) {
    return REFUSED ? NULL : real_calloc(items, bytes);
}

WRAP(void *, realloc, void *block, size_t bytes) {
    return REFUSED ? NULL : real_realloc(block, bytes);
}

WRAP(char *, strdup, const char *string) {
    return REFUSED ? NULL : real_strdup(string);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t bytes) {
    return REFUSED ? NULL : real_aligned_alloc(alignment, bytes);
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t bytes) {
    return REFUSED ? ENOMEM : real_posix_memalign(block, alignment, bytes);
}

WRAP(void *, mmap, void *hint, size_t bytes, int access, int flags, int file, off_t offset) {
    void *pages = REFUSED ? MAP_FAILED : real_mmap(hint, bytes, access, flags, file, offset);
    mapped_bytes += pages == MAP_FAILED || (flags & MAP_FIXED) ? 0 : (int64_t)bytes;
    return pages;
}

WRAP(int, munmap, void *pages, size_t bytes) {
    mapped_bytes -= (int64_t)bytes;
    return real_munmap(pages, bytes);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*body)(void *), void *context) {
    int error = REFUSED ? EAGAIN : real_pthread_create(thread, attributes, body, context);
    thread_count += !error;
    return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result) {
    thread_count--;
    return real_pthread_join(thread, result);
}

/* What the library's own allocators take from the heap is not counted again. */
#define UNCOUNTED(call) (pauses++, (call), pauses--)

WRAP(void *, arena_alloc, arena *memory, size_t bytes) {
    void *block = NULL;
    if (!REFUSED) {
        UNCOUNTED(block = real_arena_alloc(memory, bytes));
    }
    return block;
}

WRAP(char *, arena_copy, arena *memory, const void *data, size_t bytes) {
    char *copy = NULL;
    if (!REFUSED) {
        UNCOUNTED(copy = real_arena_copy(memory, data, bytes));
    }
    return copy;
}

WRAP(void *, thread_scratch, size_t bytes) {
    void *block = NULL;
    if (!REFUSED) {
        UNCOUNTED(block = real_thread_scratch(bytes));
    }
    return block;
}

WRAP(char *, text_reserve, text *out, size_t bytes) {
    char *room = NULL;
    out->failed |= REFUSED;
    UNCOUNTED(room = real_text_reserve(out, bytes));
    return room;
}

WRAP(void, text_append, text *out, const void *data, size_t bytes) {
    out->failed |= REFUSED;
    UNCOUNTED(real_text_append(out, data, bytes));
}

WRAP(void, text_add, text *out, const char *string) {
    out->failed |= REFUSED;
    UNCOUNTED(real_text_add(out, string));
}

WRAP(void, text_format, text *out, const char *format, ...) {
    char *formatted = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&formatted, format, values);
    va_end(values);
    out->failed |= REFUSED || length < 0;
    UNCOUNTED(real_text_append(out, formatted, (size_t)length));
    free(formatted);
}

bool check_shortage(ingot_status status, const char *file, int line) {
    if (status == INGOT_OK) {
        return false;
    }
    /* A wait may report a failure from before the one that ended the shortage. */
    bool arranged = refusals-- > 0;
    current = PLENTY;
    reported = true;
    check_status(status, arranged ? INGOT_ERROR_OUT_OF_MEMORY : INGOT_OK, NULL, file, line);
    if (!strstr(ingot_error_message(), "cannot start a thread")) {
        check_status(status, status, (const char *const[]){"memory", NULL}, file, line);
    }
    message_set("%s", "");
    return true;
}

static void give_up(int signal_number) {
    static const char complaint[] = "the scenario does not end after a failure at:\n";
    (void)!write(STDERR_FILENO, complaint, strlen(complaint));
    backtrace_symbols_fd(frames, frame_count, STDERR_FILENO);
    _exit(128 + signal_number);
}

static void attempt(void (*scenario)(void), plan chosen, int64_t number) {
    int64_t descriptors = entry_count("/proc/self/fd");
    mapped_bytes = 0;
    thread_count = 0;
    count = 0;
    doomed = number;
    refusals = 0;
    reported = false;
    message_set("%s", "");
    current = chosen;
    alarm(PATIENCE_SECONDS);
    scenario();
    alarm(0);
    current = PLENTY;
    assert_int_equal(entry_count("/proc/self/fd"), descriptors);
    assert_int_equal(mapped_bytes, 0);
    assert_int_equal(thread_count, 0);
    frame_count = 0;
}

static bool take_if_untried(place wanted, bool by_chain) {
    for (int64_t i = 0; i < tried_place_count; i++) {
        if (tried_places[i].caller == wanted.caller &&
            (!by_chain || tried_places[i].chain == wanted.chain)) {
            return false;
        }
    }
    tried_places[tried_place_count++] = wanted;
    return true;
}

void fail_each_allocation(void (*scenario)(void)) {
    const char *chosen = getenv("INGOT_TEST_CALL_DEPTH");
    depth = chosen ? strtol(chosen, NULL, 10) : USUAL_DEPTH;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    /* The first run does what a process does only once. */
    scenario();
    attempt(scenario, SURVEY, 0);
    int64_t total = count;
    assert_in_range(total, 1, MOST_ALLOCATIONS);
    int64_t tried = 0;
    int64_t errors = 0;
    for (int64_t number = 0; number < total; number++) {
        if (total > FEW_ALLOCATIONS &&
            !take_if_untried(places[number], chosen || total <= MANY_ALLOCATIONS)) {
            continue;
        }
        attempt(scenario, FAIL_ONE, number);
        tried++;
        errors += reported;
        if (total <= FEW_ALLOCATIONS || chosen) {
            attempt(scenario, FAIL_REST, number);
        }
    }
    print_message("%lld of %lld allocations failed in turn: %lld gave an error, and the rest were "
                  "done without\n",
                  (long long)tried, (long long)total, (long long)errors);
    assert_true(tried > 0);
}

int shortage_end(void **state) {
    (void)state;
    if (frame_count > 0) {
        print_error("allocation %lld had failed, at:\n", (long long)doomed);
        backtrace_symbols_fd(frames, frame_count, STDERR_FILENO);
    }
    alarm(0);
    current = PLENTY;
    refusals = 0;
    frame_count = 0;
    pauses = 0;
    return 0;
}
