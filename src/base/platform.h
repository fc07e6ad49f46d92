/* What Linux and macOS do in different ways. The folders linux/ and macos/ each define these, and
 * find_cache_sizes(), processor_count(), processor_name() and shared_object_load(). The rest of
 * this room is POSIX. */
#ifndef INGOT_BASE_PLATFORM_H
#define INGOT_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The clock of clock_seconds(), on which Metal reports its times too; and the member of a
 * `struct stat` that holds when the file last changed. */
#ifdef __APPLE__
#define PLATFORM_CLOCK CLOCK_UPTIME_RAW
#define PLATFORM_MODIFIED st_mtimespec
#else
#define PLATFORM_CLOCK CLOCK_MONOTONIC
#define PLATFORM_MODIFIED st_mtim
#endif

/* Where a user's caches are, from the home folder. */
extern const char platform_cache_folder[];

/* The process's `environ`. */
char **platform_environment(void);

/* As pipe(), but neither end outlives an exec. */
int platform_pipe(int ends[2]);

/* Has the system end a child once it has computed for so long, if the system can. */
void platform_limit_child(pid_t child, double seconds);

/* Opens a new file for writing that has no name yet, or gives -1 if the folder can hold none. The
 * second names it as link() would, and sets errno if it cannot. */
int platform_create_unnamed(const char *folder, mode_t mode);
bool platform_name_file(int descriptor, const char *path);

/* Bytes that could be allocated without swapping, or -1 if the system does not say. */
int64_t platform_available_memory(void);

/* Zeroed pages that can be given a second address, and that free as a host_block; or NULL. */
void *platform_map_aliasable(size_t bytes);

/* Makes whole pages of such a mapping appear at `target` too, in place of what is mapped there. */
bool platform_alias(void *pages, size_t bytes, void *target);

/* The path of the running program; false if it is unknown or does not fit. It needs nothing else
 * of the library. */
bool platform_executable(char *path, size_t capacity);

#endif
