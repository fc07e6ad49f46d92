/* Arrays as the matrices of a product or a system. As in NumPy, the last two dimensions are rows
 * and columns, and any before them make a batch. */
#ifndef INGOT_CLI_MATRICES_H
#define INGOT_CLI_MATRICES_H

#include "cli/workplace.h"

typedef struct matrix_file {
    const char *name; /* for messages */
    array values;
} matrix_file;

/* Leaves `*type` as it is without --type. `allowed` ends with INGOT_NO_TYPE. */
ingot_status parse_type(const command_line *line, const ingot_type *allowed, ingot_type *type);

/* Reads scalars of `type`, or of the file's own for INGOT_NO_TYPE. */
ingot_status matrix_read(const char *path, ingot_type type, matrix_file *matrix);

/* Refuses a job whose matrices cannot all be in memory. Each alone may be granted, and the system
 * would then kill the process as it fills them in. */
ingot_status check_memory(double bytes);

/* The product of the shape, which for a result may be past any integer. */
double value_count(const array *values);

/* Moves the values to shared memory, as `type`. */
ingot_status matrix_move_to_device(const workplace *place, ingot_type type, matrix_file *matrix);

/* The rank and shape of A B, or an error that gives both shapes. A vector is a row on the left and
 * a column on the right, and a single matrix goes with each of a batch. */
ingot_status product_shape(const matrix_file *a, const matrix_file *b, array *product);

/* The batch that the array holds; a vector is one column. */
ingot_matrix matrix_view(const array *values);

/* A batch of `count`, which repeats a single matrix. */
ingot_matrix matrix_repeated(ingot_matrix view, int64_t count);

#endif
