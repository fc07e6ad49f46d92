/* A compute rasteriser in two steps. `draw` gives each thread one triangle of one instance, and
 * writes its fragments to a visibility buffer with that pair as the payload. `shade` then lights
 * only what is visible. */
#include <ingot/visibility_buffer.h>

using namespace metal;

struct Vertex {
    packed_float3 position;
    packed_float3 normal;
};

/* The instances stand on a square of the plane y = 0. The camera looks along -z and down. */
struct Scene {
    uint2 samples;
    uint triangle_count;
    uint instances_in_row;
    float camera_height;
    float camera_distance; /* in front of the first row */
    float pitch_sin;
    float pitch_cos;
};

constant float spacing = 2.1;
constant float focal_length = 1.25; /* in heights of the image */
constant float nearest_distance = 0.1;
constant int subpixels = 256;
constant uint samples_per_side = 2;

/* A number from 0 to 1 that looks random. */
float scatter(uint number) {
    number = (number ^ 0x5BD1E995) * 0x9E3779B1;
    number = (number ^ number >> 15) * 0x85EBCA77;
    return float((number ^ number >> 13) >> 8) / (1 << 24);
}

float3 turn(uint instance, float3 direction) {
    float angle = 2.4 * (scatter(instance) - 0.5);
    float c = cos(angle);
    float s = sin(angle);
    return float3(c * direction.x + s * direction.z, direction.y, c * direction.z - s * direction.x);
}

/* x and y in samples, and 1 / distance: greater is nearer, and it is linear across the image. */
float3 project(constant Scene &scene, uint instance, float3 position) {
    float column = float(instance % scene.instances_in_row) - 0.5 * (scene.instances_in_row - 1);
    float row = instance / scene.instances_in_row;
    float3 at = turn(instance, position) +
                float3(spacing * column, -scene.camera_height, -scene.camera_distance - spacing * row);
    float up = scene.pitch_cos * at.y - scene.pitch_sin * at.z;
    float nearness = 1 / max(-scene.pitch_sin * at.y - scene.pitch_cos * at.z, nearest_distance);
    float scale = focal_length * scene.samples.y * nearness;
    return float3(0.5 * float2(scene.samples) + scale * float2(at.x, -up), nearness);
}

/* A triangle on the image. Its corners are snapped to integers, so that two triangles with a common
 * edge leave no gap between them. */
struct Outline {
    int2 corners[3];
    float3 nearness;

    Outline(constant Scene &scene, device const Vertex *vertices, uint3 triangle, uint instance) {
        for (int i = 0; i < 3; i++) {
            float3 at = project(scene, instance, vertices[triangle[i]].position);
            corners[i] = int2(rint(clamp(at.xy, -1e6, 1e6) * subpixels));
            nearness[i] = at.z;
        }
    }

    /* Twice the area that the point makes with the edge opposite each corner. */
    long3 areas(int2 point) const {
        long3 result;
        for (int i = 0; i < 3; i++) {
            long2 from = long2(corners[(i + 1) % 3] - point);
            long2 to = long2(corners[(i + 2) % 3] - point);
            result[i] = from.x * to.y - from.y * to.x;
        }
        return result;
    }

    long3 areas_at_sample(int2 sample) const { return areas(sample * subpixels + subpixels / 2); }
};

kernel void draw(constant ingot::visibility_buffer &target, constant Scene &scene,
                 device const Vertex *vertices, device const packed_uint3 *triangles,
                 uint payload [[thread_position_in_grid]]) {
    uint instance = payload / scene.triangle_count;
    Outline outline(scene, vertices, triangles[payload % scene.triangle_count], instance);
    float whole = outline.areas(outline.corners[0]).x;
    if (whole == 0) {
        return;
    }
    int2 low = min3(outline.corners[0], outline.corners[1], outline.corners[2]);
    int2 high = max3(outline.corners[0], outline.corners[1], outline.corners[2]);
    low = max((low + subpixels / 2 - 1) / subpixels, 0);
    high = min((high - subpixels / 2) / subpixels, int2(scene.samples) - 1);
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            /* A sample on a common edge belongs to both triangles, and the buffer picks one. */
            float3 weights = float3(outline.areas_at_sample(int2(x, y))) / whole;
            if (all(weights >= 0)) {
                ingot::write_fragment(target, int2(x, y), dot(weights, outline.nearness), payload);
            }
        }
    }
}

float3 light(uint instance, float3 normal, float3 view) {
    const float3 sun = normalize(float3(-0.5, 0.8, 0.5));
    float3 paint = 0.42 + 0.36 * cos(2 * M_PI_F * (scatter(~instance) + float3(0, 0.14, 0.3)));
    float diffuse = 0.16 + 0.1 * normal.y + 0.9 * saturate(dot(normal, sun));
    return paint * diffuse + 0.6 * pow(saturate(dot(normal, normalize(sun + view))), 48.0);
}

kernel void shade(constant Scene &scene, device const Vertex *vertices,
                  device const packed_uint3 *triangles, device const float *depths,
                  device const uint *payloads, device packed_uchar3 *picture,
                  uint2 pixel [[thread_position_in_grid]]) {
    const float3 haze = float3(0.012, 0.016, 0.028);
    const float3 view = float3(0, scene.pitch_sin, scene.pitch_cos);
    float3 sum = 0;
    for (uint i = 0; i < samples_per_side * samples_per_side; i++) {
        uint2 sample = pixel * samples_per_side + uint2(i % samples_per_side, i / samples_per_side);
        uint index = sample.y * scene.samples.x + sample.x;
        if (isnan(depths[index])) {
            sum += haze;
            continue;
        }
        uint instance = payloads[index] / scene.triangle_count;
        uint3 triangle = triangles[payloads[index] % scene.triangle_count];
        Outline outline(scene, vertices, triangle, instance);
        float3 weights = abs(float3(outline.areas_at_sample(int2(sample)))) * outline.nearness;
        float3 normal = 0;
        for (int corner = 0; corner < 3; corner++) {
            normal += weights[corner] * float3(vertices[triangle[corner]].normal);
        }
        normal = length(normal) > 0 ? turn(instance, normalize(normal)) : view;
        float reach = 1 / (depths[index] * (spacing * scene.instances_in_row + scene.camera_distance));
        sum += mix(haze, light(instance, dot(normal, view) < -0.5 ? -normal : normal, view),
                   exp(-2.5 * reach * reach));
    }
    float3 colour = pow(saturate(sum / (samples_per_side * samples_per_side)), 1 / 2.2);
    picture[pixel.y * (scene.samples.x / samples_per_side) + pixel.x] = uchar3(rint(255 * colour));
}
