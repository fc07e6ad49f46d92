/* A mesh of triangles in host memory. A zeroed one is empty. */
#ifndef RASTERISER_MESH_H
#define RASTERISER_MESH_H

#include <stdint.h>

/* As rasteriser.metal has it. */
typedef struct vertex {
    float position[3];
    float normal[3];
} vertex;

typedef struct mesh {
    vertex *vertices;
    uint32_t (*triangles)[3];
    uint32_t vertex_count;
    uint32_t triangle_count;
} mesh;

void mesh_add_vertex(mesh *self, float x, float y, float z);
void mesh_add_triangle(mesh *self, uint32_t a, uint32_t b, uint32_t c);

/* Centres the mesh in the unit sphere, and gives each vertex a normal. */
void mesh_finish(mesh *self);

void mesh_free(mesh *self);

/* A trefoil knot of 9,216 triangles. */
void mesh_add_knot(mesh *self);

/* The vertices and faces of a Wavefront OBJ file. */
void mesh_add_obj(mesh *self, const char *path);

/* The same for its contents. The path is for messages. */
void mesh_add_obj_text(mesh *self, const char *path, const char *text);

#endif
