/* What the parts of the stand-in's Metal know of each other. */
#ifndef INGOT_TESTS_METAL_STAND_IN_METAL_H
#define INGOT_TESTS_METAL_STAND_IN_METAL_H

#include "stand_in.h"

#include "backends/cpu/execute.h"
#include "compiler/compiler.h"

extern const object_class device_class, buffer_class, texture_class, sampler_class, pipeline_class,
    command_buffer_class;

enum { THREADGROUP_MEMORY = 32768, MOST_THREADS = 1024 };

/* $METAL_STAND_IN_FAMILY: 7 for an M1, and so on. Default: 9. */
int gpu_family(void);

/* Resources */

/* The GPU's addresses of a small resource fault unless a running operation has named it. So a
 * resource that is not resident, and a host's pointer that is taken for the GPU's, both show. */
typedef struct resource {
    object base;
    char *gpu;
    size_t mapped_bytes; /* at `gpu`; 0 if that is the program's own memory */
    bool guarded;
    int users;
} resource;

typedef struct buffer_object {
    resource memory;
    char *contents; /* NULL if it is private */
    word length;
    bool is_borrowed;
} buffer_object;

typedef struct texture_shape {
    word type;
    word format;
    extent size;
    word layers;
    word storage;
    word usage;
} texture_shape;

/* The GPU's memory holds an ingot_abi_texture, and then the pixels. */
typedef struct texture_object {
    resource memory;
    texture_shape shape;
    ingot_abi_texture layout;
    word pixel_bytes;
    word slices; /* of an array or a cube */
} texture_object;

typedef struct sampler_object {
    object base;
    uint64_t slot;
} sampler_object;

enum { TEXTURE_3D = 7, SHADER_READ = 1, SHADER_WRITE = 2 };

word allocated_bytes(void);
word longest_buffer(void);
void resource_enter(resource *self);
void resource_leave(resource *self);

/* The MTLTextureType of a parameter's type. */
word texture_type_number(ingot_texture_type type);

/* Methods of the device. */
void *new_buffer(void *device, const selector *name, word length, word options);
void *new_buffer_over(void *device, const selector *name, char *pages, word length, word options,
                      void *deallocator);
void *new_texture(void *device, const selector *name, void *descriptor);
void *new_sampler(void *device, const selector *name, void *descriptor);
void *new_library(void *device, const selector *name, void *source, void *options, void **error);
void *new_library_with_data(void *device, const selector *name, void *data, void **error);
void *new_pipeline(void *device, const selector *name, void *descriptor, word options,
                   void **reflection, void **error);
void *new_queue(void *device);

/* Functions and pipelines */

typedef struct library_object {
    object base;
    program *compiled;
    char *source;
} library_object;

typedef struct function_object {
    object base;
    library_object *library;
    int64_t number;
    word type;
    const ingot_kernel_info *info; /* NULL, with a `problem`, if it does not compile */
    char *problem;
    constant_value *values; /* NULL until it is specialised */
} function_object;

typedef struct pipeline_object {
    object base;
    function_object *function;
    word most_threads;
    word width;
    word static_bytes;
    cpu_kernel *kernel;
} pipeline_object;

extern const object_class function_class;

/* False if a function constant has taken the parameter away. */
bool function_has_parameter(const function_object *self, const ingot_parameter_info *parameter);

/* Its code, which may not have been made yet. */
cpu_kernel *pipeline_kernel(pipeline_object *self);

/* The caller's. */
void *reflection_of(const function_object *function, bool with_types);
void *constant_of(const ingot_constant_info *constant, bool required);
word data_type_of(const ingot_layout *layout);

/* Commands */

/* The start of a block that is freed once it has run. */
typedef struct operation {
    struct operation *next;
    void (*run)(struct operation *self, cpu_executor *executor);
    array_object *resources; /* which are resident while it runs */
    array_object *others;    /* which it merely keeps */
} operation;

typedef struct command_buffer command_buffer;

typedef struct encoder_object {
    object base;
    command_buffer *commands; /* NULL once it has ended */
} encoder_object;

extern const object_class compute_encoder_class, blit_encoder_class;
extern const method encoder_methods[];

/* Checks that the encoder is open. */
void encoder_check(const encoder_object *self);
void encoder_destroy(void *self);

/* A zeroed block of `bytes` at the end of the command buffer. With no encoder, none may be open. */
void *operation_add(command_buffer *commands, const encoder_object *encoder, size_t bytes,
                    void (*run)(operation *self, cpu_executor *executor));
void operation_use(operation *self, void *used);

#endif
