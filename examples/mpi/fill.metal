#include <metal_stdlib>
using namespace metal;

// Where one rank stands in ScaLAPACK's block-cyclic layout.
struct Layout {
    int block;
    int grid_rows;
    int grid_columns;
    int grid_row;
    int grid_column;
    int leading;
};

static int global_index(int local, int block, int ranks, int rank) {
    return (local / block * ranks + rank) * block + local % block;
}

// A covariance matrix: a kernel that decays with distance, and noise on the diagonal.
kernel void fill(device float *blocks, constant Layout &layout, uint2 at [[thread_position_in_grid]]) {
    int row = global_index(at.x, layout.block, layout.grid_rows, layout.grid_row);
    int column = global_index(at.y, layout.block, layout.grid_columns, layout.grid_column);
    float covariance = 1.0f / float(1 + abs(row - column));
    blocks[at.x + ulong(at.y) * layout.leading] = row == column ? covariance + 1.0f : covariance;
}
