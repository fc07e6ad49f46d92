/* Arguments of a dispatch, and values of function constants.
 *
 *     ingot_dispatch(queue, kernel, grid, INGOT_ARGS(ingot_buffer(x), INGOT_VALUE(2.0f)));
 *
 * An argument binds to the next parameter in the order of declaration, or where ingot_named() or
 * ingot_at() says. Each is checked against the kernel's reflection, and each parameter must be
 * bound once. A dispatch that binds by index follows Metal's looser rules: a slot may be left
 * unbound or given NULL, an index that the kernel lacks is ignored, and the last binding wins.
 */
#ifndef INGOT_ARGUMENT_H
#define INGOT_ARGUMENT_H

#include <ingot/texture.h>
#include <ingot/types.h>

typedef enum ingot_argument_kind {
    INGOT_ARGUMENT_BUFFER = 1,
    INGOT_ARGUMENT_VALUE = 2,
    INGOT_ARGUMENT_BYTES = 3,
    INGOT_ARGUMENT_THREADGROUP = 4,
    INGOT_ARGUMENT_TEXTURE = 5,
    INGOT_ARGUMENT_USES = 6,
    INGOT_ARGUMENT_SAMPLER = 7,
    INGOT_ARGUMENT_USES_TEXTURE = 8
} ingot_argument_kind;

typedef enum ingot_binding {
    INGOT_BY_POSITION = 0,
    INGOT_BY_NAME = 1,
    INGOT_BY_INDEX = 2
} ingot_binding;

/* Made by the functions below. Its layout never changes. */
typedef struct ingot_argument {
    ingot_argument_kind kind;
    ingot_binding binding;
    ingot_type type;
    uint32_t flags;
    const char *name;
    int64_t index;
    const void *pointer;
    int64_t bytes;
    uint64_t bits;
} ingot_argument;

/* A pointer into the device's memory. The kernel may reach all of that allocation; going past it
 * is not checked, and can crash the process. */
INGOT_API ingot_argument ingot_buffer(const void *pointer);

/* The same, for a kernel that should stay within `bytes` of the pointer. A checked run reports it
 * if it does not. */
INGOT_API ingot_argument ingot_buffer_range(const void *pointer, int64_t bytes);

/* A scalar, copied now, whose type must be the parameter's. An integer of the other signedness
 * is taken if its value fits. */
INGOT_API ingot_argument ingot_value(ingot_type type, const void *value);

/* Raw bytes such as a struct, a vector or a short array, copied when the command is recorded.
 * Only their count is checked: at least one element, and at most 4096 as in Metal. */
INGOT_API ingot_argument ingot_bytes(const void *data, int64_t bytes);

/* The size of a `threadgroup` parameter's memory. */
INGOT_API ingot_argument ingot_threadgroup_memory(int64_t bytes);

INGOT_API ingot_argument ingot_texture_argument(ingot_texture *texture);

/* A sampler, copied when the command is recorded. NULL, like a slot left unbound, gives the
 * defaults. */
INGOT_API ingot_argument ingot_sampler_argument(const ingot_sampler_options *options);

/* Declares an allocation that the kernel reaches only through its device address. It binds to no
 * parameter and takes no position. */
INGOT_API ingot_argument ingot_uses(const void *pointer);

/* The same for a texture that the kernel reaches only through its ingot_texture_id(). The kernel
 * may read, sample and write it. */
INGOT_API ingot_argument ingot_uses_texture(ingot_texture *texture);

INGOT_API ingot_argument ingot_named(const char *name, ingot_argument argument);

/* Binds to [[buffer(index)]], [[threadgroup(index)]], [[texture(index)]], [[sampler(index)]] or
 * [[function_constant(index)]], according to the argument's kind and use. */
INGOT_API ingot_argument ingot_at(int64_t index, ingot_argument argument);

/* Values for a kernel's function constants, each bound by name or by index. */
typedef struct ingot_constants {
    size_t size;
    const ingot_argument *values;
    int64_t count;
} ingot_constants;

/* INGOT_VALUE(x)        a scalar expression, with its C type
 * INGOT_BYTES(object)   the bytes of a variable
 * INGOT_ARGS(...)       an array of arguments and its length, as ingot_dispatch() takes them
 * INGOT_CONSTANTS(...)  a pointer to an ingot_constants, for the call in which it stands */
#define INGOT_BYTES(object) ingot_bytes(&(object), (int64_t)sizeof(object))
#include <ingot/argument_macros.h>

#endif
