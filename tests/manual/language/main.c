#include "harness.h"

static ingot_texture *row_of(int64_t width) {
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_R32_FLOAT, .width = width, .height = 1};
    ingot_texture *texture = NULL;
    ingot_texture_create(device, &options, &texture);
    return texture;
}

static void shade_with(ingot_texture *texture) {
    struct {
        uint64_t colour;
        _Alignas(16) float tint[4];
    } *material = shared(sizeof *material);
    ingot_kernel *shade = kernel_of("shade.metal", "shade");
    ingot_grid grid = ingot_threads(1, 1, 1);
    material->tint[0] = 3;
    /* SAMPLE: ingot_texture_id */
    EXPECT(material->tint[0] == 24);
}

int main(void) {
    enum { width = 4, height = 1 };
    start();
    ingot_kernel *resize = kernel_of("resize.metal", "resize");
    ingot_texture *source = row_of(2);
    ingot_texture *destination = row_of(width);
    float *pixels = shared(width * sizeof *pixels);
    pixels[1] = 8;
    ingot_copy_to_texture(queue, source, pixels, 0);
    /* SAMPLE: ingot_sampler_options */
    ingot_copy_from_texture(queue, pixels, 0, destination);
    EXPECT(pixels[1] == 2 && pixels[2] == 6);
    shade_with(source);
}
