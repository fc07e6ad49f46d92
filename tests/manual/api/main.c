#include "harness.h"

static ingot_kernel *scale;
static float *grown;

static void record_one_step(ingot_queue *on) {
    ingot_dispatch(on, scale, ingot_threads(1, 1, 1),
                   INGOT_ARGS(ingot_buffer(grown), INGOT_VALUE(-1.001f)));
}

static void sequences(void) {
    ingot_sequence *step = NULL;
    grown = shared(sizeof *grown);
    *grown = 1;
    /* SAMPLE: ingot_sequence_begin */
    EXPECT(fabs(*grown - pow(1.001, 1000)) < 1e-3);
}

static void kernels(void) {
    enum { width = 20, height = 3 };
    ingot_library *library = NULL;
    ingot_kernel *blur = NULL;
    float *in = shared(sizeof(float[height][width]));
    float *out = shared(sizeof(float[height][width]));
    struct {
        uint32_t width;
        float weight;
    } parameters = {width, 0.25f};
    in[59] = 8;
    /* SAMPLE: "blur" */
    EXPECT(out[55] == 0 && out[56] == 2);
}

static void linear_algebra(void) {
    enum { n = 2 };
    float *data = shared(sizeof(float[6][n]));
    ingot_matrix c = ingot_row_major(data + 4, INGOT_F32, n, n);
    ingot_matrix b = ingot_vector(data + 8, INGOT_F32, n);
    ingot_matrix x = ingot_vector(data + 10, INGOT_F32, n);
    data[0] = data[3] = 2;
    data[9] = 12;
    /* SAMPLE: ingot_cholesky_solve */
    EXPECT(data[10] == 0 && data[11] == 3);
}

static void imports(void) {
    float tensor[] = {1, 2, 3};
    int64_t count = 3;
    /* SAMPLE: ingot_import */
    EXPECT(tensor[2] == 6);
}

int main(void) {
    start();
    scale = kernel_of("examples/scale.metal", "scale");
    sequences();
    kernels();
    linear_algebra();
    imports();
}
