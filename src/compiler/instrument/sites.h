/* The lines of the user's source that a checked kernel can name, numbered from 0. */
#ifndef INGOT_COMPILER_INSTRUMENT_SITES_H
#define INGOT_COMPILER_INSTRUMENT_SITES_H

#include "compiler/generate/writer.h"

/* Zeroed but for `written` at the start. */
typedef struct site_table {
    const writer *written;
    text records;    /* for kernel_code's `sites` */
    text assembly;   /* directives that give a debugger the files */
    text line_sites; /* for each generated line: its offset and its site */
    text paths;      /* of the files, each with a zero byte */
    int count;
} site_table;

/* The number of a line in Ingot's own headers, for which the caller is blamed. */
enum { IN_LIBRARY = -1 };

typedef struct site {
    int number;
    int file; /* for a .loc directive */
    int line;
} site;

/* The generated text from clang's line and column on. */
const char *sites_text_at(site_table *self, int line, int column);

/* A failure shows in sites_status(). */
site sites_find(site_table *self, int line, int column);

ingot_status sites_status(const site_table *self);
void sites_free(site_table *self);

#endif
