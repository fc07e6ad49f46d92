/* Address spaces as bits, in which the rewritten source asks the passes where a pointer leads. */
#ifndef INGOT_COMPILER_ADDRESS_SPACE_H
#define INGOT_COMPILER_ADDRESS_SPACE_H

enum {
    SPACE_THREAD = 1,
    SPACE_THREADGROUP = 2,
    SPACE_DEVICE = 4,
    SPACE_CONSTANT = 8,
    SPACE_ANY = SPACE_THREAD | SPACE_THREADGROUP | SPACE_DEVICE | SPACE_CONSTANT
};

#endif
