#include "mesh.h"

#include "fail.h"

#include <math.h>
#include <stdlib.h>

/* An array doubles each time that its count reaches a power of two. */
static void *with_room_for_one_more(void *array, uint32_t count, size_t element_bytes) {
    if (count & (count - 1)) {
        return array;
    }
    void *grown = count < UINT32_MAX / 8 ? realloc(array, (2 * count + 1) * element_bytes) : NULL;
    if (!grown) {
        fail("the mesh is too large");
    }
    return grown;
}

void mesh_add_vertex(mesh *self, float x, float y, float z) {
    self->vertices = with_room_for_one_more(self->vertices, self->vertex_count, sizeof(vertex));
    self->vertices[self->vertex_count++] = (vertex){.position = {x, y, z}};
}

void mesh_add_triangle(mesh *self, uint32_t a, uint32_t b, uint32_t c) {
    self->triangles =
        with_room_for_one_more(self->triangles, self->triangle_count, sizeof *self->triangles);
    uint32_t *corners = self->triangles[self->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

static void fit_unit_sphere(mesh *self) {
    double centre[3];
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (uint32_t i = 0; i < self->vertex_count; i++) {
            low = fmin(low, self->vertices[i].position[axis]);
            high = fmax(high, self->vertices[i].position[axis]);
        }
        centre[axis] = (low + high) / 2;
    }
    double radius = 0;
    for (uint32_t i = 0; i < self->vertex_count; i++) {
        const float *at = self->vertices[i].position;
        radius =
            fmax(radius, hypot(hypot(at[0] - centre[0], at[1] - centre[1]), at[2] - centre[2]));
    }
    for (uint32_t i = 0; i < 3 * self->vertex_count; i++) {
        float *at = &self->vertices[i / 3].position[i % 3];
        *at = radius > 0 ? (float)((*at - centre[i % 3]) / radius) : 0;
    }
}

/* Each triangle adds its normal to its corners', weighted by its area. */
void mesh_finish(mesh *self) {
    fit_unit_sphere(self);
    for (uint32_t i = 0; i < self->triangle_count; i++) {
        const uint32_t *corners = self->triangles[i];
        const float *a = self->vertices[corners[0]].position;
        const float *b = self->vertices[corners[1]].position;
        const float *c = self->vertices[corners[2]].position;
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3;
            int v = (axis + 2) % 3;
            float cross = ((b[u] - a[u]) * (c[v] - a[v])) - ((b[v] - a[v]) * (c[u] - a[u]));
            for (int corner = 0; corner < 3; corner++) {
                self->vertices[corners[corner]].normal[axis] += cross;
            }
        }
    }
}

void mesh_free(mesh *self) {
    free(self->vertices);
    free(self->triangles);
    *self = (mesh){0};
}
