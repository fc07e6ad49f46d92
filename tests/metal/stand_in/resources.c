/* MTLBuffer, MTLTexture, MTLSamplerState and their descriptors. */
#include "metal.h"

#include "base/integer.h"
#include "base/thread.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Changing the protection of more would take longer than the tests' work. */
enum { LARGEST_GUARDED = 1 << 20 };

enum { STORAGE_SHARED = 0, STORAGE_PRIVATE = 2, STORAGE_SHIFT = 4 };
enum { TEXTURE_1D, TEXTURE_1D_ARRAY, TEXTURE_2D, TEXTURE_2D_ARRAY, CUBE = 5, CUBE_ARRAY = 6 };
enum { RGBA8_UNORM = 70, PIXELS_AT = 256, UNDEFINED_BYTE = 0xA5 };

static mutex residency = PTHREAD_MUTEX_INITIALIZER;
static _Atomic word allocated;

word allocated_bytes(void) {
    return allocated;
}

static word page_bytes(void) {
    return (word)sysconf(_SC_PAGESIZE);
}

static void change_users(resource *self, int change) {
    mutex_lock(&residency);
    self->users += change;
    if (self->guarded && self->users == (change > 0)) {
        mprotect(self->gpu, self->mapped_bytes, self->users ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
    mutex_unlock(&residency);
}

void resource_enter(resource *self) {
    change_users(self, 1);
}

void resource_leave(resource *self) {
    change_users(self, -1);
}

static char *map_pages(size_t bytes, int sharing) {
    char *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    RULE(pages != MAP_FAILED, "the host is out of memory");
    madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

/* Only a shared mapping can have a second address. */
static char *second_address(char *pages, size_t bytes) {
    char *again = mremap(pages, 0, bytes, MREMAP_MAYMOVE);
    return again == MAP_FAILED ? NULL : again;
}

static void adopt_pages(resource *self, char *pages, size_t bytes, bool guarded) {
    self->gpu = pages;
    self->mapped_bytes = bytes;
    self->guarded = guarded;
    allocated += bytes;
    if (guarded) {
        mprotect(pages, bytes, PROT_NONE);
    }
}

static void destroy_resource(void *ended) {
    resource *self = ended;
    if (self->mapped_bytes > 0) {
        munmap(self->gpu, self->mapped_bytes);
        allocated -= self->mapped_bytes;
    }
}

static buffer_object *buffer_of_length(word length) {
    RULE(length > 0, "a buffer cannot be empty");
    RULE(length <= longest_buffer(), "a buffer of %lu bytes is over maxBufferLength", length);
    buffer_object *self = class_new(&buffer_class);
    self->length = length;
    return self;
}

void *new_buffer(void *device, const selector *name, word length, word options) {
    (void)device, (void)name;
    bool is_private = options == STORAGE_PRIVATE << STORAGE_SHIFT;
    RULE(is_private || options == STORAGE_SHARED, "the resource options %lu are not known",
         options);
    buffer_object *self = buffer_of_length(length);
    bool guarded = length <= LARGEST_GUARDED;
    bool has_two = guarded && !is_private;
    char *pages = map_pages(length, has_two ? MAP_SHARED : MAP_PRIVATE);
    self->contents = is_private ? NULL : pages;
    adopt_pages(&self->memory, has_two ? second_address(pages, length) : pages, length, guarded);
    return self;
}

void *new_buffer_over(void *device, const selector *name, char *pages, word length, word options,
                      void *deallocator) {
    (void)device, (void)name;
    RULE((uintptr_t)pages % page_bytes() == 0 && length % page_bytes() == 0,
         "the %lu bytes at %p of a buffer with no copy are not whole pages", length, (void *)pages);
    RULE(options == STORAGE_SHARED, "a buffer with no copy must be shared");
    RULE(!deallocator, "a deallocator needs a block");
    if (msync(pages, length, MS_ASYNC) != 0) {
        return NULL;
    }
    buffer_object *self = buffer_of_length(length);
    char *again = second_address(pages, length);
    self->contents = pages;
    self->is_borrowed = true;
    adopt_pages(&self->memory, again ? again : pages, again ? length : 0, false);
    return self;
}

static void *buffer_contents(buffer_object *self) {
    RULE(self->contents, "a private buffer has no contents");
    return self->contents;
}

static void destroy_buffer(void *ended) {
    buffer_object *self = ended;
    if (self->contents && !self->is_borrowed && self->contents != self->memory.gpu) {
        munmap(self->contents, self->length);
    }
    destroy_resource(self);
}

const object_class buffer_class = {.name = "MTLBuffer",
                                   .bytes = sizeof(buffer_object),
                                   .methods =
                                       (const method[]){METHOD("contents", "^v@:", buffer_contents),
                                                        GETTER("gpuAddress", "Q", resource, gpu),
                                                        {0}},
                                   .destroy = destroy_buffer};

typedef struct texture_descriptor {
    object base;
    texture_shape shape;
} texture_descriptor;

static void *new_texture_descriptor(const object_class *kind) {
    texture_descriptor *self = class_new(kind);
    self->shape =
        (texture_shape){TEXTURE_2D, RGBA8_UNORM, {1, 1, 1}, 1, STORAGE_SHARED, SHADER_READ};
    return self;
}

const object_class texture_descriptor_class = {
    .name = "MTLTextureDescriptor",
    .bytes = sizeof(texture_descriptor),
    .methods = (const method[]){SETTER("setTextureType:", "Q", texture_descriptor, shape.type),
                                SETTER("setPixelFormat:", "Q", texture_descriptor, shape.format),
                                SETTER("setWidth:", "Q", texture_descriptor, shape.size.width),
                                SETTER("setHeight:", "Q", texture_descriptor, shape.size.height),
                                SETTER("setDepth:", "Q", texture_descriptor, shape.size.depth),
                                SETTER("setArrayLength:", "Q", texture_descriptor, shape.layers),
                                SETTER("setStorageMode:", "Q", texture_descriptor, shape.storage),
                                SETTER("setUsage:", "Q", texture_descriptor, shape.usage),
                                {0}},
    .class_methods = (const method[]){METHOD("new", "@@:", new_texture_descriptor), {0}}};

word texture_type_number(ingot_texture_type type) {
    static const word numbers[] = {TEXTURE_2D,       TEXTURE_1D, TEXTURE_3D, TEXTURE_1D_ARRAY,
                                   TEXTURE_2D_ARRAY, CUBE,       CUBE_ARRAY};
    return numbers[type];
}

static void check_shape(const texture_shape *shape) {
    word type = shape->type;
    extent size = shape->size;
    bool is_array = type == TEXTURE_1D_ARRAY || type == TEXTURE_2D_ARRAY || type == CUBE_ARRAY;
    word side = type == TEXTURE_3D ? 2048 : 16384;
    RULE(type <= TEXTURE_3D && type != 4, "the texture type %lu is not known", type);
    RULE(size.width - 1 < side && size.height - 1 < (type <= TEXTURE_1D_ARRAY ? 1 : side) &&
             size.depth - 1 < (type == TEXTURE_3D ? side : 1) &&
             shape->layers - 1 < (is_array ? 2048 : 1),
         "a texture of type %lu cannot be %lu x %lu x %lu with %lu layers", type, size.width,
         size.height, size.depth, shape->layers);
    RULE((type != CUBE && type != CUBE_ARRAY) || size.width == size.height, "a cube is not square");
    RULE(shape->storage == STORAGE_SHARED || shape->storage == STORAGE_PRIVATE,
         "the storage mode %lu is not known", shape->storage);
}

static word bytes_of_pixel(word format) {
    for (int64_t i = 0; ingot_pixel_format_list(i); i++) {
        const ingot_pixel_format_info *known = ingot_pixel_format_list(i);
        if (known->format == format) {
            return (word)(known->channels * ingot_type_size(known->channel_type));
        }
    }
    broken_rule("the pixel format %lu is not known", format);
}

void *new_texture(void *device, const selector *name, void *descriptor) {
    (void)device, (void)name;
    RULE(descriptor, "a texture needs a descriptor");
    texture_shape shape =
        ((texture_descriptor *)expect(descriptor, &texture_descriptor_class))->shape;
    check_shape(&shape);
    word pixel = bytes_of_pixel(shape.format);
    word slices = shape.layers * (shape.type == CUBE || shape.type == CUBE_ARRAY ? 6 : 1);
    word image = pixel * shape.size.width * shape.size.height;
    word bytes = PIXELS_AT + (image * shape.size.depth * slices);
    if (bytes > longest_buffer()) {
        return NULL;
    }
    texture_object *self = class_new(&texture_class);
    char *pages = memset(map_pages(bytes, MAP_PRIVATE), UNDEFINED_BYTE, bytes);
    self->shape = shape;
    self->pixel_bytes = pixel;
    self->slices = slices;
    self->layout = (ingot_abi_texture){.pixels = (uintptr_t)pages + PIXELS_AT,
                                       .row_bytes = pixel * shape.size.width,
                                       .slice_bytes = image,
                                       .width = (unsigned)shape.size.width,
                                       .height = (unsigned)shape.size.height,
                                       .depth = (unsigned)(shape.size.depth * slices),
                                       .format = (unsigned)shape.format};
    memcpy(pages, &self->layout, sizeof self->layout);
    adopt_pages(&self->memory, pages, bytes, bytes <= LARGEST_GUARDED);
    return self;
}

const object_class texture_class = {
    .name = "MTLTexture",
    .bytes = sizeof(texture_object),
    .methods = (const method[]){GETTER("gpuResourceID", "{MTLResourceID=Q}", resource, gpu), {0}},
    .destroy = destroy_resource};

typedef struct sampler_descriptor {
    object base;
    bool counts_pixels;
    word filters[2]; /* to magnify and to minify */
    word modes[3];
    word border;
} sampler_descriptor;

static void set_normalized(sampler_descriptor *self, const selector *name, bool normalized) {
    (void)name;
    self->counts_pixels = !normalized;
}

const object_class sampler_descriptor_class = {
    .name = "MTLSamplerDescriptor",
    .bytes = sizeof(sampler_descriptor),
    .methods = (const method[]){METHOD("setNormalizedCoordinates:", "v@:B", set_normalized),
                                SETTER("setMagFilter:", "Q", sampler_descriptor, filters[0]),
                                SETTER("setMinFilter:", "Q", sampler_descriptor, filters[1]),
                                SETTER("setSAddressMode:", "Q", sampler_descriptor, modes[0]),
                                SETTER("setTAddressMode:", "Q", sampler_descriptor, modes[1]),
                                SETTER("setRAddressMode:", "Q", sampler_descriptor, modes[2]),
                                SETTER("setBorderColor:", "Q", sampler_descriptor, border),
                                {0}},
    .class_methods = (const method[]){METHOD("new", "@@:", class_new), {0}}};

const object_class sampler_class = {.name = "MTLSamplerState", .bytes = sizeof(sampler_object)};

void *new_sampler(void *device, const selector *name, void *descriptor) {
    (void)device, (void)name;
    /* By MTLSamplerAddressMode. The kernels here lack its mirror that clamps. */
    static const int modes[] = {INGOT_ADDRESS_CLAMP_TO_EDGE, -1,
                                INGOT_ADDRESS_REPEAT,        INGOT_ADDRESS_MIRRORED_REPEAT,
                                INGOT_ADDRESS_CLAMP_TO_ZERO, INGOT_ADDRESS_CLAMP_TO_BORDER};
    const sampler_descriptor *given = expect(descriptor, &sampler_descriptor_class);
    RULE(given && given->filters[0] <= 1 && given->filters[1] <= 1 && given->border <= 2,
         "a sampler's filter or border is not known");
    sampler_object *self = class_new(&sampler_class);
    self->slot = given->counts_pixels | given->filters[0] << 8 | given->filters[1] << 16 |
                 given->border << 48;
    for (int axis = 0; axis < 3; axis++) {
        word mode = given->modes[axis];
        RULE(mode < COUNT_OF(modes) && modes[mode] >= 0, "the address mode %lu is not known", mode);
        self->slot |= (uint64_t)modes[mode] << (24 + (8 * axis));
    }
    return self;
}
