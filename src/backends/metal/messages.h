/* All that the back end uses of Foundation, Metal and Metal Performance Shaders. */
#ifndef INGOT_BACKENDS_METAL_MESSAGES_H
#define INGOT_BACKENDS_METAL_MESSAGES_H

#include "backends/metal/objc.h"

/* Foundation */

enum { NS_UTF8 = 4, NS_LATIN1 = 5 };

MESSAGE(ns_alloc, "alloc", objc_id)
MESSAGE(ns_new, "new", objc_id)
MESSAGE(ns_retain, "retain", objc_id)
MESSAGE(ns_release, "release", void)
MESSAGE(ns_responds_to, "respondsToSelector:", bool, objc_selector)
MESSAGE(ns_string_with, "stringWithCString:encoding:", objc_id, const char *, ns_uint)
MESSAGE(ns_string_utf8, "UTF8String", const char *)
MESSAGE(ns_count, "count", ns_uint)
MESSAGE(ns_array_at, "objectAtIndex:", objc_id, ns_uint)
MESSAGE(ns_dictionary_values, "allValues", objc_id)
MESSAGE(ns_error_code, "code", long)
MESSAGE(ns_error_description, "localizedDescription", objc_id)

/* Of a device, a function constant, a binding or a member. */
MESSAGE(mtl_name, "name", objc_id)

/* MTLDevice */

enum { MTL_FAMILY_APPLE7 = 1007, MTL_FAMILY_APPLE8 = 1008 };
enum { MTL_STORAGE_SHARED = 0, MTL_STORAGE_PRIVATE = 2, MTL_STORAGE_SHIFT = 4 };
enum { MTL_PIPELINE_BINDING_INFO = 1, MTL_PIPELINE_BUFFER_TYPE_INFO = 2 };

MESSAGE(mtl_supports_family, "supportsFamily:", bool, long)
MESSAGE(mtl_working_set_size, "recommendedMaxWorkingSetSize", uint64_t)
MESSAGE(mtl_allocated_size, "currentAllocatedSize", ns_uint)
MESSAGE(mtl_max_buffer_length, "maxBufferLength", ns_uint)
MESSAGE(mtl_new_queue, "newCommandQueue", objc_id)
MESSAGE(mtl_new_buffer, "newBufferWithLength:options:", objc_id, ns_uint, ns_uint)
MESSAGE(mtl_new_buffer_over, "newBufferWithBytesNoCopy:length:options:deallocator:", objc_id,
        void *, ns_uint, ns_uint, objc_id)
MESSAGE(mtl_new_texture, "newTextureWithDescriptor:", objc_id, objc_id)
MESSAGE(mtl_new_sampler, "newSamplerStateWithDescriptor:", objc_id, objc_id)
MESSAGE(mtl_new_library, "newLibraryWithSource:options:error:", objc_id, objc_id, objc_id,
        objc_id *)
MESSAGE(mtl_new_library_with_data, "newLibraryWithData:error:", objc_id, objc_id, objc_id *)
MESSAGE(mtl_new_pipeline,
        "newComputePipelineStateWithDescriptor:options:reflection:error:", objc_id, objc_id,
        ns_uint, objc_id *, objc_id *)

/* MTLBuffer, MTLTexture and their descriptors */

enum {
    MTL_TEXTURE_1D = 0,
    MTL_TEXTURE_1D_ARRAY = 1,
    MTL_TEXTURE_2D = 2,
    MTL_TEXTURE_2D_ARRAY = 3,
    MTL_TEXTURE_CUBE = 5,
    MTL_TEXTURE_CUBE_ARRAY = 6,
    MTL_TEXTURE_3D = 7
};
enum { MTL_USAGE_READ = 1, MTL_USAGE_WRITE = 2 }; /* of a texture, and of a used resource */
enum {
    MTL_ADDRESS_CLAMP_TO_EDGE = 0,
    MTL_ADDRESS_REPEAT = 2,
    MTL_ADDRESS_MIRROR_REPEAT = 3,
    MTL_ADDRESS_CLAMP_TO_ZERO = 4,
    MTL_ADDRESS_CLAMP_TO_BORDER = 5
};

