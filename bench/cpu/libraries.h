/* The BLAS libraries in the race, opened at run time so that their equal names never meet. */
#ifndef INGOT_BENCH_CPU_LIBRARIES_H
#define INGOT_BENCH_CPU_LIBRARIES_H

#include <ingot/types.h>

/* Fortran's interface. Scalars and arrays are of the routine's type. */
typedef struct routines {
    void (*gemm)(const char *, const char *, const int *, const int *, const int *, const void *,
                 const void *, const int *, const void *, const int *, const void *, void *,
                 const int *);
    void (*gemv)(const char *, const int *, const int *, const void *, const void *, const int *,
                 const void *, const int *, const void *, void *, const int *);
    void (*syrk)(const char *, const char *, const int *, const int *, const void *, const void *,
                 const int *, const void *, void *, const int *);
    void (*trsm)(const char *, const char *, const char *, const char *, const int *, const int *,
                 const void *, const void *, const int *, void *, const int *);
    void (*potrf)(const char *, const int *, void *, const int *, int *, size_t);
    void (*potrs)(const char *, const int *, const int *, const void *, const int *, void *,
                  const int *, int *, size_t);
} routines;

typedef struct library {
    const char *name;
    routines f32;
    routines f64;
} library;

enum { MOST_LIBRARIES = 3 };

/* Opens libingot_blas and then the peers that are present, each held to `threads` threads, and
 * says what they are. It ends the program if a peer is held to an older instruction set. */
int libraries_open(int threads, library libraries[MOST_LIBRARIES]);

#endif
