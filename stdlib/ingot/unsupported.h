/* The types of what Ingot leaves out. Using one is an error that names the feature. */
#pragma once

#include <ingot/prelude.h>

#define __INGOT_WITHOUT(feature) __attribute__((unavailable("Ingot does not support " feature)))

#define __INGOT_ABSENT_TEXTURE(name, feature)                                                    \
    template <class T, access = access::sample, memory_coherence = memory_coherence_threadgroup> \
    struct __INGOT_WITHOUT(feature) name {};

namespace metal {

__INGOT_ABSENT_TEXTURE(depth2d, "depth textures")
__INGOT_ABSENT_TEXTURE(depth2d_array, "depth textures")
__INGOT_ABSENT_TEXTURE(depth2d_ms, "depth textures")
__INGOT_ABSENT_TEXTURE(depthcube, "depth textures")
__INGOT_ABSENT_TEXTURE(depthcube_array, "depth textures")
__INGOT_ABSENT_TEXTURE(texture2d_ms, "multisampled textures")
__INGOT_ABSENT_TEXTURE(texture2d_ms_array, "multisampled textures")
__INGOT_ABSENT_TEXTURE(texture_buffer, "texture buffers")

struct __INGOT_WITHOUT("sampling with gradients") gradient2d {};
struct __INGOT_WITHOUT("sampling with gradients") gradient3d {};
struct __INGOT_WITHOUT("sampling with gradients") gradientcube {};
struct __INGOT_WITHOUT("indirect command buffers") command_buffer {};
template <class...> struct __INGOT_WITHOUT("imageblocks") imageblock {};
template <class...> struct __INGOT_WITHOUT("function tables") visible_function_table {};

namespace raytracing {
struct __INGOT_WITHOUT("ray tracing") ray {};
struct __INGOT_WITHOUT("ray tracing") instance_acceleration_structure {};
struct __INGOT_WITHOUT("ray tracing") primitive_acceleration_structure {};
template <class...> struct __INGOT_WITHOUT("ray tracing") acceleration_structure {};
template <class...> struct __INGOT_WITHOUT("ray tracing") intersection_function_table {};
template <class...> struct __INGOT_WITHOUT("ray tracing") intersection_query {};
template <class...> struct __INGOT_WITHOUT("ray tracing") intersection_result {};
template <class...> struct __INGOT_WITHOUT("ray tracing") intersector {};
struct instancing;
struct triangle_data;
struct world_space_data;
} // namespace raytracing

} // namespace metal

/* Programs may have names like these of their own, so only the headers of tensors bring them in. */
namespace __ingot::tensors {
template <class...> struct __INGOT_WITHOUT("Metal 4 tensors") tensor {};
template <class...> struct __INGOT_WITHOUT("Metal 4 tensors") cooperative_tensor {};
template <class, size_t> struct __INGOT_WITHOUT("Metal 4 tensors") dextents {};
template <class, size_t...> struct __INGOT_WITHOUT("Metal 4 tensors") extents {};
template <auto, class...> struct __INGOT_WITHOUT("Metal 4 tensors") matmul2d {};
struct __INGOT_WITHOUT("Metal 4 tensors") matmul2d_descriptor {};
} // namespace __ingot::tensors

#undef __INGOT_ABSENT_TEXTURE
#undef __INGOT_WITHOUT