MESSAGE(mtl_contents, "contents", void *)
MESSAGE(mtl_gpu_address, "gpuAddress", uint64_t)
MESSAGE(mtl_gpu_resource_id, "gpuResourceID", mtl_resource_id)
MESSAGE(mtl_set_texture_type, "setTextureType:", void, ns_uint)
MESSAGE(mtl_set_pixel_format, "setPixelFormat:", void, ns_uint)
MESSAGE(mtl_set_width, "setWidth:", void, ns_uint)
MESSAGE(mtl_set_height, "setHeight:", void, ns_uint)
MESSAGE(mtl_set_depth, "setDepth:", void, ns_uint)
MESSAGE(mtl_set_array_length, "setArrayLength:", void, ns_uint)
MESSAGE(mtl_set_storage_mode, "setStorageMode:", void, ns_uint)
MESSAGE(mtl_set_usage, "setUsage:", void, ns_uint)
MESSAGE(mtl_set_normalized, "setNormalizedCoordinates:", void, bool)
MESSAGE(mtl_set_mag_filter, "setMagFilter:", void, ns_uint)
MESSAGE(mtl_set_min_filter, "setMinFilter:", void, ns_uint)
MESSAGE(mtl_set_s_address, "setSAddressMode:", void, ns_uint)
MESSAGE(mtl_set_t_address, "setTAddressMode:", void, ns_uint)
MESSAGE(mtl_set_r_address, "setRAddressMode:", void, ns_uint)
MESSAGE(mtl_set_border_color, "setBorderColor:", void, ns_uint)

/* MTLLibrary, MTLFunction and MTLComputePipelineState */

enum { MTL_LANGUAGE_3_2 = (3 << 16) + 2 };
enum { MTL_MATH_SAFE = 0, MTL_MATH_RELAXED = 1 };
enum { MTL_FUNCTIONS_FAST = 0, MTL_FUNCTIONS_PRECISE = 1 };
enum { MTL_FUNCTION_KERNEL = 3 };

MESSAGE(mtl_set_language, "setLanguageVersion:", void, ns_uint)
MESSAGE(mtl_set_math_mode, "setMathMode:", void, long)
MESSAGE(mtl_set_math_functions, "setMathFloatingPointFunctions:", void, long)
MESSAGE(mtl_function_names, "functionNames", objc_id)
MESSAGE(mtl_new_function, "newFunctionWithName:", objc_id, objc_id)
MESSAGE(mtl_new_specialised, "newFunctionWithName:constantValues:error:", objc_id, objc_id, objc_id,
        objc_id *)
MESSAGE(mtl_function_type, "functionType", ns_uint)
MESSAGE(mtl_function_constants, "functionConstantsDictionary", objc_id)
MESSAGE(mtl_required, "required", bool)
MESSAGE(mtl_set_constant, "setConstantValue:type:atIndex:", void, const void *, ns_uint, ns_uint)
MESSAGE(mtl_set_function, "setComputeFunction:", void, objc_id)
MESSAGE(mtl_set_max_threads, "setMaxTotalThreadsPerThreadgroup:", void, ns_uint)
MESSAGE(mtl_max_threads, "maxTotalThreadsPerThreadgroup", ns_uint)
MESSAGE(mtl_execution_width, "threadExecutionWidth", ns_uint)
MESSAGE(mtl_static_threadgroup_length, "staticThreadgroupMemoryLength", ns_uint)

/* Reflection */

enum { MTL_BINDING_BUFFER, MTL_BINDING_THREADGROUP, MTL_BINDING_TEXTURE, MTL_BINDING_SAMPLER };
enum { MTL_ACCESS_READ_ONLY = 0 };

/* A scalar is followed by its vectors of 2, 3 and 4, and then float and half by their matrices:
 * 2x2, 2x3, 2x4, 3x2 and so on. */
enum {
    MTL_TYPE_STRUCT = 1,
    MTL_TYPE_ARRAY = 2,
    MTL_TYPE_FLOAT = 3,
    MTL_TYPE_HALF = 16,
    MTL_TYPE_INT = 29,
    MTL_TYPE_UINT = 33,
    MTL_TYPE_SHORT = 37,
    MTL_TYPE_USHORT = 41,
    MTL_TYPE_CHAR = 45,
    MTL_TYPE_UCHAR = 49,
    MTL_TYPE_BOOL = 53,
    MTL_TYPE_TEXTURE = 58,
    MTL_TYPE_SAMPLER = 59,
    MTL_TYPE_POINTER = 60,
    MTL_TYPE_LONG = 81,
    MTL_TYPE_ULONG = 85,
    MTL_TYPE_BFLOAT = 121
};

