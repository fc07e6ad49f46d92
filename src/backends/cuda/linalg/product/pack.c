#include "backends/cuda/linalg/product/pack.h"

#include "base/integer.h"

extern const embedded_file cuda_image_product_pack;

tensor_method method_of(const product_problem *problem) {
    if (problem->type != INGOT_F32) {
        return problem->type == INGOT_F64 ? METHOD_F64 : METHOD_HALF;
    }
    return problem->precision == INGOT_PRECISION_TF32 ? METHOD_TF32 : METHOD_SPLIT;
}

/* As in a symmetric update, where the lines of one operand are the first of the other's. */
static bool share_lines(const product_problem *problem) {
    const product_operand *a = &problem->a;
    const product_operand *b = &problem->b;
    return a->data == b->data && a->line_stride == b->line_stride &&
           a->depth_stride == b->depth_stride && a->batch_stride == b->batch_stride;
}

/* The copy engine takes only strides that are positive and under 2^40 bytes. */
static bool is_usable_in_place(const cuda_hardware *hardware, const product_problem *problem,
                               const product_operand *operand) {
    tensor_method method = method_of(problem);
    if (method == METHOD_SPLIT || operand->line_stride <= 0 || operand->depth_stride <= 0 ||
        operand->batch_stride < 0) {
        return false;
    }
    bool transposes = method == METHOD_HALF ||
                      (method == METHOD_TF32 && operand == &problem->a && !share_lines(problem));
    return is_wide_along(operand, problem->type) ||
           (transposes && hardware->hopper && is_wide_across(operand, problem->type));
}

static int64_t reserve(packing *layout, int64_t bytes) {
    int64_t offset = layout->bytes;
    layout->bytes += round_up(bytes, WORKSPACE_ALIGNMENT);
    return offset;
}

packing packing_for(const cuda_hardware *hardware, const product_problem *problem, bool shifts_b) {
    bool split = method_of(problem) == METHOD_SPLIT;
    const product_operand *sources[] = {&problem->a, &problem->b};
    int64_t lines[] = {problem->output.rows, problem->output.columns};
    if (share_lines(problem)) {
        lines[0] = max_i64(lines[0], lines[1]);
        lines[1] = 0;
    }
    packing layout = {.pitch = round_up(problem->depth, split ? SPLIT_STEP : COPY_DEPTH) *
                               ingot_type_size(problem->type)};
    for (int side = 0; side < 2; side++) {
        operand_packing *operand = &layout.operands[side];
        operand->in_place =
            (side == 1 && shifts_b) || is_usable_in_place(hardware, problem, sources[side]);
        operand->lines = operand->in_place ? 0 : lines[side];
        int64_t matrices = matrices_of(problem, sources[side]);
        int64_t summaries = split ? matrices * round_up(operand->lines, BOX_LINES) : 0;
        operand->offset = reserve(&layout, matrices * operand->lines * layout.pitch);
        operand->summaries_offset = reserve(&layout, summaries * (int64_t)sizeof(line_summary));
    }
    layout.verdicts_offset = reserve(&layout, split ? PROBES : 0);
    layout.marks_offset = layout.bytes;
    return layout;
}

int64_t marks_bytes(const product_problem *problem, int64_t parts) {
    if (method_of(problem) != METHOD_SPLIT) {
        return 0;
    }
    int64_t strips = divide_up(problem->output.rows, STRIP_ROWS) *
                     divide_up(problem->output.columns, STRIP_COLUMNS) * problem->batch * parts;
    return round_up((int64_t)sizeof(uint32_t) + strips, WORKSPACE_ALIGNMENT);
}

static tensor_operand operand_in_place(const product_operand *source, ingot_type type) {
    int64_t size = ingot_type_size(type);
    bool by_depth = source->depth_stride != 1;
    return (tensor_operand){.data = source->data,
                            .pitch = size * (by_depth ? source->depth_stride : source->line_stride),
                            .batch_pitch = size * source->batch_stride,
                            .by_depth = by_depth};
}

