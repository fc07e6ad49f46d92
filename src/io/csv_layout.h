/* Finding where the numbers of a CSV file begin, and how their rows are written. */
#ifndef INGOT_IO_CSV_LAYOUT_H
#define INGOT_IO_CSV_LAYOUT_H

#include "io/source.h"

typedef struct csv_layout {
    const char *first_row; /* of data; it may hold a fault, which reading it then reports */
    char separator;        /* ',', ';', '\t', or ' ' for any run of blanks */
    int64_t columns;
} csv_layout;

/* Passes over titles and headers, but never over a line that may be a damaged row of data. */
ingot_status csv_find_layout(const source *in, csv_layout *layout);

/* A cell's text, without its quotes and the blanks around it. */
typedef struct csv_cell {
    const char *begin;
    const char *end;
} csv_cell;

/* Reads the cell at `at`, and returns where the next starts, or NULL after the last of its line. */
const char *csv_split(const char *at, char separator, csv_cell *cell);

/* Whether the line at `at` is a comment, or has nothing but blanks, separators and empty quotes. */
bool csv_row_is_empty(const char *at);

#endif
