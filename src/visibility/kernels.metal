/* The kernels behind the C calls of <ingot/visibility.h>. */
#include <ingot/visibility_buffer.h>

using namespace ingot::detail;

enum : uint { group_threads = 256, group_fragments = 2048, near_rows = 16 };

/* Tells the cache, where there is a way, that a fragment is not worth a pixel's place. */
uint4 load_once(device const uint4 *source) {
#ifdef __NVPTX__
    uint x, y, depth, payload;
    asm("ld.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(x), "=r"(y), "=r"(depth), "=r"(payload)
        : "l"(source));
    return uint4(x, y, depth, payload);
#else
    return *source;
#endif
}

/* Each row of the grid reads all the fragments, and writes those in its band of the image; the
 * first also takes those outside. A run of fragments that starts on nearby rows is taken to be
 * coherent and to need no bands, so the first writes all of it and the others leave at once.
 *
 * The pixels are a parameter too because the compiler then knows their address space, and can send
 * an atomic without waiting for its answer. */
kernel void write_fragments(constant ingot::visibility_buffer &view, device uint *pixels,
                            device const uint4 *fragments, constant uint &count,
                            constant uint &band_rows, uint2 group [[threadgroup_position_in_grid]],
                            uint member [[thread_index_in_threadgroup]]) {
    ingot::visibility_buffer target = view;
    target.pixels = pixels;
    uint first = group.x * group_fragments;
    uint end = metal::min(first + group_fragments, count);
    uint second = metal::min(first + 1, end - 1);
    bool banded = band_rows < target.height &&
                  metal::absdiff(fragments[first].y, fragments[second].y) > near_rows;
    if (!banded && group.y > 0) {
        return;
    }
    for (uint i = first + member; i < end; i += group_threads) {
        uint4 one = load_once(fragments + i);
        bool is_own = one.y < target.height ? one.y - group.y * band_rows < band_rows : group.y == 0;
        /* Within a band the atomic hits the cache, and unlike a look it need not be waited for. */
        if (!banded || is_own) {
            write(target, int2(one.xy), one.z, one.w, !banded);
        }
    }
}

kernel void resolve_to_arrays(constant ingot::visibility_buffer &target [[buffer(0)]],
                              device uint *depths [[buffer(1)]], device uint *payloads [[buffer(2)]],
                              uint2 position [[thread_position_in_grid]]) {
    uint2 pixel = read(target, position);
    uint index = position.y * target.width + position.x;
    if (depths) {
        depths[index] = pixel.y;
    }
    if (payloads) {
        payloads[index] = pixel.x;
    }
}

kernel void resolve_to_texture(constant ingot::visibility_buffer &target [[buffer(0)]],
                               metal::texture2d<uint, metal::access::write> image [[texture(1)]],
                               uint2 position [[thread_position_in_grid]]) {
    image.write(uint4(read(target, position), 0, 0), position);
}
