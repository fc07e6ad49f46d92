/* The rasteriser's OBJ reader. A mesh that it accepts must be safe to draw. */
#include "harness.h"

#include "rasteriser/fail.h"
#include "rasteriser/mesh.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static jmp_buf refused;

/* In place of the example's, which ends the program. */
void fail(const char *format, ...) {
    char message[256];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    EXPECT(strstr(message, "input.obj"));
    longjmp(refused, 1);
}

static void check_mesh(mesh *shape, const char *contents) {
    if (setjmp(refused)) {
        return;
    }
    mesh_add_obj_text(shape, "input.obj", contents);
    mesh_finish(shape);
    for (uint32_t i = 0; i < 3 * shape->triangle_count; i++) {
        uint32_t corner = shape->triangles[i / 3][i % 3];
        EXPECT(corner < shape->vertex_count);
        for (int axis = 0; axis < 3; axis++) {
            EXPECT(fabsf(shape->vertices[corner].position[axis]) <= 1);
            EXPECT(isfinite(shape->vertices[corner].normal[axis]));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    text contents = exact_copy(data, bytes);
    mesh shape = {0};
    check_mesh(&shape, contents.data);
    mesh_free(&shape);
    text_free(&contents);
    return 0;
}
