/* Draws many instances of a mesh through a visibility buffer, and writes the picture as a PNG. The
 * kernels are in rasteriser.metal. */
#include "fail.h"
#include "mesh.h"
#include "picture.h"

#include <ingot/ingot.h>

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES_PER_SIDE = 2, LARGEST_SIDE = 8192 };

static const char usage[] =
    "usage: rasteriser [MESH.obj] [-o OUT.png] [--size WxH] [--instances N] [--strategy S]\n"
    "\n"
    "Draws instances of the mesh, or of a knot, on $INGOT_DEVICE or the best device.\n"
    "The defaults are rasteriser.png, 1280x720 and 900. S is best, native, locks,\n"
    "two-passes or one-pass.\n";

static const char *const strategy_names[] = {[INGOT_VISIBILITY_BEST] = "best",
                                             [INGOT_VISIBILITY_NATIVE] = "native",
                                             [INGOT_VISIBILITY_LOCKS] = "locks",
                                             [INGOT_VISIBILITY_TWO_PASSES] = "two-passes",
                                             [INGOT_VISIBILITY_ONE_PASS] = "one-pass"};

typedef struct settings {
    const char *mesh_path;
    const char *picture_path;
    uint32_t width;
    uint32_t height;
    uint32_t instances;
    ingot_visibility_strategy strategy;
} settings;

/* As rasteriser.metal has it. */
typedef struct scene {
    uint32_t samples[2];
    uint32_t triangle_count;
    uint32_t instances_in_row;
    float camera_height;
    float camera_distance;
    float pitch_sin;
    float pitch_cos;
} scene;

typedef struct renderer {
    ingot_device *device;
    ingot_queue *queue;
    ingot_library *library;
    ingot_visibility *visibility;
    ingot_timer *timer;
    scene view;
    int64_t sample_count;
    void *vertices;
    void *triangles;
    float *depths;
} renderer;

/* Reads a number up to `most` that `terminator` ends, and moves past both. */
static uint32_t take_count(const char **at, char terminator, long most, const char *option) {
    char *after = NULL;
    long count = strtol(*at, &after, 10);
    if (count < 1 || count > most || *after != terminator) {
        fail("%s takes whole numbers from 1 to %ld; see --help", option, most);
    }
    *at = after + 1;
    return (uint32_t)count;
}

static ingot_visibility_strategy find_strategy(const char *name) {
    for (size_t i = 0; i < sizeof strategy_names / sizeof *strategy_names; i++) {
        if (strcmp(name, strategy_names[i]) == 0) {
            return (ingot_visibility_strategy)i;
        }
    }
    fail("there is no strategy \"%s\"; see --help", name);
}

