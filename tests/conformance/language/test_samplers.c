/* Sampling, against filters worked out in double. */
#include "image.h"

#include <math.h>
#include <stdlib.h>

enum { PROBES = 2000 };

typedef struct probe {
    _Alignas(16) float position[4];
    int32_t offset[3];
    uint32_t layer;
    float results[5][4];
} probe;

typedef struct lookup {
    const image *source;
    const ingot_sampler_options *how;
    ingot_filter filter;
    int dimensions;
    double position[3];
    int offset[3];
    int layer;
} lookup;

static const char path[] = "tests/conformance/language/samplers.metal";

/* -1 for the border. */
static int address(ingot_address_mode mode, int index, int extent) {
    while (index < 0 || index >= extent) {
        if (mode == INGOT_ADDRESS_CLAMP_TO_EDGE) {
            index = index < 0 ? 0 : extent - 1;
        } else if (mode == INGOT_ADDRESS_REPEAT) {
            index += index < 0 ? extent : -extent;
        } else if (mode == INGOT_ADDRESS_MIRRORED_REPEAT) {
            index = index < 0 ? -1 - index : (2 * extent) - 1 - index;
        } else {
            return -1;
        }
    }
    return index;
}

static double fetch(const lookup *at, const int *indices, int component) {
    int slices = at->source->extent[2];
    int pixel[3] = {0, 0, at->layer < slices ? at->layer : slices - 1};
    for (int axis = 0; axis < at->dimensions; axis++) {
        ingot_address_mode mode = at->how->address[axis];
        pixel[axis] = address(mode, indices[axis], at->source->extent[axis]);
        if (pixel[axis] < 0) {
            int colour = mode == INGOT_ADDRESS_CLAMP_TO_BORDER ? (int)at->how->border_color : 0;
            bool opaque =
                colour != INGOT_BORDER_TRANSPARENT_BLACK || at->source->format->channels < 4;
            return component == 3 ? opaque : colour == INGOT_BORDER_OPAQUE_WHITE;
        }
    }
    return image_value(at->source, pixel[0], pixel[1], pixel[2], component);
}

static double sample(const lookup *at, int component) {
    bool linear = at->filter == INGOT_FILTER_LINEAR;
    double sum = 0;
    for (int corner = 0; corner < (linear ? 1 << at->dimensions : 1); corner++) {
        int indices[3] = {0};
        double weight = 1;
        for (int axis = 0; axis < at->dimensions; axis++) {
            double scale = at->how->pixel_coordinates ? 1 : at->source->extent[axis];
            double position = (at->position[axis] * scale) + at->offset[axis];
            indices[axis] = (int)floor(position - (0.5 * linear)) + (corner >> axis & 1);
            weight *= linear ? 1 - fabs(indices[axis] + 0.5 - position) : 1;
        }
        sum += weight * fetch(at, indices, component);
    }
    return sum;
}

static void check(lookup at, const float *result, double tolerance) {
    for (int c = 0; c < 4; c++) {
        if (!(fabs(result[c] - sample(&at, c)) <= tolerance)) {
            fail_msg("%dD, filter %d, mode %d at (%g, %g, %g): %g, not %g", at.dimensions,
                     at.filter, at.how->address[0], at.position[0], at.position[1], at.position[2],
                     result[c], sample(&at, c));
        }
    }
}

/* Positions are multiples of 2^-8, so they scale exactly and some lie on the edges of pixels. */
static probe *make_probes(double range) {
    probe *probes = shared_alloc(PROBES * sizeof *probes);
    random_state random = {7};
    for (probe *p = probes; p < probes + PROBES; p++) {
        for (int axis = 0; axis < 3; axis++) {
            p->position[axis] = (float)round(256 * random_uniform(&random, -range, range)) / 256;
            p->offset[axis] = (int32_t)random_between(&random, -8, 7) * ((p - probes) % 4 == 0);
        }
        p->layer = (uint32_t)random_between(&random, 0, 3);
    }
    return probes;
}

