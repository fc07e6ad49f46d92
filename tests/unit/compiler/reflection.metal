#include <metal_stdlib>
using namespace metal;

enum class Mode : ushort { near, far };
enum { INDEX_OF_GRID = 5 };

struct Base {
    char tag;
};

typedef struct {
    packed_float3 position;
    half mass, charge;
} Particle;

struct Scene : Base {
    float3 gravity;
    Particle particles[2];
    short table[2][3];
    float4x2 transform;
    device Scene *next;
    atomic_uint count;
    Mode mode;
    array<bfloat, 3> weights;
    union {
        int whole;
        float real;
    } either;
    rgba8unorm<half4> tint;
    static constant int shared_by_all = 1;
    float twice() const thread { return 2 * gravity.x; }
};

struct __attribute__((packed)) Tight {
    uint first, second;
};

typedef device const uint *Indices;

kernel void layouts(constant Scene &scene, device Tight *tight, device void *anything) {}

kernel void indices(device float *first, device float *pinned [[buffer(1), access(read)]],
                    uint id [[thread_position_in_grid]], Indices second,
                    constant int *grid [[buffer(INDEX_OF_GRID + 1)]], threadgroup half *scratch,
                    texture3d<half, access::write> volume, texture2d<uint> image [[texture(0)]],
                    sampler filter [[sampler(2)]], constant bool &) {}

template <class T, int Width = 2>
[[kernel, max_total_threads_per_threadgroup(32 * Width)]] void
tiled(device vec<T, Width> *values [[buffer(Width)]]) {}

#define NAMED(name, ...) \
    template [[host_name("tiled_" name)]] [[kernel]] decltype(tiled<__VA_ARGS__>) tiled<__VA_ARGS__>;
NAMED("half", half)
NAMED("wide", long, 4)
template [[host_name("odd \"name\" */ \\ é")]] kernel void tiled<float, 3>(device float3 *);

template <class T, class Mask, int Width> kernel void masked(device Mask *mask [[buffer(Width)]]) {}
template <class T, int Width, int Height> kernel void masked(device T *plain [[buffer(Height)]]) {}
template [[host_name("masked")]] kernel decltype(masked<int, bool, 7>) masked<int, bool, 7>;

template <class T> kernel void deduced(device T *values) {}
template [[host_name("deduced_short")]] kernel void deduced(device short *);

namespace outer {
namespace inner {
kernel void nested(device int *out) {}
}
}

void overloaded(float) {}
kernel void overloaded(device uchar *bytes) {}

constant bool has_bias [[function_constant(3)]];
constant half2 range [[function_constant(2 * 4)]];
constant int unused [[function_constant(9)]];
constant bool lacks_bias = !has_bias;

float lowest() { return range.x; }

kernel void biased(device float *out, constant float &bias [[buffer(1), function_constant(has_bias)]],
                   constant int &shift [[buffer(1), function_constant(lacks_bias)]]) {
    out[0] = lowest();
}

struct Vertex {
    float4 position [[position]];
};
float slope(float x) { return dfdx(x); }
vertex Vertex corner(uint id [[vertex_id]]) { return {float4(id)}; }
fragment half4 shade(Vertex in [[stage_in]], depth2d<float> shadow) { return slope(in.position.x); }
template <class T> vertex float4 point(uint id [[vertex_id]]) { return T(id); }
template [[host_name("point")]] vertex float4 point<half>(uint);
[[fragment]] void nothing() { discard_fragment(); }

kernel void staged(Vertex in [[stage_in]]) {}

struct Material {
    bool shiny;
    sampler how;
    texture2d<float> layers[2];
};
kernel void material(constant Material &surface) {}
