/* The header of a .npy file: a Python dictionary that gives the type, the order and the shape. */
#ifndef INGOT_IO_NPY_HEADER_H
#define INGOT_IO_NPY_HEADER_H

#include "io/array.h"

#include "base/text.h"

#define NPY_MAGIC "\x93NUMPY"

/* How a scalar lies in the file, where that is not how its slot's type lies in memory. */
typedef struct npy_encoding {
    uint8_t size;
    bool swapped;
} npy_encoding;

typedef struct npy_header {
    array contents; /* its slots are `slots`, and its data is still encoded */
    text slots;
    text encodings; /* one for each slot */
    bool fortran_order;
    int64_t data_bytes; /* all that follow the header */
} npy_header;

/* Also checks that the file holds exactly the data that it declares. The caller frees the two texts
 * even after a failure. */
ingot_status npy_header_parse(const text *file, npy_header *header);

/* NumPy's letter for a kind of scalar: f, i, u or b. */
char npy_kind(ingot_type type);

#endif
