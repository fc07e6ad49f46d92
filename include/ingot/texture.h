/* Textures and samplers. In a kernel, reads outside give zero and writes there are dropped. */
#ifndef INGOT_TEXTURE_H
#define INGOT_TEXTURE_H

#include <ingot/status.h>

/* X(constant, value, name, channels, a channel's type, normalised). The values are those of
 * MTLPixelFormat. Kernels see a normalised channel as a float from 0 (or -1) to 1, and an
 * sRGB colour as linear light. */
#define INGOT_PIXEL_FORMATS(X)                                          \
    X(INGOT_R8_UNORM, 10, "r8unorm", 1, INGOT_U8, true)                 \
    X(INGOT_R8_SNORM, 12, "r8snorm", 1, INGOT_I8, true)                 \
    X(INGOT_R8_UINT, 13, "r8uint", 1, INGOT_U8, false)                  \
    X(INGOT_R8_SINT, 14, "r8sint", 1, INGOT_I8, false)                  \
    X(INGOT_R16_UNORM, 20, "r16unorm", 1, INGOT_U16, true)              \
    X(INGOT_R16_SNORM, 22, "r16snorm", 1, INGOT_I16, true)              \
    X(INGOT_R16_UINT, 23, "r16uint", 1, INGOT_U16, false)               \
    X(INGOT_R16_SINT, 24, "r16sint", 1, INGOT_I16, false)               \
    X(INGOT_R16_FLOAT, 25, "r16float", 1, INGOT_F16, false)             \
    X(INGOT_RG8_UNORM, 30, "rg8unorm", 2, INGOT_U8, true)               \
    X(INGOT_RG8_SNORM, 32, "rg8snorm", 2, INGOT_I8, true)               \
    X(INGOT_RG8_UINT, 33, "rg8uint", 2, INGOT_U8, false)                \
    X(INGOT_RG8_SINT, 34, "rg8sint", 2, INGOT_I8, false)                \
    X(INGOT_R32_UINT, 53, "r32uint", 1, INGOT_U32, false)               \
    X(INGOT_R32_SINT, 54, "r32sint", 1, INGOT_I32, false)               \
    X(INGOT_R32_FLOAT, 55, "r32float", 1, INGOT_F32, false)             \
    X(INGOT_RG16_UNORM, 60, "rg16unorm", 2, INGOT_U16, true)            \
    X(INGOT_RG16_SNORM, 62, "rg16snorm", 2, INGOT_I16, true)            \
    X(INGOT_RG16_UINT, 63, "rg16uint", 2, INGOT_U16, false)             \
    X(INGOT_RG16_SINT, 64, "rg16sint", 2, INGOT_I16, false)             \
    X(INGOT_RG16_FLOAT, 65, "rg16float", 2, INGOT_F16, false)           \
    X(INGOT_RGBA8_UNORM, 70, "rgba8unorm", 4, INGOT_U8, true)           \
    X(INGOT_RGBA8_UNORM_SRGB, 71, "rgba8unorm_srgb", 4, INGOT_U8, true) \
    X(INGOT_RGBA8_SNORM, 72, "rgba8snorm", 4, INGOT_I8, true)           \
    X(INGOT_RGBA8_UINT, 73, "rgba8uint", 4, INGOT_U8, false)            \
    X(INGOT_RGBA8_SINT, 74, "rgba8sint", 4, INGOT_I8, false)            \
    X(INGOT_BGRA8_UNORM, 80, "bgra8unorm", 4, INGOT_U8, true)           \
    X(INGOT_BGRA8_UNORM_SRGB, 81, "bgra8unorm_srgb", 4, INGOT_U8, true) \
    X(INGOT_RG32_UINT, 103, "rg32uint", 2, INGOT_U32, false)            \
    X(INGOT_RG32_SINT, 104, "rg32sint", 2, INGOT_I32, false)            \
    X(INGOT_RG32_FLOAT, 105, "rg32float", 2, INGOT_F32, false)          \
    X(INGOT_RGBA16_UNORM, 110, "rgba16unorm", 4, INGOT_U16, true)       \
    X(INGOT_RGBA16_SNORM, 112, "rgba16snorm", 4, INGOT_I16, true)       \
    X(INGOT_RGBA16_UINT, 113, "rgba16uint", 4, INGOT_U16, false)        \
    X(INGOT_RGBA16_SINT, 114, "rgba16sint", 4, INGOT_I16, false)        \
    X(INGOT_RGBA16_FLOAT, 115, "rgba16float", 4, INGOT_F16, false)      \
    X(INGOT_RGBA32_UINT, 123, "rgba32uint", 4, INGOT_U32, false)        \
    X(INGOT_RGBA32_SINT, 124, "rgba32sint", 4, INGOT_I32, false)        \
    X(INGOT_RGBA32_FLOAT, 125, "rgba32float", 4, INGOT_F32, false)

