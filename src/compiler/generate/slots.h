/* Function constants in code that was compiled before their values were known. Each has a slot: its
 * value, then a byte that says whether it has one. In a CPU image those are plain bytes, and in PTX
 * decimal numbers of a fixed width, so either can be filled in where there is no compiler. */
#ifndef INGOT_COMPILER_GENERATE_SLOTS_H
#define INGOT_COMPILER_GENERATE_SLOTS_H

#include "compiler/compiler.h"

/* Appends the initialiser, for C++, of the constant at `place` of a kernel's reflection. */
void slot_write_blank(int64_t place, text *code);

/* Where the blank came to lie in an image. */
ingot_status slot_find(const text *image, target_kind target, int64_t place, int64_t *offset);

ingot_status slot_fill(text *image, target_kind target, int64_t offset,
                       const constant_value *value);

#endif
