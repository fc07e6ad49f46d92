/* The end of each processor's file: the kernels, over the operations that it has defined. */
#ifndef INGOT_HOSTMATH_KERNELS_TABLE_H
#define INGOT_HOSTMATH_KERNELS_TABLE_H

#include "hostmath/kernels/factor.h"
#include "hostmath/kernels/factor_lanes.h"
#include "hostmath/kernels/multiply.h"
#include "hostmath/kernels/multiply_dots.h"
#include "hostmath/kernels/solve_vector.h"

const kernel_table KERNEL_TABLE = {
    .type = NATIVE,
    .lanes = LANES,
    .tile_rows = TILE_ROWS,
    .tile_columns = TILE_COLUMNS,
    .pack = pack,
    .unpack = unpack,
    .scale = scale,
    .multiply = multiply,
    .multiply_vector = multiply_vector,
    .solve_panel = solve_panel,
    .solve_vector = solve_vector,
    .factor = factor,
    .factor_lanes = factor_lanes,
    .multiply_dots = multiply_dots,
};

#endif
