/* One entry point of the library: what it is called, and how it reports a bad argument. */
#ifndef INGOT_BLAS_ROUTINE_H
#define INGOT_BLAS_ROUTINE_H

#include <ingot/types.h>

typedef enum blas_interface { FORTRAN, CBLAS, LAPACKE } blas_interface;

typedef struct routine {
    const char *symbol;
    const char *name; /* the Fortran routine's, in lower case */
    blas_interface interface;
    ingot_type type;
    _Atomic int64_t calls; /* counted only for the report */
    struct routine *next_called;
} routine;

/* Reports an argument by its position in the Fortran routine, where the layout would be 0, and
 * returns the `info` that the routine's interface gives for it. */
int routine_refuse(const routine *self, int position);

/* For what LAPACKE itself checks, before it calls Fortran. Returns `info`. */
int routine_refuse_info(const routine *self, int info);

/* Whether LAPACKE is to refuse inputs that hold a NaN. */
bool lapacke_checks_for_nan(void);

/* Counts a call for the report that $INGOT_BLAS_REPORT asks for. */
void routine_count(routine *self);

#endif
