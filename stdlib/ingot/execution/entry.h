/* What the compiler generates around a kernel, and the entry point that runs it.
 *
 * After the user's code comes a function for each kernel, which has its number and calls it once:
 *
 *     extern "C" void __ingot_run_3(const __ingot::invocation &self) {
 *         scale(self.device_buffer<float *>(0), self.constant_buffer<const float &>(1),
 *               self.threadgroup_memory<float *>(2), self.texture<metal::texture2d<uint>>(3),
 *               self.thread_position_in_grid().as<ushort2>());
 *     }
 *
 * Each template argument is the parameter's type, and each number its place in the reflection.
 * Every built-in attribute is a member of the same name.
 *
 * A threadgroup variable, `threadgroup float tile[8][9];`, becomes a reference. The number tells it
 * from the source's others, and a third argument may raise its alignment:
 *
 *     typedef float __ingot_type_7[8][9];
 *     __ingot_type_7 &tile = __ingot::threadgroup_variable<__ingot_type_7, 7>();
 */
#pragma once

#include <ingot/execution/invocation.h>

#ifdef __INGOT_ENTRY__
#ifdef __NVPTX__
#include <ingot/execution/nvidia/entry.h>
#else
#include <ingot/execution/cpu/entry.h>
#endif
#endif
