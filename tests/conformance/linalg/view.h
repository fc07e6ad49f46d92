/* The host's access to views, and the ways in which a test lays them out. */
#ifndef INGOT_TESTS_LINALG_VIEW_H
#define INGOT_TESTS_LINALG_VIEW_H

#include "support/test.h"

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))
#define PICK(random, array) ((array)[random_between((random), 0, COUNT(array) - 1)])

typedef enum layout {
    BY_ROWS, /* no gaps */
    BY_COLUMNS,
    PADDED_ROWS, /* gaps that keep each line aligned to 16 elements */
    PADDED_COLUMNS,
    ODD_ROWS, /* odd strides from an odd address */
    ODD_COLUMNS,
    SCATTERED,    /* strides of any sign and order, the batch's included */
    SHARED_BATCH, /* a batch stride of 0; for inputs */
    REPEATING,    /* strides of 0, or lines that overlap; for inputs with no structure */
} layout;

typedef enum part { WHOLE, LOWER_PART, UPPER_PART } part;

/* An element, as the source of its value sees it. */
typedef struct position {
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
    ingot_type type;
    random_state *random;
} position;

typedef double element_source(const position *at);

/* Any layout up to and including `last`. */
layout random_layout(random_state *random, layout last);

/* An extent from 0 to `limit`, often a small one or one beside a multiple of 16. */
int64_t random_extent(random_state *random, int64_t limit);

/* Gives `view` its strides. Returns the elements of memory that it needs, with margins, and sets
 * `origin` to the index there of its first element. */
int64_t lay_out(ingot_matrix *view, layout kind, random_state *random, int64_t *origin);

double view_get(ingot_matrix view, int64_t matrix, int64_t row, int64_t column);
void view_set(ingot_matrix view, int64_t matrix, int64_t row, int64_t column, double value);
void view_fill(ingot_matrix view, part which, element_source *source, random_state *random);

/* Copies bits between two views that differ only in their address. */
void view_copy(ingot_matrix destination, ingot_matrix source, part which);

/* Fills memory with signalling NaNs, which spoil any result that reads them and do not survive
 * arithmetic in place. */
void poison(void *memory, ingot_type type, int64_t count);

/* Half the distance from 1 to the next number. */
double unit_roundoff(ingot_type type);
double smallest_subnormal(ingot_type type);

double uniform_source(const position *at); /* from -1 to 1 */

#endif
