/* Running another program, with no shell between. */
#ifndef INGOT_BASE_PROCESS_H
#define INGOT_BASE_PROCESS_H

#include "base/text.h"

typedef struct file_limit {
    const char *path; /* NULL for no limit */
    int64_t bytes;
} file_limit;

bool file_limit_is_passed(file_limit limit);

typedef struct process_request {
    const char *const *arguments; /* the program's path first, NULL last */
    const char *folder;           /* where it runs; NULL for here */
    const char *input_path;       /* its standard input; NULL for none */
    const char *const *withheld;  /* environment variables that it does not get; NULL last */
    double seconds;               /* then it is killed, with its children */
    file_limit written;           /* so it is too, soon after that file outgrows this */
} process_request;

/* Appends the first megabyte of the program's output and errors to `output`. `exit_code` is the
 * negated signal if one ended it. Being killed at a limit is INGOT_ERROR_LIMIT, and a program that
 * cannot be started INGOT_ERROR_IO. */
ingot_status process_run(const process_request *request, text *output, int *exit_code);

/* Appends the absolute path of the program that a shell would run for `name`, if there is one. */
bool process_find(const char *name, text *path);

/* Calls `visit` with each name in the folders of $PATH. */
void process_list_programs(void (*visit)(void *context, const char *name), void *context);

#endif
