#include "base/process.h"

#include "base/clock.h"
#include "base/folder.h"
#include "base/platform.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 1 << 20, POLL_MILLISECONDS = 100 };

static bool is_withheld(const char *entry, const char *const *withheld) {
    for (; withheld && *withheld; withheld++) {
        size_t length = strlen(*withheld);
        if (strncmp(entry, *withheld, length) == 0 && entry[length] == '=') {
            return true;
        }
    }
    return false;
}

/* A compiler lives briefly and allocates much, so page faults are a good part of its time. */
static char large_heap_pages[] =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4000000";

static char **environment_without(const char *const *withheld) {
    char **all = platform_environment();
    size_t count = 0;
    while (all && all[count]) {
        count++;
    }
    char **kept = calloc(count + 2, sizeof *kept);
    size_t used = 0;
    if (kept && !getenv("GLIBC_TUNABLES")) {
        kept[used++] = large_heap_pages;
    }
    for (size_t i = 0; kept && i < count; i++) {
        if (!is_withheld(all[i], withheld)) {
            kept[used++] = all[i];
        }
    }
    return kept;
}

/* These two return 0 or an errno value. */

static int plan_files(posix_spawn_file_actions_t *actions, const process_request *request,
                      int output) {
    const char *input = request->input_path ? request->input_path : "/dev/null";
    int error = posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    error = error ? error : posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO);
    error =
        error ? error : posix_spawn_file_actions_addopen(actions, STDIN_FILENO, input, O_RDONLY, 0);
    if (!error && request->folder) {
        error = posix_spawn_file_actions_addchdir_np(actions, request->folder);
    }
    return error;
}

static int start(const process_request *request, int output, pid_t *child) {
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    /* A group of its own, so that one signal ends whatever it has started. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    char **environment = environment_without(request->withheld);
    int error = environment ? plan_files(&actions, request, output) : ENOMEM;
    if (!error) {
        error = posix_spawn(child, request->arguments[0], &actions, &attributes,
                            (char *const *)request->arguments, environment);
    }
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Takes what arrives within `milliseconds`. Returns its size, 0 at the end, or -1 for nothing. */
static ssize_t drain(int descriptor, int milliseconds, text *output) {
    struct pollfd wanted = {.fd = descriptor, .events = POLLIN};
    if (poll(&wanted, 1, milliseconds) <= 0) {
        return -1;
    }
    char block[4096];
    ssize_t got = read(descriptor, block, sizeof block);
    if (got > 0 && output->length < OUTPUT_LIMIT) {
        text_append(output, block, (size_t)got);
    }
    return got;
}

/* A program that ignores SIGCHLD has its children reaped for it. The exit code is then lost and
 * reads as 0, so the caller must look for the child's output too. */
static bool reap(pid_t child, int flags, int *exit_code) {
    int state = 0;
    pid_t ended = 0;
    do {
        ended = waitpid(child, &state, flags);
    } while (ended < 0 && errno == EINTR);
    *exit_code = WIFSIGNALED(state) ? -WTERMSIG(state) : WEXITSTATUS(state);
    return ended != 0;
}

bool file_limit_is_passed(file_limit limit) {
    file_facts facts;
    return limit.path && file_look(limit.path, &facts) && facts.bytes > limit.bytes;
}

/* The end of the pipe does not tell alone: another thread's fork may hold it open. */
static bool await(pid_t child, int descriptor, const process_request *request, text *output,
                  int *exit_code) {
    double deadline = clock_seconds() + request->seconds;
    /* If this process is killed first, nobody else would stop a child that never ends. */
    platform_limit_child(child, request->seconds + 1);
    while (!reap(child, WNOHANG, exit_code)) {
        if (clock_seconds() > deadline || file_limit_is_passed(request->written)) {
            kill(-child, SIGKILL);
            reap(child, 0, exit_code);
            return false;
        }
        if (drain(descriptor, POLL_MILLISECONDS, output) == 0) {
            poll(NULL, 0, 1);
        }
    }
    while (output->length < OUTPUT_LIMIT && !output->failed && drain(descriptor, 0, output) > 0) {
    }
    return true;
}

ingot_status process_run(const process_request *request, text *output, int *exit_code) {
    const char *name = request->arguments[0];
    int ends[2];
    if (platform_pipe(ends) != 0) {
        return FAIL(INGOT_ERROR_IO, "cannot run %s: %s", name, strerror(errno));
    }
    pid_t child = 0;
    int error = start(request, ends[1], &child);
    close(ends[1]);
    bool in_time = error || await(child, ends[0], request, output, exit_code);
    close(ends[0]);
    if (error) {
        return FAIL(error == ENOMEM ? INGOT_ERROR_OUT_OF_MEMORY : INGOT_ERROR_IO,
                    "cannot run %s: %s", name, strerror(error));
    }
    if (!in_time && file_limit_is_passed(request->written)) {
        return FAIL(INGOT_ERROR_LIMIT, "%s wrote too much to %s", name, request->written.path);
    }
    if (!in_time) {
        return FAIL(INGOT_ERROR_LIMIT, "%s did not finish within %g seconds", name,
                    request->seconds);
    }
    return text_status(output);
}

static bool take_if_program(const char *candidate, text *path) {
    struct stat facts;
    return stat(candidate, &facts) == 0 && S_ISREG(facts.st_mode) && access(candidate, X_OK) == 0 &&
           path_absolute(candidate, path) == INGOT_OK;
}

/* Empty entries, which a shell takes for the current folder, are passed over. */
static bool next_search_folder(const char **cursor, char folder[PATH_MAX]) {
    *cursor += strspn(*cursor, ":");
    size_t length = strcspn(*cursor, ":");
    snprintf(folder, PATH_MAX, "%.*s", length < PATH_MAX ? (int)length : 0, *cursor);
    *cursor += length;
    return length > 0;
}

static const char *search_path(void) {
    const char *folders = getenv("PATH");
    return folders ? folders : "/usr/local/bin:/usr/bin:/bin";
}

bool process_find(const char *name, text *path) {
    if (strchr(name, '/')) {
        return take_if_program(name, path);
    }
    char folder[PATH_MAX];
    char candidate[PATH_MAX];
    bool found = false;
    for (const char *cursor = search_path(); !found && next_search_folder(&cursor, folder);) {
        found = *folder && snprintf(candidate, PATH_MAX, "%s/%s", folder, name) < PATH_MAX &&
                take_if_program(candidate, path);
    }
    return found;
}

void process_list_programs(void (*visit)(void *context, const char *name), void *context) {
    char folder[PATH_MAX];
    for (const char *cursor = search_path(); next_search_folder(&cursor, folder);) {
        folder_list(folder, visit, context);
    }
}
