/* A texture together with a copy of its pixels that the host can reach. */
#ifndef INGOT_TESTS_LANGUAGE_IMAGE_H
#define INGOT_TESTS_LANGUAGE_IMAGE_H

#include "channel.h"
#include "support/device.h"

typedef struct image {
    ingot_texture *texture;
    const ingot_pixel_format_info *format;
    int extent[3]; /* the last counts slices, layers or faces */
    int64_t bytes;
    unsigned char *pixels;
} image;

/* Filled with random bits, or with numbers from -1 to 1 if they are floats and `tame`. */
image image_create(ingot_texture_options options, bool tame);
void image_destroy(image *self);

/* Waits for the queue, and brings `pixels` up to date. */
void image_download(image *self);

/* Components are in a kernel's order, red first. */
channel image_channel(const image *self, int component);
uint32_t image_field(const image *self, int x, int y, int slice, int component);

/* What a kernel reads there, in a component that the format may lack. */
double image_value(const image *self, int x, int y, int slice, int component);

#endif