#define INGOT_FORMAT_CONSTANT_(constant, value, ...) constant = (value),
typedef enum ingot_pixel_format { INGOT_PIXEL_FORMATS(INGOT_FORMAT_CONSTANT_) } ingot_pixel_format;
#undef INGOT_FORMAT_CONSTANT_

/* Owned by the library. Later releases may add members at the end. */
typedef struct ingot_pixel_format_info {
    ingot_pixel_format format;
    const char *name;
    int64_t channels;
    ingot_type channel_type;
    bool normalized;
} ingot_pixel_format_info;

/* Entry `index` of the list of formats, or NULL past its end. */
INGOT_API const ingot_pixel_format_info *ingot_pixel_format_list(int64_t index);

typedef enum ingot_texture_type {
    INGOT_TEXTURE_2D = 0,
    INGOT_TEXTURE_1D = 1,
    INGOT_TEXTURE_3D = 2,
    INGOT_TEXTURE_1D_ARRAY = 3,
    INGOT_TEXTURE_2D_ARRAY = 4,
    INGOT_TEXTURE_CUBE = 5, /* six square faces: +X, -X, +Y, -Y, +Z, -Z */
    INGOT_TEXTURE_CUBE_ARRAY = 6
} ingot_texture_type;

/* The limits are Metal's. An extent that the type lacks is 0 or 1. */
typedef struct ingot_texture_options {
    size_t size;
    ingot_pixel_format format;
    ingot_texture_type type;
    int64_t width; /* from 1 to 16384, or to 2048 in a 3D texture */
    int64_t height;
    int64_t depth;  /* of a 3D texture, from 1 to 2048 */
    int64_t layers; /* of an array, from 1 to 2048 */
} ingot_texture_options;

/* The format and the type's extents are required. A new texture has one mipmap level, and reads as
 * zero. */
INGOT_API ingot_status ingot_texture_create(ingot_device *device,
                                            const ingot_texture_options *options,
                                            ingot_texture **texture);
INGOT_API void ingot_texture_destroy(ingot_texture *texture);

/* What a texture member of a struct holds when the struct lies in a buffer, as in Metal's argument
 * buffers. It is never 0, and holds for the life of the texture. A dispatch that reaches a texture
 * only through its id must declare it with ingot_uses_texture(). */
INGOT_API ingot_status ingot_texture_id(const ingot_texture *texture, uint64_t *id);

/* Record a copy of the whole texture from or to a buffer of the device, whose rows are `row_bytes`
 * apart; 0 means that they are packed. Slices, faces and layers follow one another with no gap. */
INGOT_API ingot_status ingot_copy_to_texture(ingot_queue *queue, ingot_texture *destination,
                                             const void *source, int64_t row_bytes);
INGOT_API ingot_status ingot_copy_from_texture(ingot_queue *queue, void *destination,
                                               int64_t row_bytes, ingot_texture *source);

typedef enum ingot_filter { INGOT_FILTER_NEAREST = 0, INGOT_FILTER_LINEAR = 1 } ingot_filter;

typedef enum ingot_address_mode {
    INGOT_ADDRESS_CLAMP_TO_EDGE = 0,
    INGOT_ADDRESS_CLAMP_TO_ZERO = 1,
    INGOT_ADDRESS_CLAMP_TO_BORDER = 2,
    INGOT_ADDRESS_REPEAT = 3,
    INGOT_ADDRESS_MIRRORED_REPEAT = 4
} ingot_address_mode;

typedef enum ingot_border_color {
    INGOT_BORDER_TRANSPARENT_BLACK = 0,
    INGOT_BORDER_OPAQUE_BLACK = 1,
    INGOT_BORDER_OPAQUE_WHITE = 2
} ingot_border_color;

/* For a kernel's `sampler` parameter; see ingot_sampler_argument(). The defaults are Metal's. */
typedef struct ingot_sampler_options {
    size_t size;
    bool pixel_coordinates; /* positions count pixels, rather than run from 0 to 1 */
    ingot_filter mag_filter;
    ingot_filter min_filter;       /* used when the kernel asks for a level above 0 */
    ingot_address_mode address[3]; /* along x, y and z */
    ingot_border_color border_color;
} ingot_sampler_options;

#endif
