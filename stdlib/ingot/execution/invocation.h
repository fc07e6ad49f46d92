/* One thread's view of a dispatch: its built-in attributes and its kernel's arguments. */
#pragma once

#include <ingot/check/check.h>
#include <ingot/execution/descriptor.h>
#include <ingot/execution/markers.h>
#include <ingot/kernel_abi.h>
#include <ingot/texture/sampler.h>

#ifdef __NVPTX__
#include <ingot/execution/nvidia/memory.h>
#else
#include <ingot/execution/cpu/memory.h>
#endif

namespace __ingot {

constexpr uint simd_width = INGOT_ABI_SIMDGROUP_WIDTH;

/* An attribute's value, before it takes the type that the kernel declares. */
struct attribute {
    uint x, y, z;

    template <class Declared, class T = __remove_cvref(Declared)> __INGOT_INLINE T as() const {
        static_assert(count<T> >= 1 && count<T> <= 3,
                      "a built-in attribute is a number, or a vector of two or three");
        if constexpr (count<T> == 1) {
            return T(x);
        } else if constexpr (count<T> == 2) {
            return T::__of(x, y);
        } else {
            return T::__of(x, y, z);
        }
    }
};

/* Groups at the far edges of the grid hold what is left. */
__INGOT_INLINE uint group_extent(const ingot_abi_launch &launch, int axis, uint group) {
    uint left = launch.threads[axis] - group * launch.group_size[axis];
    return __builtin_elementwise_min(left, launch.group_size[axis]);
}

struct invocation {
    group_memory *memory;
    exchange *lanes; /* on the CPU, that of its SIMD-group */
    const ingot_abi_launch &launch;
    attribute group;
    uint simdgroup;
    uint index;
    attribute local;
    uint grid_x;
    uint format; /* of all the textures of reals, or 0; see formats.h */

    __INGOT_INLINE uint lane() const {
#ifdef __NVPTX__
        return index % simd_width;
#else
        /* The vectoriser can see that this counts up. */
        uint lane = index - simdgroup * simd_width;
        __builtin_assume(lane < simd_width);
        return lane;
#endif
    }

    __INGOT_INLINE attribute thread_position_in_grid() const {
        return {grid_x, group.y * launch.group_size[1] + local.y,
                group.z * launch.group_size[2] + local.z};
    }
    __INGOT_INLINE attribute thread_position_in_threadgroup() const { return local; }
    __INGOT_INLINE attribute threadgroup_position_in_grid() const { return group; }
    __INGOT_INLINE attribute threads_per_grid() const { return triple(launch.threads); }
    __INGOT_INLINE attribute threadgroups_per_grid() const { return triple(launch.groups); }
    __INGOT_INLINE attribute threads_per_threadgroup() const {
        return {group_extent(launch, 0, group.x), group_extent(launch, 1, group.y),
                group_extent(launch, 2, group.z)};
    }
    __INGOT_INLINE attribute dispatch_threads_per_threadgroup() const {
        return triple(launch.group_size);
    }
    __INGOT_INLINE attribute grid_origin() const { return {}; }
    __INGOT_INLINE attribute grid_size() const { return threads_per_grid(); }

    __INGOT_INLINE attribute thread_index_in_threadgroup() const { return {index}; }
    __INGOT_INLINE attribute thread_index_in_simdgroup() const { return {lane()}; }
    __INGOT_INLINE attribute thread_index_in_quadgroup() const { return {index % 4}; }
    __INGOT_INLINE attribute simdgroup_index_in_threadgroup() const { return {simdgroup}; }
    __INGOT_INLINE attribute quadgroup_index_in_threadgroup() const { return {index / 4}; }
    __INGOT_INLINE attribute threads_per_simdgroup() const { return {simd_width}; }
    __INGOT_INLINE attribute thread_execution_width() const { return {simd_width}; }
    __INGOT_INLINE attribute simdgroups_per_threadgroup() const {
        return parts(threads_per_threadgroup(), simd_width);
    }
    __INGOT_INLINE attribute quadgroups_per_threadgroup() const {
        return parts(threads_per_threadgroup(), 4);
    }
    __INGOT_INLINE attribute dispatch_simdgroups_per_threadgroup() const {
        return parts(dispatch_threads_per_threadgroup(), simd_width);
    }
    __INGOT_INLINE attribute dispatch_quadgroups_per_threadgroup() const {
        return parts(dispatch_threads_per_threadgroup(), 4);
    }

    template <class T> __INGOT_INLINE T device_buffer(int parameter) const {
        return bound_to<T>(device_pointer(slot(parameter)));
    }

    template <class T> __INGOT_INLINE T constant_buffer(int parameter) const {
        if constexpr (__is_reference(T)) {
            return bound_to<T>(constant_memory<__remove_cvref(T)>(parameter));
        } else {
            return bound_to<T>(__ingot_constant(device_pointer(slot(parameter)), 0));
        }
    }

