/* Reading and writing textures of each format and type. */
#include "image.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 19, HEIGHT = 7 };

typedef union number {
    float real;
    int32_t integer;
    uint32_t natural;
} number;

static const char path[] = "tests/conformance/language/textures.metal";

static double value_of(channel format, number value) {
    return format.coding == UNSIGNED ? (double)value.natural
           : format.coding == SIGNED ? (double)value.integer
                                     : (double)value.real;
}

static number choose_value(channel format, random_state *random) {
    static const float specials[] = {0, 1, -1, 70000, 1e-7F, INFINITY, -INFINITY, NAN};
    if (format.coding == UNSIGNED || format.coding == SIGNED) {
        return (number){.integer = (int32_t)random_bits(random) >> random_between(random, 0, 31)};
    }
    int64_t pick = random_between(random, 0, 63);
    return (number){pick < 8 ? specials[pick] : (float)random_uniform(random, -1.2, 1.2)};
}

typedef number framed_values[HEIGHT + 2][WIDTH + 2][4];

static void check_reads(const image *source, framed_values read) {
    for (int i = 0; i < (HEIGHT + 2) * (WIDTH + 2) * 4; i++) {
        int c = i % 4;
        int x = (i / 4 % (WIDTH + 2)) - 1;
        int y = (i / 4 / (WIDTH + 2)) - 1;
        channel format = image_channel(source, c);
        double value = value_of(format, read[y + 1][x + 1][c]);
        if (x < 0 || y < 0 || x == WIDTH || y == HEIGHT) {
            assert_true(value == 0);
        } else if (c >= source->format->channels) {
            assert_true(value == (c == 3));
        } else {
            check_decoded(format, image_field(source, x, y, 0, c), value);
        }
    }
}

static void check_format(ingot_pixel_format format) {
    image subject = image_create(
        (ingot_texture_options){.format = format, .width = WIDTH, .height = HEIGHT}, false);
    channel first = image_channel(&subject, 0);
    framed_values written;
    random_state random = {6};
    for (int i = 0; i < (HEIGHT + 2) * (WIDTH + 2) * 4; i++) {
        written[i / 4 / (WIDTH + 2)][i / 4 % (WIDTH + 2)][i % 4] = choose_value(first, &random);
    }
    void *values = memcpy(shared_alloc(sizeof written), written, sizeof written);
    const char *name = first.coding == UNSIGNED ? "exchange_uint"
                       : first.coding == SIGNED ? "exchange_int"
                                                : "exchange_float";
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(path, name), ingot_threads(WIDTH + 2, HEIGHT + 2, 1),
        INGOT_ARGS(ingot_texture_argument(subject.texture), ingot_buffer(values))));
    assert_ok(ingot_wait(test_queue));
    check_reads(&subject, values);
    image_download(&subject);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        for (int c = 0; c < subject.format->channels; c++) {
            double value = value_of(first, written[(i / WIDTH) + 1][(i % WIDTH) + 1][c]);
            check_encoded(image_channel(&subject, c), value,
                          image_field(&subject, i % WIDTH, i / WIDTH, 0, c));
        }
    }
    image_destroy(&subject);
}

static void every_format_inside_and_outside(void **state) {
    (void)state;
    for (int i = 0; ingot_pixel_format_list(i); i++) {
        check_format(ingot_pixel_format_list(i)->format);
    }
}

