/* Files that the build puts into the library; see cmake/Embed.cmake. */
#ifndef INGOT_BASE_EMBEDDED_H
#define INGOT_BASE_EMBEDDED_H

/* The contents run from `begin` to `end`, where there is a zero byte. */
typedef struct embedded_file {
    const char *name;
    const char *begin;
    const char *end;
} embedded_file;

#endif
