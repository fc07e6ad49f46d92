#ifndef RASTERISER_PICTURE_H
#define RASTERISER_PICTURE_H

#include <stdint.h>

/* Writes rows of sRGB pixels, three bytes each, as a PNG. A failure leaves an older file whole. */
void picture_write(const char *path, const uint8_t *pixels, uint32_t width, uint32_t height);

#endif
