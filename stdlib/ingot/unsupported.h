/* The types of what Ingot leaves out. Using one is an error that names the feature. */
#pragma once

#include <ingot/prelude.h>

#define __INGOT_WITHOUT(feature) __attribute__((unavailable("Ingot does not support " feature)))

/* Clang holds that error back to the end of a declaration, and drops it if another error spoils the
 * declaration first. So these types take any arguments, and the names that go with them exist. */
#define __INGOT_ABSENT(name, feature)                     \
    struct __INGOT_WITHOUT(feature) name {                \
        template <class... Any> constexpr name(Any...) {} \
    }

#define __INGOT_ABSENT_TEXTURE(name, feature)                                                    \
    template <class T, access = access::sample, memory_coherence = memory_coherence_threadgroup> \
    __INGOT_ABSENT(name, feature);

namespace metal {

__INGOT_ABSENT_TEXTURE(depth2d, "depth textures")
__INGOT_ABSENT_TEXTURE(depth2d_array, "depth textures")
__INGOT_ABSENT_TEXTURE(depth2d_ms, "depth textures")
__INGOT_ABSENT_TEXTURE(depthcube, "depth textures")
__INGOT_ABSENT_TEXTURE(depthcube_array, "depth textures")
__INGOT_ABSENT_TEXTURE(texture2d_ms, "multisampled textures")
__INGOT_ABSENT_TEXTURE(texture2d_ms_array, "multisampled textures")
__INGOT_ABSENT_TEXTURE(texture_buffer, "texture buffers")

__INGOT_ABSENT(gradient2d, "sampling with gradients");
__INGOT_ABSENT(gradient3d, "sampling with gradients");
__INGOT_ABSENT(gradientcube, "sampling with gradients");
__INGOT_ABSENT(command_buffer, "indirect command buffers");
template <class...> __INGOT_ABSENT(imageblock, "imageblocks");
template <class...> __INGOT_ABSENT(visible_function_table, "function tables");

namespace raytracing {
__INGOT_ABSENT(ray, "ray tracing");
__INGOT_ABSENT(instance_acceleration_structure, "ray tracing");
__INGOT_ABSENT(primitive_acceleration_structure, "ray tracing");
template <class...> __INGOT_ABSENT(acceleration_structure, "ray tracing");
template <class...> __INGOT_ABSENT(intersection_function_table, "ray tracing");
template <class...> __INGOT_ABSENT(intersection_query, "ray tracing");
template <class...> __INGOT_ABSENT(intersection_result, "ray tracing");
template <class...> __INGOT_ABSENT(intersector, "ray tracing");
struct instancing;
struct triangle_data;
struct world_space_data;
} // namespace raytracing

} // namespace metal

#define __INGOT_ABSENT_DESCRIPTOR(name)                    \
    struct __INGOT_WITHOUT("Metal 4 tensors") name {       \
        enum class mode { multiply, multiply_accumulate }; \
        template <class... Any> constexpr name(Any...) {}  \
    }

/* Programs may have names like these of their own, so only the headers of tensors bring them in. */
namespace __ingot::tensors {
template <class...> __INGOT_ABSENT(tensor, "Metal 4 tensors");
template <class...> __INGOT_ABSENT(cooperative_tensor, "Metal 4 tensors");
template <class, size_t> __INGOT_ABSENT(dextents, "Metal 4 tensors");
template <class, size_t...> __INGOT_ABSENT(extents, "Metal 4 tensors");
template <auto, class...> __INGOT_ABSENT(matmul2d, "Metal 4 tensors");
template <auto, class...> __INGOT_ABSENT(convolution2d, "Metal 4 tensors");
__INGOT_ABSENT_DESCRIPTOR(matmul2d_descriptor);
__INGOT_ABSENT_DESCRIPTOR(convolution2d_descriptor);
struct tensor_handle;
struct tensor_inline;
struct tensor_offset;
struct execution_thread;
struct execution_simdgroup;
template <int> struct execution_simdgroups;
constexpr size_t dynamic_extent = ~size_t(0);
template <class T> constexpr T dynamic_length_v = T(dynamic_extent);
} // namespace __ingot::tensors

#undef __INGOT_ABSENT
#undef __INGOT_ABSENT_DESCRIPTOR
#undef __INGOT_ABSENT_TEXTURE
#undef __INGOT_WITHOUT
