/* MTLBlitCommandEncoder, with the rules that hold on macOS. */
#include "metal.h"

#include <string.h>

typedef struct range {
    word location;
    word length;
} range;

typedef struct origin {
    word x;
    word y;
    word z;
} origin;

/* Rows of bytes, filled with `value` if there is no source. */
typedef struct blit {
    operation base;
    char *to;
    const char *from;
    word to_pitch;
    word from_pitch;
    word row_bytes;
    word rows;
    unsigned char value;
} blit;

static void run_blit(operation *work, cpu_executor *executor) {
    (void)executor;
    const blit *self = (blit *)work;
    for (word row = 0; row < self->rows; row++) {
        char *to = self->to + (row * self->to_pitch);
        if (self->from) {
            memcpy(to, self->from + (row * self->from_pitch), self->row_bytes);
        } else {
            memset(to, self->value, self->row_bytes);
        }
    }
}

static void add_blit(encoder_object *self, blit work, void *first, void *second) {
    blit *added = operation_add(self->commands, self, sizeof *added, run_blit);
    work.base = added->base;
    *added = work;
    operation_use(&added->base, first);
    operation_use(&added->base, second);
}

static char *bytes_of(void *given, word offset, word count, word multiple) {
    const buffer_object *buffer = expect(given, &buffer_class);
    RULE(buffer, "a blit needs a buffer");
    RULE(offset % multiple == 0 && count % multiple == 0,
         "a blit's offset %lu or size %lu is not a multiple of %lu", offset, count, multiple);
    RULE(count > 0 && offset <= buffer->length && count <= buffer->length - offset,
         "a blit of %lu bytes at %lu does not lie in a buffer of %lu", count, offset,
         buffer->length);
    return buffer->memory.gpu + offset;
}

static void fill(encoder_object *self, const selector *name, void *buffer, range bytes,
                 unsigned char value) {
    (void)name;
    char *to = bytes_of(buffer, bytes.location, bytes.length, 4);
    add_blit(self, (blit){.to = to, .row_bytes = bytes.length, .rows = 1, .value = value}, buffer,
             NULL);
}

static void copy(encoder_object *self, const selector *name, void *source, word source_offset,
                 void *destination, word destination_offset, word size) {
    (void)name;
    char *from = bytes_of(source, source_offset, size, 4);
    char *to = bytes_of(destination, destination_offset, size, 4);
    RULE(source != destination || from + size <= to || to + size <= from, "a blit overlaps itself");
    add_blit(self, (blit){.to = to, .from = from, .row_bytes = size, .rows = 1}, source,
             destination);
}

/* One image of a texture, and its rows in a buffer. */
typedef struct pixel_copy {
    void *buffer;
    word offset;
    word row_bytes;
    word image_bytes;
    void *texture;
    word slice;
    word level;
    origin corner;
    extent size;
} pixel_copy;

static void copy_pixels(encoder_object *self, pixel_copy asked, bool to_texture) {
    const texture_object *texture = expect(asked.texture, &texture_class);
    RULE(texture, "a blit needs a texture");
    extent whole = texture->shape.size;
    word pixel = texture->pixel_bytes;
    word longest = pixel * (texture->shape.type == TEXTURE_3D ? 2048 : 16384);
    RULE(asked.level == 0 && asked.slice < texture->slices,
         "the texture has no slice %lu at level %lu", asked.slice, asked.level);
    RULE(asked.size.width > 0 && asked.corner.x + asked.size.width <= whole.width &&
             asked.size.height > 0 && asked.corner.y + asked.size.height <= whole.height &&
             asked.corner.z < whole.depth,
         "a blit's region does not lie in its texture");
    RULE(asked.size.depth == 1 && asked.image_bytes == 0, "a blit here takes one image at a time");
    RULE(asked.row_bytes % pixel == 0 && asked.row_bytes >= asked.size.width * pixel &&
             asked.row_bytes <= longest,
         "rows cannot be %lu bytes apart for %lu pixels of %lu", asked.row_bytes, asked.size.width,
         pixel);
    char *rows = bytes_of(asked.buffer, asked.offset, asked.row_bytes * asked.size.height, pixel);
    const ingot_abi_texture *layout = &texture->layout;
    char *pixels = (char *)(uintptr_t)layout->pixels +
                   ((asked.slice + asked.corner.z) * layout->slice_bytes) +
                   (asked.corner.y * layout->row_bytes) + (asked.corner.x * pixel);
    blit work = {.to = to_texture ? pixels : rows,
                 .from = to_texture ? rows : pixels,
                 .to_pitch = to_texture ? layout->row_bytes : asked.row_bytes,
                 .from_pitch = to_texture ? asked.row_bytes : layout->row_bytes,
                 .row_bytes = asked.size.width * pixel,
                 .rows = asked.size.height};
    add_blit(self, work, asked.buffer, asked.texture);
}

static void copy_to_texture(encoder_object *self, const selector *name, void *buffer, word offset,
                            word row_bytes, word image_bytes, extent size, void *texture,
                            word slice, word level, origin corner) {
    (void)name;
    copy_pixels(
        self,
        (pixel_copy){buffer, offset, row_bytes, image_bytes, texture, slice, level, corner, size},
        true);
}

static void copy_from_texture(encoder_object *self, const selector *name, void *texture, word slice,
                              word level, origin corner, extent size, void *buffer, word offset,
                              word row_bytes, word image_bytes) {
    (void)name;
    copy_pixels(
        self,
        (pixel_copy){buffer, offset, row_bytes, image_bytes, texture, slice, level, corner, size},
        false);
}

const object_class blit_encoder_class = {
    .name = "MTLBlitCommandEncoder",
    .bytes = sizeof(encoder_object),
    .methods =
        (const method[]){
            METHOD("fillBuffer:range:value:", "v@:@{_NSRange=QQ}C", fill),
            METHOD("copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", "v@:@Q@QQ",
                   copy),
            METHOD("copyFromBuffer:sourceOffset:sourceBytesPerRow:sourceBytesPerImage:sourceSize:"
                   "toTexture:destinationSlice:destinationLevel:destinationOrigin:",
                   "v@:@QQQ{?=QQQ}@QQ{?=QQQ}", copy_to_texture),
            METHOD("copyFromTexture:sourceSlice:sourceLevel:sourceOrigin:sourceSize:toBuffer:"
                   "destinationOffset:destinationBytesPerRow:destinationBytesPerImage:",
                   "v@:@QQ{?=QQQ}{?=QQQ}@QQQ", copy_from_texture),
            {0}},
    .inherited = encoder_methods,
    .destroy = encoder_destroy};