static void check_flat(const ingot_sampler_options *how, const image *images, const probe *p) {
    lookup at = {
        &images[0], how, how->mag_filter, 1, {p->position[0], p->position[1], p->position[2]},
        .layer = 0};
    check(at, p->results[0], 1e-5);
    for (int axis = 0; axis < 3; axis++) {
        at.offset[axis] = p->offset[axis];
    }
    at.layer = (int)p->layer;
    for (at.dimensions = 2; at.dimensions <= 3; at.dimensions++) {
        at.source = &images[at.dimensions - 1];
        at.filter = at.dimensions == 3 ? how->min_filter : how->mag_filter;
        check(at, p->results[at.dimensions - 1], 1e-5);
    }
}

static void samplers_as_arguments(void **state) {
    (void)state;
    image images[] = {image_create((ingot_texture_options){.type = INGOT_TEXTURE_1D,
                                                           .format = INGOT_RG16_SNORM,
                                                           .width = 5},
                                   true),
                      image_create((ingot_texture_options){.type = INGOT_TEXTURE_2D_ARRAY,
                                                           .format = INGOT_BGRA8_UNORM_SRGB,
                                                           .width = 6,
                                                           .height = 3,
                                                           .layers = 3},
                                   true),
                      image_create((ingot_texture_options){.type = INGOT_TEXTURE_3D,
                                                           .format = INGOT_RGBA32_FLOAT,
                                                           .width = 4,
                                                           .height = 7,
                                                           .depth = 3},
                                   true)};
    probe *probes = make_probes(2.5);
    ingot_kernel *kernel = kernel_from_file(path, "flat");
    for (int i = 0; i < 30; i++) {
        /* Zero and a coloured border may not be mixed. */
        ingot_address_mode first = (ingot_address_mode)(i % 5);
        ingot_sampler_options how = {
            .size = sizeof how,
            .pixel_coordinates = i >= 20 && i % 5 < 3,
            .mag_filter = (ingot_filter)(i / 5 % 2),
            .min_filter = (ingot_filter)(i / 10 % 2),
            .address = {first, i / 5 == 3 ? INGOT_ADDRESS_REPEAT : first, first},
            .border_color = (ingot_border_color)(i / 5 % 3)};
        assert_ok(ingot_dispatch(
            test_queue, kernel, ingot_threads(PROBES, 1, 1),
            INGOT_ARGS(ingot_at(0, ingot_buffer(probes)),
                       ingot_at(0, ingot_sampler_argument(i ? &how : NULL)),
                       ingot_named("line", ingot_texture_argument(images[0].texture)),
                       ingot_at(1, ingot_texture_argument(images[1].texture)),
                       ingot_at(2, ingot_texture_argument(images[2].texture)))));
        assert_ok(ingot_wait(test_queue));
        for (const probe *p = probes; p < probes + PROBES; p++) {
            check_flat(&how, images, p);
        }
    }
    ingot_sampler_options wrong = {.size = sizeof wrong, .address = {[1] = (ingot_address_mode)5}};
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1),
                                  INGOT_ARGS(ingot_at(0, ingot_sampler_argument(&wrong)))),
                   INGOT_ERROR_ARGUMENT, "how", "address[1] cannot be 5");
    for (int i = 0; i < 3; i++) {
        image_destroy(&images[i]);
    }
}

/* For each face, the directions of its outside, of its rows and of its columns. */
static const int face_axes[6][3][3] = {
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}};

enum { CUBE_SIDE = 32, CUBES = 2 };

/* Each pixel holds where its centre lies on a cube of side 2, and its layer. */
static void paint_cubes(float (*pixels)[4]) {
    for (int i = 0; i < CUBES * 6 * CUBE_SIDE * CUBE_SIDE; i++) {
        int slice = i / (CUBE_SIDE * CUBE_SIDE);
        int layer = slice / 6;
        const int(*axes)[3] = face_axes[slice % 6];
        int across = (2 * (i % CUBE_SIDE)) + 1 - CUBE_SIDE;
        int down = (2 * (i / CUBE_SIDE % CUBE_SIDE)) + 1 - CUBE_SIDE;
        for (int c = 0; c < 3; c++) {
            pixels[i][c] =
                (float)((CUBE_SIDE * axes[0][c]) + (across * axes[1][c]) + (down * axes[2][c])) /
                CUBE_SIDE;
        }
        pixels[i][3] = (float)layer;
    }
}

