/* MTLComputeCommandEncoder. */
#include "metal.h"

#include "base/integer.h"
#include "runtime/grid.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFERS = 31, TEXTURES = 128, SAMPLERS = 16, THREADGROUP_BLOCKS = 31 };
enum { MOST_BYTES = 4096, CONSTANT_ALIGNMENT = 4, THREADGROUP_MULTIPLE = 16 };

/* An entry of an argument table. One that was set to nil differs from one that never was. */
typedef struct entry {
    bool is_set;
    void *held;
    char *bytes; /* of setBytes */
    word number; /* an offset or a length */
} entry;

typedef struct compute_encoder {
    encoder_object base;
    pipeline_object *pipeline;
    entry buffers[BUFFERS];
    entry blocks[THREADGROUP_BLOCKS];
    entry textures[TEXTURES];
    entry samplers[SAMPLERS];
    /* Metal keeps these resident to the end of the encoder. Here it is for one dispatch, so that
     * none passes by leaning on another's. */
    array_object *used;
} compute_encoder;

/* The launch and the values follow it in its block. */
typedef struct dispatch {
    operation base;
    command work;
    char *free_space;
} dispatch;

static entry *set_entry(compute_encoder *self, entry *table, word count, word index, void *held,
                        word number) {
    encoder_check(&self->base);
    RULE(index < count, "index %lu is beyond an argument table of %lu", index, count);
    entry *changed = &table[index];
    replace((void *)&changed->held, held);
    free(changed->bytes);
    *changed = (entry){true, held, NULL, number};
    return changed;
}

static void set_pipeline(compute_encoder *self, const selector *name, void *pipeline) {
    (void)name;
    encoder_check(&self->base);
    RULE(pipeline, "a pipeline cannot be nil");
    replace((void *)&self->pipeline, expect(pipeline, &pipeline_class));
}

static void set_buffer(compute_encoder *self, const selector *name, void *given, word offset,
                       word index) {
    (void)name;
    const buffer_object *buffer = expect(given, &buffer_class);
    RULE(offset < (buffer ? buffer->length : 1), "the offset %lu is beyond its buffer", offset);
    set_entry(self, self->buffers, BUFFERS, index, given, offset);
}

static void set_bytes(compute_encoder *self, const selector *name, const void *bytes, word length,
                      word index) {
    (void)name;
    RULE(bytes && length > 0 && length <= MOST_BYTES, "setBytes takes 1 to %d bytes, not %lu",
         MOST_BYTES, length);
    set_entry(self, self->buffers, BUFFERS, index, NULL, length)->bytes =
        memcpy(must_alloc(length), bytes, length);
}

static void set_texture(compute_encoder *self, const selector *name, void *texture, word index) {
    (void)name;
    set_entry(self, self->textures, TEXTURES, index, expect(texture, &texture_class), 0);
}

static void set_sampler(compute_encoder *self, const selector *name, void *sampler, word index) {
    (void)name;
    set_entry(self, self->samplers, SAMPLERS, index, expect(sampler, &sampler_class), 0);
}

static void set_block(compute_encoder *self, const selector *name, word length, word index) {
    (void)name;
    RULE(length % THREADGROUP_MULTIPLE == 0,
         "%lu bytes of threadgroup memory are no multiple of %d", length, THREADGROUP_MULTIPLE);
    set_entry(self, self->blocks, THREADGROUP_BLOCKS, index, NULL, length);
}

static void use_resource(compute_encoder *self, const selector *name, object *used, word usage) {
    (void)name;
    encoder_check(&self->base);
    RULE(used && usage > 0 && usage <= (SHADER_READ | SHADER_WRITE), "%lu is not a usage", usage);
    expect(used, used->kind == &texture_class ? &texture_class : &buffer_class);
    self->used = self->used ? self->used : array_new();
    array_take(self->used, retain(used));
}