static settings read_settings(int count, char **words) {
    static const struct option options[] = {{"size", required_argument, NULL, 's'},
                                            {"instances", required_argument, NULL, 'n'},
                                            {"strategy", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    settings chosen = {
        .picture_path = "rasteriser.png", .width = 1280, .height = 720, .instances = 900};
    for (int letter = 0; (letter = getopt_long(count, words, "ho:", options, NULL)) != -1;) {
        const char *value = optarg;
        if (letter == 'o') {
            chosen.picture_path = value;
        } else if (letter == 's') {
            chosen.width = take_count(&value, 'x', LARGEST_SIDE, "--size");
            chosen.height = take_count(&value, '\0', LARGEST_SIDE, "--size");
        } else if (letter == 'n') {
            chosen.instances = take_count(&value, '\0', INT32_MAX, "--instances");
        } else if (letter == 't') {
            chosen.strategy = find_strategy(value);
        } else {
            fputs(usage, letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? EXIT_SUCCESS : 2);
        }
    }
    if (optind + 1 < count) {
        fail("it draws one mesh; see --help");
    }
    chosen.mesh_path = words[optind];
    return chosen;
}

/* The camera rises with the size of the field, and looks a quarter of the way into it. */
static scene frame_scene(const settings *chosen, const mesh *shape) {
    const float side = ceilf(sqrtf((float)chosen->instances));
    const float height = 1 + (0.2F * side);
    const float distance = 3;
    const float pitch = atan2f(height, distance + (0.4F * (side - 1)));
    return (scene){{SAMPLES_PER_SIDE * chosen->width, SAMPLES_PER_SIDE * chosen->height},
                   shape->triangle_count,
                   (uint32_t)side,
                   height,
                   distance,
                   sinf(pitch),
                   cosf(pitch)};
}

static void *allocate(const renderer *self, int64_t bytes, ingot_storage storage) {
    void *pointer = NULL;
    check(ingot_alloc(self->device, bytes, storage, &pointer));
    return pointer;
}

static void *share(const renderer *self, const void *data, size_t bytes) {
    return memcpy(allocate(self, (int64_t)bytes, INGOT_SHARED), data, bytes);
}

static renderer open_renderer(const settings *chosen, const mesh *shape) {
    renderer self = {.view = frame_scene(chosen, shape)};
    ingot_visibility_options options = {.size = sizeof options,
                                        .width = self.view.samples[0],
                                        .height = self.view.samples[1],
                                        .strategy = chosen->strategy};
    check(ingot_device_open(NULL, &self.device));
    check(ingot_queue_create(self.device, &self.queue));
    check(ingot_timer_create(self.device, &self.timer));
    check(ingot_library_open(self.device, KERNELS, NULL, &self.library));
    check(ingot_visibility_create(self.device, &options, &self.visibility));
    self.sample_count = options.width * options.height;
    self.vertices = share(&self, shape->vertices, shape->vertex_count * sizeof *shape->vertices);
    self.triangles =
        share(&self, shape->triangles, shape->triangle_count * sizeof *shape->triangles);
    self.depths = allocate(&self, self.sample_count * (int64_t)sizeof(float), INGOT_SHARED);
    return self;
}

static void close_renderer(renderer *self) {
    ingot_visibility_destroy(self->visibility);
    ingot_library_close(self->library);
    ingot_timer_destroy(self->timer);
    ingot_queue_destroy(self->queue);
    ingot_device_close(self->device);
}

static const uint8_t *render(const renderer *self, const settings *chosen, int64_t triangles) {
    ingot_kernel *draw = NULL;
    ingot_kernel *shade = NULL;
    check(ingot_kernel_get(self->library, "draw", NULL, &draw));
    check(ingot_kernel_get(self->library, "shade", NULL, &shade));
    uint32_t *payloads =
        allocate(self, self->sample_count * (int64_t)sizeof(uint32_t), INGOT_PRIVATE);
    uint8_t *picture = allocate(self, 3 * (int64_t)chosen->width * chosen->height, INGOT_SHARED);

    check(ingot_timer_start(self->queue, self->timer));
    check(ingot_visibility_dispatch(
        self->queue, self->visibility, draw, ingot_threads(triangles, 1, 1),
        INGOT_ARGS(ingot_visibility_argument(), INGOT_BYTES(self->view),
                   ingot_buffer(self->vertices), ingot_buffer(self->triangles))));
    check(ingot_visibility_resolve(self->queue, self->visibility, self->depths, payloads));
    check(ingot_dispatch(self->queue, shade, ingot_threads(chosen->width, chosen->height, 1),
                         INGOT_ARGS(INGOT_BYTES(self->view), ingot_buffer(self->vertices),
                                    ingot_buffer(self->triangles), ingot_buffer(self->depths),
                                    ingot_buffer(payloads), ingot_buffer(picture))));
    check(ingot_timer_stop(self->queue, self->timer));
    check(ingot_wait(self->queue));
    return picture;
}

static void report(const renderer *self, int64_t triangles) {
    double seconds = 0;
    check(ingot_timer_read(self->timer, &seconds));
    int64_t covered = 0;
    for (int64_t i = 0; i < self->sample_count; i++) {
        covered += !isnan(self->depths[i]);
    }
    printf("device: %s\n", ingot_device_describe(self->device)->description);
    printf("strategy: %s\n", strategy_names[ingot_visibility_get_strategy(self->visibility)]);
    printf("triangles: %lld\n", (long long)triangles);
    printf("covered: %.1f%%\n", 100.0 * (double)covered / (double)self->sample_count);
    printf("time: %.2f ms\n", 1e3 * seconds);
}

int main(int count, char **words) {
    const settings chosen = read_settings(count, words);
    mesh shape = {0};
    if (chosen.mesh_path) {
        mesh_add_obj(&shape, chosen.mesh_path);
    } else {
        mesh_add_knot(&shape);
    }
    mesh_finish(&shape);
    const int64_t triangles = (int64_t)shape.triangle_count * chosen.instances;
    if (triangles > UINT32_MAX) {
        fail("%lld triangles are more than a payload of 32 bits can number", (long long)triangles);
    }
    renderer self = open_renderer(&chosen, &shape);
    mesh_free(&shape);
    picture_write(chosen.picture_path, render(&self, &chosen, triangles), chosen.width,
                  chosen.height);
    report(&self, triangles);
    close_renderer(&self);
    return EXIT_SUCCESS;
}