/* A linear filter gives the point itself. Within half a pixel of an edge it errs by a quarter of a
 * pixel at most; had it stopped at the edge, that would be half. */
static void check_cube(const probe *p) {
    double sizes[] = {fabsf(p->position[0]), fabsf(p->position[1]), fabsf(p->position[2])};
    double largest = fmax(fmax(sizes[0], sizes[1]), sizes[2]);
    int near_faces = 0;
    for (int c = 0; c < 3; c++) {
        near_faces += sizes[c] / largest > 1 - (1.0 / CUBE_SIDE);
    }
    for (int c = 0; c < 3; c++) {
        double point = p->position[c] / largest;
        double allowed = near_faces == 1 ? 0 : near_faces == 2 ? 0.5 / CUBE_SIDE : 1.0 / CUBE_SIDE;
        assert_true(fabs(p->results[3][c] - point) <= (1.0 / CUBE_SIDE) + 1e-5);
        assert_true(fabs(p->results[4][c] - point) <= allowed + 1e-5);
    }
    assert_true(p->results[3][3] == (p->layer > 0));
}

static void check_declared(const image *plane, const probe *p) {
    static const ingot_sampler_options tiling = {
        .address = {INGOT_ADDRESS_REPEAT, INGOT_ADDRESS_CLAMP_TO_BORDER},
        .border_color = INGOT_BORDER_OPAQUE_WHITE};
    static const ingot_sampler_options by_pixel = {
        .pixel_coordinates = true,
        .address = {INGOT_ADDRESS_CLAMP_TO_ZERO, INGOT_ADDRESS_CLAMP_TO_ZERO}};
    static const ingot_sampler_options plain = {0};
    double x = p->position[0];
    double y = p->position[1];
    check((lookup){plane, &tiling, INGOT_FILTER_LINEAR, 2, .position = {x, y}}, p->results[0],
          0x1p-11);
    check((lookup){plane, &by_pixel, INGOT_FILTER_NEAREST, 2, .position = {8 * x, 8 * y}},
          p->results[1], 0);
    int left = (int)floor((x * plane->extent[0]) - 0.5);
    int top = (int)floor((y * plane->extent[1]) - 0.5);
    const int corners[4][3] = {{left, top + 1}, {left + 1, top + 1}, {left + 1, top}, {left, top}};
    for (int i = 0; i < 4; i++) {
        assert_true(p->results[2][i] ==
                    fetch(&(lookup){plane, &plain, .dimensions = 2}, corners[i], 1));
    }
}

static void samplers_in_the_source(void **state) {
    (void)state;
    image plane = image_create(
        (ingot_texture_options){.format = INGOT_RGBA16_FLOAT, .width = 5, .height = 6}, true);
    image cubes = image_create((ingot_texture_options){.type = INGOT_TEXTURE_CUBE_ARRAY,
                                                       .format = INGOT_RGBA32_FLOAT,
                                                       .width = CUBE_SIDE,
                                                       .height = CUBE_SIDE,
                                                       .layers = CUBES},
                               true);
    paint_cubes((void *)cubes.pixels);
    probe *probes = make_probes(1.3);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(path, "declared"),
                             ingot_threads(PROBES, 1, 1),
                             INGOT_ARGS(ingot_buffer(probes), ingot_texture_argument(plane.texture),
                                        ingot_texture_argument(cubes.texture))));
    assert_ok(ingot_wait(test_queue));
    for (const probe *p = probes; p < probes + PROBES; p++) {
        check_declared(&plane, p);
        check_cube(p);
    }
    image_destroy(&plane);
    image_destroy(&cubes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samplers_as_arguments),
        cmocka_unit_test(samplers_in_the_source),
    };
    return RUN_ON_DEVICE(tests);
}
