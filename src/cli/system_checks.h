/* What `ingot solve` checks before and after it solves. Each view is of packed row-major f64 that
 * the host can read, and `name` is its file's. */
#ifndef INGOT_CLI_SYSTEM_CHECKS_H
#define INGOT_CLI_SYSTEM_CHECKS_H

#include <ingot/matrix.h>
#include <ingot/status.h>

/* Puts the name before the message, with the matrix's number if it is one of a batch. */
ingot_status fail_in_matrix(ingot_status status, const char *name, int64_t matrix, int64_t batch);

ingot_status check_finite(const char *name, ingot_matrix view);

/* `epsilon` is the spacing at 1 of the precision in which the matrix was computed. */
ingot_status check_symmetric(const char *name, ingot_matrix view, double epsilon);

/* The largest |r| / (|A| |x| + |b|) of any column, in the infinity norm. */
double backward_error(ingot_matrix a, ingot_matrix b, ingot_matrix x, ingot_matrix residual);

#endif
