/* The handlers are weak references, so those of the program, or else of its own BLAS, stay in
 * charge. With neither, the message is printed here and the call returns. */
#include "routine.h"

#include "base/thread.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IF_PRESENT extern __attribute__((weak, visibility("default")))

IF_PRESENT void xerbla_(const char *name, const int *position, size_t name_length);
IF_PRESENT void cblas_xerbla(int position, const char *name, const char *format, ...);
IF_PRESENT void LAPACKE_xerbla(const char *name, int info);
IF_PRESENT int LAPACKE_get_nancheck(void);

/* While this is set, Netlib's handlers take positions to be those of a transposed call. */
IF_PRESENT int RowMajorStrg;

static void tell_fortran_handler(const routine *self, int position) {
    if (!xerbla_) {
        (void)fprintf(stderr, "ingot_blas: argument %d of %s has an illegal value\n",
                      position + (self->interface != FORTRAN), self->symbol);
        return;
    }
    char name[] = "      ";
    for (size_t i = 0; self->name[i]; i++) {
        name[i] = (char)toupper(self->name[i]);
    }
    xerbla_(name, &position, sizeof name - 1);
}

int routine_refuse(const routine *self, int position) {
    if (self->interface == CBLAS && cblas_xerbla) {
        if (&RowMajorStrg) {
            RowMajorStrg = 0;
        }
        cblas_xerbla(position + 1, self->symbol, "");
    } else {
        tell_fortran_handler(self, position);
    }
    return -(position + (self->interface != FORTRAN));
}

int routine_refuse_info(const routine *self, int info) {
    if (LAPACKE_xerbla) {
        LAPACKE_xerbla(self->symbol, info);
    } else {
        tell_fortran_handler(self, -info - 1);
    }
    return info;
}

static bool environment_checks_for_nan;

static void read_nan_setting(void) {
    const char *setting = getenv("LAPACKE_NANCHECK");
    environment_checks_for_nan = !setting || strtol(setting, NULL, 10) != 0;
}

bool lapacke_checks_for_nan(void) {
    static once reading = ONCE_INIT;
    if (LAPACKE_get_nancheck) {
        return LAPACKE_get_nancheck() != 0;
    }
    once_run(&reading, read_nan_setting);
    return environment_checks_for_nan;
}

static routine *_Atomic called;

void routine_count(routine *self) {
    if (self->calls++ == 0) {
        self->next_called = called;
        while (!atomic_compare_exchange_weak(&called, &self->next_called, self)) {
        }
    }
}

__attribute__((destructor)) static void print_report(void) {
    for (const routine *each = called; each; each = each->next_called) {
        (void)fprintf(stderr, "ingot_blas: %s: %" PRId64 " calls\n", each->symbol, each->calls);
    }
}