static pack_job job_for(const product_problem *problem, const product_operand *source,
                        const packing *layout, int side, char *workspace) {
    const operand_packing *operand = &layout->operands[side];
    if (operand->lines == 0) {
        return (pack_job){0};
    }
    int64_t boxes = matrices_of(problem, source) * divide_up(operand->lines, BOX_LINES);
    int64_t blocks_per_box = method_of(problem) == METHOD_SPLIT
                                 ? BOX_LINES / SPLIT_LINES
                                 : divide_up(problem->depth, COPY_DEPTH);
    return (pack_job){.source = *source,
                      .packed = workspace + operand->offset,
                      .summaries = (line_summary *)(workspace + operand->summaries_offset),
                      .lines = operand->lines,
                      .pitch = layout->pitch,
                      .blocks = (uint32_t)(boxes * blocks_per_box),
                      .wide = is_wide_along(source, problem->type)};
}

static tensor_operand packed_operand(const pack_job *job) {
    int64_t next_matrix = job->source.batch_stride != 0;
    return (tensor_operand){.data = job->packed,
                            .summaries = job->summaries,
                            .pitch = job->pitch,
                            .batch_pitch = next_matrix * job->lines * job->pitch,
                            .batch_summaries = next_matrix * round_up(job->lines, BOX_LINES)};
}

static ingot_status launch_pack(cuda_stream *stream, const product_problem *problem,
                                const pack_parameters *pack) {
    static const char *const names[] = {"copy_16", "copy_32", "split_f32", "copy_64"};
    cuda_builtin kernel = {&cuda_image_product_pack, names[method_of(problem)]};
    int64_t probes = pack->verdicts ? PROBES : 0;
    cuda_launch_shape shape = {.blocks = {probes + pack->jobs[0].blocks + pack->jobs[1].blocks},
                               .threads = {COPY_THREADS}};
    if (shape.blocks[0] == 0) {
        return INGOT_OK;
    }
    if (method_of(problem) == METHOD_SPLIT) {
        int64_t warps = divide_up(problem->depth, (int64_t)SPLIT_STEP * SPLIT_HELD_STEPS);
        shape.threads[0] = 32 * (int)min_i64(warps, SPLIT_MOST_WARPS);
    }
    return launch_early(stream, kernel, shape, pack);
}

ingot_status pack_operands(cuda_stream *stream, const product_problem *problem,
                           const packing *layout, int64_t parts, char *workspace,
                           tensor_parameters *product) {
    const product_operand *sources[] = {&problem->a, &problem->b};
    tensor_operand *results[] = {&product->a, &product->b};
    pack_parameters pack = {.depth = problem->depth,
                            .mark_words = marks_bytes(problem, parts) / (int64_t)sizeof(uint32_t),
                            .probed = {problem->a, problem->b},
                            .probed_lines = {problem->output.rows, problem->output.columns},
                            .batch = problem->batch};
    for (int side = 0; side < 2; side++) {
        pack.jobs[side] = job_for(problem, sources[side], layout, side, workspace);
        *results[side] = layout->operands[side].in_place
                             ? operand_in_place(sources[side], problem->type)
                             : packed_operand(&pack.jobs[share_lines(problem) ? 0 : side]);
    }
    product->depth_bytes = problem->depth * ingot_type_size(problem->type);
    if (method_of(problem) == METHOD_SPLIT) {
        product->depth_bytes = layout->pitch;
    }
    if (pack.mark_words > 0) {
        pack.marks = (uint32_t *)(workspace + layout->marks_offset);
        /* Elsewhere the repair is too slow to be given more than it must do. */
        pack.verdicts =
            stream->hardware->hopper ? (uint8_t *)workspace + layout->verdicts_offset : NULL;
        product->marks = pack.marks;
        product->mark_words = pack.mark_words;
        product->verdicts = pack.verdicts;
    }
    return launch_pack(stream, problem, &pack);
}