MESSAGE(mtl_bindings, "bindings", objc_id)
MESSAGE(mtl_binding_type, "type", long)
MESSAGE(mtl_constant_type, "type", ns_uint)
MESSAGE(mtl_index, "index", ns_uint)
MESSAGE(mtl_access, "access", ns_uint)
MESSAGE(mtl_is_argument, "isArgument", bool)
MESSAGE(mtl_buffer_alignment, "bufferAlignment", ns_uint)
MESSAGE(mtl_buffer_data_size, "bufferDataSize", ns_uint)
MESSAGE(mtl_buffer_data_type, "bufferDataType", ns_uint)
MESSAGE(mtl_buffer_struct_type, "bufferStructType", objc_id)
MESSAGE(mtl_buffer_pointer_type, "bufferPointerType", objc_id)
MESSAGE(mtl_threadgroup_alignment, "threadgroupMemoryAlignment", ns_uint)
MESSAGE(mtl_threadgroup_data_size, "threadgroupMemoryDataSize", ns_uint)
MESSAGE(mtl_texture_type, "textureType", ns_uint)
MESSAGE(mtl_texture_data_type, "textureDataType", ns_uint)
MESSAGE(mtl_texture_count, "arrayLength", ns_uint)
MESSAGE(mtl_members, "members", objc_id)
MESSAGE(mtl_offset, "offset", ns_uint)
MESSAGE(mtl_data_type, "dataType", ns_uint)
MESSAGE(mtl_struct_type, "structType", objc_id)
MESSAGE(mtl_array_type, "arrayType", objc_id)
MESSAGE(mtl_array_length, "arrayLength", ns_uint)
MESSAGE(mtl_stride, "stride", ns_uint)
MESSAGE(mtl_element_type, "elementType", ns_uint)
MESSAGE(mtl_element_struct_type, "elementStructType", objc_id)
MESSAGE(mtl_element_array_type, "elementArrayType", objc_id)

/* MTLCommandBuffer and its encoders */

enum { MTL_STATUS_COMPLETED = 4 }; /* only the status of an error is higher */
enum { MTL_ERROR_OUT_OF_MEMORY = 8 };

MESSAGE(mtl_command_buffer, "commandBuffer", objc_id)
MESSAGE(mtl_compute_encoder, "computeCommandEncoder", objc_id)
MESSAGE(mtl_blit_encoder, "blitCommandEncoder", objc_id)
MESSAGE(mtl_end_encoding, "endEncoding", void)
MESSAGE(mtl_commit, "commit", void)
MESSAGE(mtl_wait, "waitUntilCompleted", void)
MESSAGE(mtl_status, "status", ns_uint)
MESSAGE(mtl_error, "error", objc_id)
MESSAGE(mtl_start_time, "GPUStartTime", double)
MESSAGE(mtl_end_time, "GPUEndTime", double)

MESSAGE(mtl_set_pipeline, "setComputePipelineState:", void, objc_id)
MESSAGE(mtl_set_buffer, "setBuffer:offset:atIndex:", void, objc_id, ns_uint, ns_uint)
MESSAGE(mtl_set_bytes, "setBytes:length:atIndex:", void, const void *, ns_uint, ns_uint)
MESSAGE(mtl_set_texture, "setTexture:atIndex:", void, objc_id, ns_uint)
MESSAGE(mtl_set_sampler, "setSamplerState:atIndex:", void, objc_id, ns_uint)
MESSAGE(mtl_set_threadgroup_length, "setThreadgroupMemoryLength:atIndex:", void, ns_uint, ns_uint)
MESSAGE(mtl_use_resource, "useResource:usage:", void, objc_id, ns_uint)
MESSAGE(mtl_dispatch_threads, "dispatchThreads:threadsPerThreadgroup:", void, mtl_triple,
        mtl_triple)
MESSAGE(mtl_dispatch_groups, "dispatchThreadgroups:threadsPerThreadgroup:", void, mtl_triple,
        mtl_triple)
MESSAGE(mtl_dispatch_indirect,
        "dispatchThreadgroupsWithIndirectBuffer:indirectBufferOffset:threadsPerThreadgroup:", void,
        objc_id, ns_uint, mtl_triple)

