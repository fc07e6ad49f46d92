/* A tube around a curve that winds three times around a torus's ring for two turns about its axis.
 */
#include "mesh.h"

#include <math.h>

enum { RINGS = 192, SIDES = 24 };

static const double TUBE_RADIUS = 0.48;

static void add_ring(mesh *self, double along) {
    const double turn_cos = cos(2 * along);
    const double turn_sin = sin(2 * along);
    const double wind_cos = cos(3 * along);
    const double wind_sin = sin(3 * along);
    const double reach = 2 + wind_cos;
    /* In the frame (outward, along the ring, axis), the torus's normal is (wind_cos, 0, wind_sin)
     * and the tangent is (-3 wind_sin, 2 reach, 3 wind_cos). `across` is square to both. */
    const double length = hypot(2 * reach, 3);
    const double across[3] = {2 * reach * wind_sin / length, 3 / length,
                              -2 * reach * wind_cos / length};
    for (int side = 0; side < SIDES; side++) {
        double u = TUBE_RADIUS * cos(2 * M_PI * side / SIDES);
        double v = TUBE_RADIUS * sin(2 * M_PI * side / SIDES);
        double outward = reach + (u * wind_cos) + (v * across[0]);
        double forward = v * across[1];
        mesh_add_vertex(self, (float)((outward * turn_cos) - (forward * turn_sin)),
                        (float)((outward * turn_sin) + (forward * turn_cos)),
                        (float)(wind_sin + (u * wind_sin) + (v * across[2])));
    }
}

void mesh_add_knot(mesh *self) {
    for (uint32_t ring = 0; ring < RINGS; ring++) {
        add_ring(self, 2 * M_PI * ring / RINGS);
        const uint32_t here = ring * SIDES;
        const uint32_t there = (ring + 1) % RINGS * SIDES;
        for (uint32_t side = 0; side < SIDES; side++) {
            uint32_t next = (side + 1) % SIDES;
            mesh_add_triangle(self, here + side, here + next, there + next);
            mesh_add_triangle(self, here + side, there + next, there + side);
        }
    }
}
