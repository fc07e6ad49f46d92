/* Finding clang, and running it in a temporary folder that holds the standard library. */
#ifndef INGOT_COMPILER_CLANG_H
#define INGOT_COMPILER_CLANG_H

#include "base/process.h"

enum { OLDEST_CLANG = 19 };

#ifdef __APPLE__
#define MAKES_MACH_O true
#else
#define MAKES_MACH_O false
#endif

/* Appends the path of $INGOT_CLANG, or of the newest clang on $PATH, without running it. */
ingot_status clang_find(text *path);

/* 19 for ".../clang-19", and 0 for a name that does not tell. */
long clang_version_in_name(const char *path);

/* The folder of one compilation, used by one thread. It starts with include/, which holds stdlib/
 * and <ingot/kernel_abi.h>. A zeroed one may be closed. */
typedef struct workspace {
    text folder;
    text clang;
    text log;           /* what the latest run printed */
    file_limit written; /* for the runs that follow */
} workspace;

/* Refuses a clang that is too old. The workspace is to be closed even after a failure. */
ingot_status workspace_open(workspace *self, const char *clang);
void workspace_close(workspace *self);

/* Files are named from the workspace's folder. Reading appends. */
ingot_status workspace_write(const workspace *self, const char *name, const void *data,
                             size_t bytes);
ingot_status workspace_read(const workspace *self, const char *name, text *contents);

/* A list of arguments for the functions below. */
#define CLANG_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Runs clang in the workspace's folder, with a time limit. If it reports errors, the status is
 * INGOT_ERROR_COMPILE and `log` has them whole. */
ingot_status clang_run(workspace *self, const char *const *arguments);

/* The same for C++ that came from MSL: before `arguments` go the language's own flags and the
 * include path. The target, the optimisation and the floating-point rules are the caller's. */
ingot_status clang_compile(workspace *self, const char *const *arguments);

/* As clang_compile(), but run in `folder`, with the workspace's file `input` as standard input. */
ingot_status clang_compile_in(workspace *self, const char *folder, const char *input,
                              const char *const *arguments);

/* Makes a shared object that needs no other but macOS's libSystem, with the ld on $PATH or else
 * with one that clang finds. */
ingot_status clang_link(workspace *self, const char *object, const char *library);

#endif