    template <class T> __INGOT_INLINE T threadgroup_memory(int parameter) const {
        if constexpr (check::enabled) {
            return bound_to<T>(__ingot_in_threadgroup((void *)slot(parameter)));
        }
        return bound_to<T>(
            __builtin_assume_aligned(dynamic_memory(memory) + uint(slot(parameter)), 16));
    }

    /* `copy` lasts until the kernel returns. A checked run passes a copy of its own. */
    template <class T>
    __INGOT_INLINE __remove_cvref(T) texture(int parameter, descriptor_copy &&copy = {}) const {
        using plain = __remove_cvref(T);
        const ingot_abi_texture *bound = constant_memory<ingot_abi_texture>(parameter);
        copy.fields = read_descriptor(bound);
        copy.original = check::enabled && slot(parameter)
                            ? ((const descriptor_copy *)slot(parameter))->original
                            : slot(parameter);
        if constexpr (is_real<typename plain::__pixel>) {
            __ingot_list_texture(parameter);
            copy.fields.format = format ? format : copy.fields.format;
            /* This changes nothing, but it shows that the texture is bound. */
            copy.fields.width = __builtin_elementwise_max(copy.fields.width, uint(format != 0));
        }
        copy.fields.format |= copy_mark;
        return plain(copy);
    }

    template <class = metal::sampler> __INGOT_INLINE metal::sampler sampler(int parameter) const {
        return metal::sampler::__from_slot(slot(parameter));
    }

    /* An array of textures or of samplers is laid out as its elements' slots are. */
    template <class T> __INGOT_INLINE __remove_cvref(T) resources(int first) const {
        return *(const __remove_cvref(T) *)((const ulong *)(&launch + 1) + first);
    }

private:
    __INGOT_INLINE ulong slot(int parameter) const {
        return ((const ulong *)(&launch + 1))[parameter];
    }

    static __INGOT_INLINE attribute triple(const uint (&values)[3]) {
        return {values[0], values[1], values[2]};
    }

    static __INGOT_INLINE attribute parts(attribute size, uint width) {
        return {(size.x * size.y * size.z + width - 1) / width};
    }

    /* What may be read early must be there even if it is unbound, and then reads as zero. */
    template <class T> __INGOT_INLINE const T *constant_memory(int parameter) const {
        constexpr ulong readable = sizeof(T) <= early_read_limit ? sizeof(T) : 0;
        void *pointer = readable && !slot(parameter) ? (void *)unbound_reference
                                                     : device_pointer(slot(parameter));
        return (const T *)__ingot_constant(pointer, readable);
    }

    template <class T> static __INGOT_INLINE T bound_to(const void *pointer) {
        if constexpr (__is_reference(T)) {
            return *(__remove_reference_t(T) *)pointer;
        } else {
            return (T)pointer;
        }
    }
};

template <class T, int Number, ulong Alignment = alignof(T)>
__INGOT_INLINE T &threadgroup_variable() {
    /* Real kernels read arrays of scalars as vectors, and Metal lets them. */
    constexpr ulong generous = sizeof(T) >= 16 ? 16 : 1ul << (31 - __builtin_clz(sizeof(T) | 1));
    constexpr ulong asked = Alignment > alignof(T) ? Alignment : alignof(T);
    constexpr ulong alignment = asked > generous ? asked : generous;
    char *base = static_memory(__ingot_context()->memory);
    void *place =
        check::variable(__ingot_threadgroup_variable(base, sizeof(T), alignment), sizeof(T));
    if constexpr (check::enabled) {
        place = __ingot_in_threadgroup(place);
    }
    return *(T *)__builtin_assume_aligned(place, alignment);
}

} // namespace __ingot

#ifdef __INGOT_ENTRY__

/* It stands for one kernel's function; see entry.h. */
extern "C" void __ingot_run(const __ingot::invocation &self);

/* Stops are numbered from here, and __ingot_context() is this parameter. */
extern "C" __INGOT_INLINE void __ingot_invoke(const __ingot::invocation &self) {
    __ingot_run(self);
}

/* The passes know the parameters by name. Being weak keeps it whole until they have seen it. */
extern "C" __attribute__((weak)) void
__ingot_thread(__ingot::group_memory *context, __ingot::exchange *exchange,
               const ingot_abi_launch *__restrict launch, uint group_x, uint group_y, uint group_z,
               uint simdgroup, uint index, uint x, uint y, uint z, uint grid_x, uint format) {
    __ingot_invoke({context,
                    exchange,
                    *launch,
                    {group_x, group_y, group_z},
                    simdgroup,
                    index,
                    {x, y, z},
                    grid_x,
                    format});
}

#endif