MESSAGE(mtl_fill, "fillBuffer:range:value:", void, objc_id, ns_range, unsigned char)
MESSAGE(mtl_copy, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", void, objc_id,
        ns_uint, objc_id, ns_uint, ns_uint)
MESSAGE(mtl_copy_to_texture,
        "copyFromBuffer:sourceOffset:sourceBytesPerRow:sourceBytesPerImage:sourceSize:toTexture:"
        "destinationSlice:destinationLevel:destinationOrigin:",
        void, objc_id, ns_uint, ns_uint, ns_uint, mtl_triple, objc_id, ns_uint, ns_uint, mtl_triple)
MESSAGE(mtl_copy_from_texture,
        "copyFromTexture:sourceSlice:sourceLevel:sourceOrigin:sourceSize:toBuffer:"
        "destinationOffset:destinationBytesPerRow:destinationBytesPerImage:",
        void, objc_id, ns_uint, ns_uint, mtl_triple, mtl_triple, objc_id, ns_uint, ns_uint, ns_uint)

/* Metal Performance Shaders */

enum { MPS_FLOAT32 = 0x10000000 | 32 };

MESSAGE(mps_matrix_descriptor,
        "matrixDescriptorWithRows:columns:matrices:rowBytes:matrixBytes:dataType:", objc_id,
        ns_uint, ns_uint, ns_uint, ns_uint, ns_uint, unsigned)
MESSAGE(mps_vector_descriptor, "vectorDescriptorWithLength:dataType:", objc_id, ns_uint, unsigned)
MESSAGE(mps_init_over, "initWithBuffer:offset:descriptor:", objc_id, objc_id, ns_uint, objc_id)
MESSAGE(mps_set_batch_size, "setBatchSize:", void, ns_uint)
MESSAGE(mps_init_product,
        "initWithDevice:transposeLeft:transposeRight:resultRows:resultColumns:interiorColumns:"
        "alpha:beta:",
        objc_id, objc_id, bool, bool, ns_uint, ns_uint, ns_uint, double, double)
MESSAGE(mps_encode_product, "encodeToCommandBuffer:leftMatrix:rightMatrix:resultMatrix:", void,
        objc_id, objc_id, objc_id, objc_id)
MESSAGE(mps_init_vector_product, "initWithDevice:transpose:rows:columns:alpha:beta:", objc_id,
        objc_id, bool, ns_uint, ns_uint, double, double)
MESSAGE(mps_encode_vector_product,
        "encodeToCommandBuffer:inputMatrix:inputVector:resultVector:", void, objc_id, objc_id,
        objc_id, objc_id)
MESSAGE(mps_init_cholesky, "initWithDevice:lower:order:", objc_id, objc_id, bool, ns_uint)
MESSAGE(mps_encode_cholesky, "encodeToCommandBuffer:sourceMatrix:resultMatrix:status:", void,
        objc_id, objc_id, objc_id, objc_id)
MESSAGE(mps_init_solve,
        "initWithDevice:right:upper:transpose:unit:order:numberOfRightHandSides:alpha:", objc_id,
        objc_id, bool, bool, bool, bool, ns_uint, ns_uint, double)
MESSAGE(mps_encode_solve,
        "encodeToCommandBuffer:sourceMatrix:rightHandSideMatrix:solutionMatrix:", void, objc_id,
        objc_id, objc_id, objc_id)

static inline mtl_triple triple_of(const unsigned extents[3]) {
    return (mtl_triple){extents[0], extents[1], extents[2]};
}

/* An instance of the class, which the caller releases. */
static inline objc_id new_object(const char *class_name) {
    return ns_new(apple.class_named(class_name));
}

/* Bytes that are not UTF-8, as in an old file's comments, are read as Latin-1. */
static inline objc_id string_object(const char *string) {
    objc_id class_object = apple.class_named("NSString");
    objc_id object = ns_string_with(class_object, string, NS_UTF8);
    return object ? object : ns_string_with(class_object, string, NS_LATIN1);
}

/* "" for nil. */
static inline const char *string_bytes(objc_id object) {
    const char *string = ns_string_utf8(object);
    return string ? string : "";
}

static inline const char *error_reason(objc_id error) {
    return error ? string_bytes(ns_error_description(error)) : "Metal gives no reason";
}

#endif