static void every_type(void **state) {
    (void)state;
    enum { TYPES = 6 };
    const ingot_texture_options shapes[TYPES] = {
        {.type = INGOT_TEXTURE_1D, .width = 7},
        {.type = INGOT_TEXTURE_3D, .width = 5, .height = 3, .depth = 4},
        {.type = INGOT_TEXTURE_1D_ARRAY, .width = 6, .layers = 9},
        {.type = INGOT_TEXTURE_2D_ARRAY, .width = 3, .height = 5, .layers = 8},
        {.type = INGOT_TEXTURE_CUBE, .width = 4, .height = 4},
        {.type = INGOT_TEXTURE_CUBE_ARRAY, .width = 3, .height = 3, .layers = 2}};
    image images[TYPES];
    unsigned char *before[TYPES];
    uint32_t *sizes = shared_alloc(8 * sizeof *sizes);
    ingot_argument arguments[TYPES + 1] = {[TYPES] = ingot_buffer(sizes)};
    for (int i = 0; i < TYPES; i++) {
        ingot_texture_options options = shapes[i];
        options.format = INGOT_RG8_UINT;
        images[i] = image_create(options, false);
        before[i] =
            memcpy(shared_alloc(images[i].bytes), images[i].pixels, (size_t)images[i].bytes);
        arguments[i] = ingot_texture_argument(images[i].texture);
    }
    ingot_kernel *kernel = kernel_from_file(path, "increment");
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(8, 6, 21), arguments, TYPES + 1));
    for (int i = 0; i < TYPES; i++) {
        image_download(&images[i]);
        for (int64_t j = 0; j < images[i].bytes; j++) {
            assert_int_equal(images[i].pixels[j], before[i][j] + (before[i][j] < 255));
        }
    }
    assert_memory_equal(sizes, ((uint32_t[]){5, 3, 4, 7, 9, 8, 2, false}), 8 * sizeof *sizes);

    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(8, 6, 21),
                             INGOT_ARGS(ingot_at(0, ingot_buffer(sizes)))));
    assert_ok(ingot_wait(test_queue));
    assert_memory_equal(sizes, ((uint32_t[]){0, 0, 0, 0, 0, 0, 0, true}), 8 * sizeof *sizes);

    assert_refused(ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1),
                                  INGOT_ARGS(ingot_at(0, arguments[1]))),
                   INGOT_ERROR_ARGUMENT, "line", "texture3d");
    for (int i = 0; i < TYPES; i++) {
        image_destroy(&images[i]);
    }
}

static void atomics_on_pixels(void **state) {
    (void)state;
    enum { THREADS = 3000 };
    image counts = image_create(
        (ingot_texture_options){.format = INGOT_R32_UINT, .width = 2, .height = 2}, false);
    image greatest = image_create(
        (ingot_texture_options){.format = INGOT_RG32_UINT, .width = 2, .height = 1}, false);
    memset(greatest.pixels, 0, (size_t)greatest.bytes);
    uint32_t expected[2][2];
    memcpy(expected, counts.pixels, sizeof expected);
    for (uint32_t i = 0; i < THREADS; i++) {
        if (i % 3 < 2) {
            expected[0][i % 3] += i;
            expected[1][i % 3] += 2;
        }
    }
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(path, "tally"),
                             ingot_threads(THREADS, 1, 1),
                             INGOT_ARGS(ingot_texture_argument(counts.texture),
                                        ingot_texture_argument(greatest.texture))));
    image_download(&counts);
    image_download(&greatest);
    assert_memory_equal(counts.pixels, expected, sizeof expected);
    const uint32_t last[] = {~(THREADS - 3U), THREADS - 3, ~(THREADS - 2U), THREADS - 2};
    assert_memory_equal(greatest.pixels, last, sizeof last);
    image_destroy(&counts);
    image_destroy(&greatest);
}

typedef struct addition {
    image first, second, sum;
} addition;

static addition addition_create(void) {
    ingot_texture_options bytes = {.format = INGOT_RGBA8_UNORM, .width = WIDTH, .height = HEIGHT};
    ingot_texture_options floats = {.format = INGOT_RGBA32_FLOAT, .width = WIDTH, .height = HEIGHT};
    return (addition){image_create(bytes, true), image_create(floats, true),
                      image_create(floats, true)};
}

/* The sum is 1 more than that of the two. */
static void check_and_destroy(addition all) {
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++) {
        int x = i / 4 % WIDTH;
        int y = i / 4 / WIDTH;
        double expected =
            1 + image_value(&all.first, x, y, 0, i % 4) + image_value(&all.second, x, y, 0, i % 4);
        assert_true(fabs(image_value(&all.sum, x, y, 0, i % 4) - expected) < 1e-6);
    }
    image_destroy(&all.first);
    image_destroy(&all.second);
    image_destroy(&all.sum);
}