static uint64_t buffer_slot(dispatch *self, const ingot_parameter_info *parameter,
                            const entry *given) {
    const ingot_layout *layout = parameter->layout;
    const buffer_object *buffer = given->held;
    if (!buffer && !given->bytes) {
        return 0;
    }
    word room = buffer ? buffer->length - given->number : given->number;
    RULE(room >= (word)layout->size || (!parameter->reference && buffer),
         "%s has %lu bytes, too few for a %s", parameter->name, room, layout->name);
    if (buffer) {
        bool is_constant = strstr(parameter->declaration, "constant ") != NULL;
        word multiple = (word)max_i64(layout->alignment, is_constant ? CONSTANT_ALIGNMENT : 1);
        RULE(given->number % multiple == 0, "the offset %lu of %s is not a multiple of %lu",
             given->number, parameter->name, multiple);
        return (uintptr_t)buffer->memory.gpu + given->number;
    }
    char *copy = self->free_space + (-(uintptr_t)self->free_space % VALUE_ALIGNMENT);
    self->free_space = copy + given->number;
    return (uintptr_t)memcpy(copy, given->bytes, given->number);
}

static uint64_t texture_slot(const ingot_parameter_info *parameter, const texture_object *texture) {
    if (!texture) {
        return 0;
    }
    RULE(texture->shape.type == texture_type_number(parameter->texture_type),
         "%s is given a texture of type %lu", parameter->name, texture->shape.type);
    RULE(texture->shape.usage & (parameter->writable ? SHADER_WRITE : SHADER_READ),
         "the usage of %s's texture does not allow that access", parameter->name);
    return (uintptr_t)texture->memory.gpu;
}

static uint64_t slot_of(compute_encoder *encoder, dispatch *self,
                        const ingot_parameter_info *parameter) {
    const entry *const tables[] = {encoder->buffers, encoder->blocks, encoder->textures,
                                   encoder->samplers};
    static const int64_t sizes[] = {BUFFERS, THREADGROUP_BLOCKS, TEXTURES, SAMPLERS};
    RULE(parameter->index < sizes[parameter->kind], "%s is beyond its table", parameter->name);
    const entry *given = &tables[parameter->kind][parameter->index];
    RULE(given->is_set, "the argument %s of %s was never set", parameter->name,
         self->work.dispatch.name);
    operation_use(&self->base, given->held);
    int64_t *used = &self->work.dispatch.threadgroup_bytes;
    switch (parameter->kind) {
    case INGOT_PARAMETER_BUFFER:
        return buffer_slot(self, parameter, given);
    case INGOT_PARAMETER_THREADGROUP:
        *used = round_up(*used, parameter->layout->alignment) + (int64_t)given->number;
        return (uint64_t)*used - given->number;
    case INGOT_PARAMETER_TEXTURE:
        return texture_slot(parameter, given->held);
    default:
        RULE(given->held, "the sampler %s is nil", parameter->name);
        return ((const sampler_object *)given->held)->slot;
    }
}

static void run_dispatch(operation *work, cpu_executor *executor) {
    command_batch batch = {.commands = &((dispatch *)work)->work};
    cpu_execute(executor, &batch);
    RULE(failure_raise(&batch.failed) == INGOT_OK, "%s", ingot_error_message());
}

