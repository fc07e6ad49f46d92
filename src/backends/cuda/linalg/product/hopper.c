#include "backends/cuda/linalg/product/hopper.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdio.h>

extern const embedded_file cuda_image_product_tensor_sm90;
extern const embedded_file cuda_image_product_f64_sm90;

enum { NAME_BYTES = 40 };

/* A batch of matrices whose rows are contiguous, and how many rows the copy engine moves at once.
 * It always moves STEP_BYTES of each. */
typedef struct mapped_matrices {
    const void *data;
    CUtensorMapDataType type;
    int64_t element_bytes;
    int64_t extents[3];
    int64_t pitch;
    int64_t batch_pitch;
    int box_rows;
} mapped_matrices;

static ingot_status encode(mapped_matrices matrices, tensor_map *map) {
    const cuuint64_t extents[] = {(cuuint64_t)matrices.extents[0], (cuuint64_t)matrices.extents[1],
                                  matrices.batch_pitch == 0 ? 1 : (cuuint64_t)matrices.extents[2]};
    const cuuint64_t pitches[] = {
        (cuuint64_t)matrices.pitch,
        (cuuint64_t)(matrices.batch_pitch == 0 ? matrices.pitch : matrices.batch_pitch)};
    const cuuint32_t box[] = {(cuuint32_t)(STEP_BYTES / matrices.element_bytes),
                              (cuuint32_t)matrices.box_rows, 1};
    const cuuint32_t every_element[] = {1, 1, 1};
    return CUDA_CALL(cuTensorMapEncodeTiled, (CUtensorMap *)map, matrices.type, 3,
                     (void *)matrices.data, extents, pitches, box, every_element,
                     CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                     CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

/* The copy engine rounds to tf32, where the tensor cores would truncate. */
static ingot_status map_operand(const product_problem *problem, const tensor_operand *operand,
                                int sharers, int64_t lines, int64_t depth_bytes, tensor_map *map) {
    static const CUtensorMapDataType types[] = {
        CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
        CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT64};
    tensor_method method = method_of(problem);
    int64_t element_bytes = method == METHOD_SPLIT ? 2 : ingot_type_size(problem->type);
    int64_t depth = depth_bytes / element_bytes;
    mapped_matrices matrices = {.data = operand->data,
                                .type = types[method],
                                .element_bytes = element_bytes,
                                .extents = {operand->by_depth ? lines : depth,
                                            operand->by_depth ? depth : lines, problem->batch},
                                .pitch = operand->pitch,
                                .batch_pitch = operand->batch_pitch,
                                .box_rows = operand->by_depth ? STEP_BYTES / (int)element_bytes
                                                              : BOX_LINES};
    matrices.box_rows /= sharers;
    return encode(matrices, map);
}

/* The copy engine stores whole packets, so it must keep off a row's end that is not one. */
static int mapped_columns(const product_output *output) {
    bool can_map = output->type != INGOT_F64 && output->aligned && output->row_stride > 0 &&
                   output->batch_stride >= 0 &&
                   (output->beta == 0 || (output->beta == 1 && output->type == INGOT_F32));
    if (!can_map) {
        return 0;
    }
    bool ragged = output->columns * ingot_type_size(output->type) % PACKET_BYTES != 0;
    return ragged ? (int)output->columns : INT32_MAX;
}

static ingot_status map_output(const product_output *output, int64_t count, tensor_map *map) {
    int64_t size = ingot_type_size(output->type);
    mapped_matrices matrices = {.data = output->data,
                                .type = size == 4 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32
                                                  : CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                .element_bytes = size,
                                .extents = {output->columns, output->rows, count},
                                .pitch = output->row_stride * size,
                                .batch_pitch = output->batch_stride * size,
                                .box_rows = STRIP_ROWS};
    return encode(matrices, map);
}

/* Triangles come only with tiles that are powers of two. Without one, the first tread already
 * reaches the end, and a logarithm that is too small does no harm. */
static staircase staircase_of(const product_output *output, tensor_tiling tiling) {
    int rows = cluster_rows(tiling);
    int columns = cluster_columns(tiling);
    bool of_columns = output->first_diagonal > 1 - output->rows;
    int tread = of_columns ? columns : rows;
    int along = of_columns ? rows : columns;
    int64_t length = of_columns ? output->rows : output->columns;
    int64_t diagonal = of_columns ? -output->first_diagonal : output->last_diagonal;
    return (staircase){.treads = (int)divide_up(of_columns ? output->columns : output->rows, tread),
                       .longest = (int)divide_up(length, along),
                       .tread_log2 = __builtin_ctz((unsigned)tread),
                       .along_log2 = __builtin_ctz((unsigned)along),
                       .reach = (int)min_i64(tread - 1 + diagonal, length),
                       .of_columns = of_columns};
}

/* Larger clusters than pairs leave some multiprocessors of each group without a block. */
static int64_t resident_clusters(const cuda_hardware *hardware, int blocks) {
    return blocks <= 2 ? hardware->multiprocessors / blocks
                       : max_i64((int64_t)(hardware->multiprocessors * CLUSTER_REACH) / blocks, 1);
}

static void name_kernel(char name[NAME_BYTES], const product_problem *problem,
                        tensor_tiling tiling) {
    static const char *const methods[] = {"half", "tf32", "split", "f64"};
    snprintf(name, NAME_BYTES, "multiply_%s_%dx%d_%s", methods[method_of(problem)], tiling.rows,
             tiling.columns, tiling.shifts_b ? "shifted" : "engine");
}

ingot_status launch_on_hopper(cuda_stream *stream, const product_problem *problem,
                              tensor_tiling tiling, const tensor_parameters *product) {
    const product_output *output = &product->output;
    int64_t matrices = problem->batch * product->grid.parts;
    hopper_parameters parameters = {.product = *product,
                                    .stairs = staircase_of(output, tiling),
                                    .cluster = cluster_blocks(tiling),
                                    .down_log2 = __builtin_ctz((unsigned)tiling.down),
                                    .across_log2 = __builtin_ctz((unsigned)tiling.across),
                                    .first_column_of_blocks = ((1 << cluster_blocks(tiling)) - 1) /
                                                              ((1 << tiling.across) - 1),
                                    .mapped_columns = mapped_columns(output)};
    for (int tread = 0; tread < parameters.stairs.treads; tread++) {
        parameters.tiles_per_matrix += (uint32_t)tread_length(&parameters.stairs, tread);
    }
    int64_t tiles = matrices * parameters.tiles_per_matrix;
    parameters.product.grid.tiles = (uint32_t)tiles;
    TRY(map_operand(problem, &product->a, tiling.across, output->rows, product->depth_bytes,
                    &parameters.a_map));
    if (!tiling.shifts_b) {
        TRY(map_operand(problem, &product->b, tiling.down, output->columns, product->depth_bytes,
                        &parameters.b_map));
    }
    if (parameters.mapped_columns > 0) {
        TRY(map_output(output, matrices, &parameters.c_map));
    }
    int64_t clusters = min_i64(tiles, resident_clusters(stream->hardware, parameters.cluster));
    char name[NAME_BYTES];
    name_kernel(name, problem, tiling);
    cuda_builtin kernel = {problem->type == INGOT_F64 ? &cuda_image_product_f64_sm90
                                                      : &cuda_image_product_tensor_sm90,
                           name};
    cuda_launch_shape shape = {.blocks = {clusters * parameters.cluster},
                               .threads = {HOPPER_THREADS},
                               .cluster = {parameters.cluster},
                               .shared_bytes = HOPPER_SHARED_BYTES};
    return launch_early(stream, kernel, shape, &parameters);
}