/* One id comes from the host, and one from a kernel. */
static void textures_in_a_buffer(void **state) {
    (void)state;
    addition all = addition_create();
    struct {
        uint32_t count;
        uint64_t sources[3];
        uint64_t sum;
    } *layers = shared_alloc(sizeof *layers);
    layers->count = 3;
    assert_ok(ingot_texture_id(all.first.texture, &layers->sources[0]));
    assert_ok(ingot_texture_id(all.sum.texture, &layers->sum));
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(path, "place_layer"), ingot_threads(1, 1, 1),
        INGOT_ARGS(ingot_buffer(layers), ingot_texture_argument(all.second.texture))));
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(path, "add_layers"), ingot_threads(WIDTH, HEIGHT, 1),
        INGOT_ARGS(ingot_buffer(layers), ingot_uses_texture(all.first.texture),
                   ingot_uses_texture(all.second.texture), ingot_uses_texture(all.sum.texture))));
    image_download(&all.sum);
    uint64_t id = 0;
    assert_ok(ingot_texture_id(all.second.texture, &id));
    assert_int_equal(layers->sources[1], id);
    check_and_destroy(all);
}

static void arrays_of_textures_and_samplers(void **state) {
    (void)state;
    addition all = addition_create();
    ingot_sampler_options by_pixel = {.size = sizeof by_pixel, .pixel_coordinates = true};
    ingot_sampler_options normalised = {.size = sizeof normalised};
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(path, "add_arrays"), ingot_threads(WIDTH, HEIGHT, 1),
        INGOT_ARGS(ingot_at(0, ingot_texture_argument(all.first.texture)),
                   ingot_named("sources[1]", ingot_texture_argument(all.second.texture)),
                   ingot_at(2, ingot_texture_argument(all.sum.texture)),
                   ingot_at(0, ingot_sampler_argument(&by_pixel)),
                   ingot_at(1, ingot_sampler_argument(&normalised)),
                   ingot_at(0, INGOT_VALUE(2U)))));
    image_download(&all.sum);
    check_and_destroy(all);
}

static void impossible_shapes_are_refused(void **state) {
    (void)state;
    static const struct {
        ingot_texture_options options;
        ingot_status status;
        const char *phrase;
    } cases[] = {
        {{.width = 4, .height = 4, .depth = 2}, INGOT_ERROR_ARGUMENT, "texture2d has no depth"},
        {{.width = 4}, INGOT_ERROR_ARGUMENT, "height"},
        {{.type = INGOT_TEXTURE_1D_ARRAY, .width = 4}, INGOT_ERROR_ARGUMENT, "layer count"},
        {{.type = INGOT_TEXTURE_3D, .width = 2049, .height = 1, .depth = 1},
         INGOT_ERROR_LIMIT,
         "2048"},
        {{.type = INGOT_TEXTURE_CUBE, .width = 4, .height = 5}, INGOT_ERROR_ARGUMENT, "4 x 5"},
        {{.type = (ingot_texture_type)7, .width = 4, .height = 4},
         INGOT_ERROR_ARGUMENT,
         "7 is not"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ingot_texture_options options = cases[i].options;
        options.size = sizeof options;
        options.format = INGOT_R8_UNORM;
        ingot_texture *texture = NULL;
        assert_refused(ingot_texture_create(test_device, &options, &texture), cases[i].status,
                       cases[i].phrase);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_inside_and_outside),
        cmocka_unit_test(every_type),
        cmocka_unit_test(atomics_on_pixels),
        cmocka_unit_test(textures_in_a_buffer),
        cmocka_unit_test(arrays_of_textures_and_samplers),
        cmocka_unit_test(impossible_shapes_are_refused),
    };
    return RUN_ON_DEVICE(tests);
}
