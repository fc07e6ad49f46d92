/* Bringing operands into a form that the tensor cores take. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PACK_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PACK_H

#include "backends/cuda/linalg/product/plan.h"

/* What the tensor cores multiply: 16-bit floats, f32 as tf32, f32 split in two f16, or f64. */
typedef enum tensor_method { METHOD_HALF, METHOD_TF32, METHOD_SPLIT, METHOD_F64 } tensor_method;

tensor_method method_of(const product_problem *problem);

/* What becomes of one operand. Offsets are into the workspace. */
typedef struct operand_packing {
    int64_t
        lines; /* that are packed; 0 if the operand is used where it is, or is part of the other */
    int64_t offset;
    int64_t summaries_offset;
    bool in_place;
} operand_packing;

typedef struct packing {
    operand_packing operands[2];
    int64_t pitch;
    int64_t verdicts_offset;
    int64_t marks_offset;
    int64_t bytes;
} packing;

/* With `shifts_b`, B is used where it is, wherever its rows start. */
packing packing_for(const cuda_hardware *hardware, const product_problem *problem, bool shifts_b);

/* What the guard's marks add to a packing's bytes. */
int64_t marks_bytes(const product_problem *problem, int64_t parts);

/* Packs what needs it, and fills in the operands, their depth and the marks of `product`. */
ingot_status pack_operands(cuda_stream *stream, const product_problem *problem,
                           const packing *layout, int64_t parts, char *workspace,
                           tensor_parameters *product);

#endif
