#include "backends/cuda/linalg/product/tensor.h"

#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_product_tensor;

int64_t tensor_step(const product_problem *problem) {
    return STEP_BYTES / ingot_type_size(problem->type);
}

static ingot_status launch_portable(cuda_stream *stream, const product_problem *problem,
                                    const tensor_parameters *product) {
    const char *names[] = {product->bfloat ? "multiply_bf16" : "multiply_f16", "multiply_tf32",
                           "multiply_split"};
    cuda_launch_shape shape = {.blocks = {product->grid.tiles},
                               .threads = {PORTABLE_THREADS},
                               .shared_bytes = PORTABLE_SHARED_BYTES};
    return launch_early(stream,
                        (cuda_builtin){&cuda_image_product_tensor, names[method_of(problem)]},
                        shape, product);
}

static ingot_status multiply(cuda_stream *stream, const product_problem *problem,
                             const product_plan *plan, tensor_tiling tiling, const packing *layout,
                             char *workspace) {
    tensor_parameters product = {.output = problem->output,
                                 .grid = grid_of(problem, plan, tiling.rows, tiling.columns),
                                 .bfloat = problem->type == INGOT_BF16};
    product.grid.depth = divide_up(problem->depth, tensor_step(problem));
    product.grid.part_depth = plan->part_depth / tensor_step(problem);
    TRY(pack_operands(stream, problem, layout, plan->parts, workspace, &product));
    TRY(stream->hardware->hopper ? launch_on_hopper(stream, problem, tiling, &product)
                                 : launch_portable(stream, problem, &product));
    return product.marks ? repair_strips(stream, problem, plan, product.marks) : INGOT_OK;
}

ingot_status run_in_tiles(cuda_stream *stream, const product_problem *problem,
                          const product_plan *plan, tensor_tiling tiling) {
    packing layout = packing_for(stream->hardware, problem, tiling.shifts_b);
    int64_t bytes = layout.bytes + marks_bytes(problem, plan->parts);
    cuda_workspace workspace = {0};
    if (bytes > 0) {
        TRY(cuda_workspace_acquire(stream, bytes, &workspace));
    }
    ingot_status status = multiply(stream, problem, plan, tiling, &layout, workspace.data);
    cuda_workspace_release(stream, &workspace);
    return status;
}