static dispatch *add_dispatch(compute_encoder *encoder, ingot_grid grid, extent group) {
    pipeline_object *pipeline = encoder->pipeline;
    RULE(pipeline, "a dispatch has no pipeline");
    const ingot_kernel_info *info = pipeline->function->info;
    size_t launch_bytes = sizeof(launch_block) + ((size_t)info->parameter_count * sizeof(uint64_t));
    size_t bytes = sizeof(dispatch) + launch_bytes;
    for (int64_t i = 0; i < info->parameter_count; i++) {
        const entry *given = &encoder->buffers[info->parameters[i]->index % BUFFERS];
        bytes += given->bytes ? given->number + VALUE_ALIGNMENT : 0;
    }
    dispatch *self = operation_add(encoder->base.commands, &encoder->base, bytes, run_dispatch);
    launch_block *launch = (launch_block *)(self + 1);
    self->free_space = (char *)launch + launch_bytes;
    self->work = (command){.kind = COMMAND_DISPATCH,
                           .dispatch = {pipeline_kernel(pipeline), info->name, launch}};
    operation_use(&self->base, pipeline);
    grid =
        ingot_group_size(grid, (int64_t)group.width, (int64_t)group.height, (int64_t)group.depth);
    RULE(grid_resolve(grid, (int64_t)pipeline->most_threads, &launch->grid) == INGOT_OK, "%s: %s",
         info->name, ingot_error_message());
    RULE(grid_group_count(&launch->grid) > 0, "a grid of %s is empty", info->name);
    for (int64_t i = 0; i < info->parameter_count; i++) {
        if (function_has_parameter(pipeline->function, info->parameters[i])) {
            launch->slots[i] = slot_of(encoder, self, info->parameters[i]);
        }
    }
    RULE(pipeline->static_bytes + (word)self->work.dispatch.threadgroup_bytes <= THREADGROUP_MEMORY,
         "%s has too much threadgroup memory", info->name);
    for (word i = 0; encoder->used && i < encoder->used->count; i++) {
        operation_use(&self->base, encoder->used->items[i]);
    }
    replace((void *)&encoder->used, NULL);
    return self;
}

static void dispatch_threads(compute_encoder *self, const selector *name, extent threads,
                             extent group) {
    (void)name;
    add_dispatch(
        self,
        ingot_threads((int64_t)threads.width, (int64_t)threads.height, (int64_t)threads.depth),
        group);
}

static void dispatch_groups(compute_encoder *self, const selector *name, extent groups,
                            extent group) {
    (void)name;
    add_dispatch(self,
                 ingot_groups((int64_t)groups.width, (int64_t)groups.height, (int64_t)groups.depth),
                 group);
}

static void dispatch_indirect(compute_encoder *self, const selector *name, void *given, word offset,
                              extent group) {
    (void)name;
    const buffer_object *counts = expect(given, &buffer_class);
    RULE(counts && offset % 4 == 0 && offset + (3 * sizeof(uint32_t)) <= counts->length,
         "there are no counts of groups at the offset %lu", offset);
    dispatch *added = add_dispatch(self, ingot_groups(1, 1, 1), group);
    added->work.dispatch.indirect = (uintptr_t)counts->memory.gpu + offset;
    operation_use(&added->base, given);
}

static void clear_table(entry *table, int count) {
    for (int i = 0; i < count; i++) {
        release(table[i].held);
        free(table[i].bytes);
    }
}

static void destroy_compute_encoder(void *ended) {
    compute_encoder *self = ended;
    encoder_destroy(self);
    clear_table(self->buffers, BUFFERS);
    clear_table(self->textures, TEXTURES);
    clear_table(self->samplers, SAMPLERS);
    release(self->pipeline);
    release(self->used);
}

const object_class compute_encoder_class = {
    .name = "MTLComputeCommandEncoder",
    .bytes = sizeof(compute_encoder),
    .methods =
        (const method[]){
            METHOD("setComputePipelineState:", "v@:@", set_pipeline),
            METHOD("setBuffer:offset:atIndex:", "v@:@QQ", set_buffer),
            METHOD("setBytes:length:atIndex:", "v@:^vQQ", set_bytes),
            METHOD("setTexture:atIndex:", "v@:@Q", set_texture),
            METHOD("setSamplerState:atIndex:", "v@:@Q", set_sampler),
            METHOD("setThreadgroupMemoryLength:atIndex:", "v@:QQ", set_block),
            METHOD("useResource:usage:", "v@:@Q", use_resource),
            METHOD("dispatchThreads:threadsPerThreadgroup:", "v@:{?=QQQ}{?=QQQ}", dispatch_threads),
            METHOD("dispatchThreadgroups:threadsPerThreadgroup:", "v@:{?=QQQ}{?=QQQ}",
                   dispatch_groups),
            METHOD("dispatchThreadgroupsWithIndirectBuffer:indirectBufferOffset:"
                   "threadsPerThreadgroup:",
                   "v@:@Q{?=QQQ}", dispatch_indirect),
            {0}},
    .inherited = encoder_methods,
    .destroy = destroy_compute_encoder};
