#include "sandbox.h"

static ingot_library *library;

static const ingot_kernel_info *describe(const char *name) {
    const ingot_kernel_info *info = NULL;
    assert_ok(ingot_library_describe(library, name, &info));
    return info;
}

static void check_layout(const ingot_layout *layout, ingot_layout_kind kind, const char *name,
                         int64_t size, int64_t alignment) {
    assert_string_equal(layout->name, name);
    assert_int_equal(layout->kind, kind);
    assert_int_equal(layout->size, size);
    assert_int_equal(layout->alignment, alignment);
}

static const ingot_layout *field(const ingot_layout *owner, int place, const char *name,
                                 int64_t offset) {
    assert_in_range(place, 0, owner->count - 1);
    assert_string_equal(owner->fields[place]->name, name);
    assert_int_equal(owner->fields[place]->offset, offset);
    return owner->fields[place]->layout;
}

static void check_parameter(const ingot_parameter_info *parameter, const char *name,
                            ingot_parameter_kind kind, int64_t index, const char *declaration) {
    assert_string_equal(parameter->name, name);
    assert_int_equal(parameter->kind, kind);
    assert_int_equal(parameter->index, index);
    assert_string_equal(parameter->declaration, declaration);
}

static void kernels_are_listed_in_order_without_graphics_functions(void **state) {
    (void)state;
    static const char *const names[] = {
        "layouts", "indices",       "tiled_half",           "tiled_wide", "odd \"name\" */ \\ é",
        "masked",  "deduced_short", "outer::inner::nested", "overloaded", "biased",
        "staged",  "material"};
    for (int64_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(ingot_library_kernel_name(library, i), names[i]);
    }
    assert_null(ingot_library_kernel_name(library, COUNT_OF(names)));
}

static void structs_have_their_fields(void **state) {
    (void)state;
    const ingot_layout *scene = describe("layouts")->parameters[0]->layout;
    check_layout(scene, INGOT_LAYOUT_STRUCT, "Scene", 144, 16);
    assert_int_equal(scene->count, 11);
    check_layout(field(scene, 0, "tag", 0), INGOT_LAYOUT_SCALAR, "char", 1, 1);
    check_layout(field(scene, 1, "gravity", 16), INGOT_LAYOUT_VECTOR, "float3", 16, 16);
    const ingot_layout *particles = field(scene, 2, "particles", 32);
    check_layout(particles, INGOT_LAYOUT_ARRAY, "Particle[2]", 32, 4);
    check_layout(field(particles->element, 0, "position", 0), INGOT_LAYOUT_VECTOR, "packed_float3",
                 12, 4);
    assert_int_equal(field(particles->element, 2, "charge", 14)->scalar, INGOT_F16);
    const ingot_layout *table = field(scene, 3, "table", 64);
    check_layout(table, INGOT_LAYOUT_ARRAY, "short[2][3]", 12, 2);
    check_layout(table->element, INGOT_LAYOUT_ARRAY, "short[3]", 6, 2);
    const ingot_layout *transform = field(scene, 4, "transform", 80);
    check_layout(transform, INGOT_LAYOUT_ARRAY, "float4x2", 32, 8);
    check_layout(transform->element, INGOT_LAYOUT_VECTOR, "float2", 8, 8);
    check_layout(field(scene, 5, "next", 112), INGOT_LAYOUT_POINTER, "Scene *", 8, 8);
    check_layout(field(scene, 6, "count", 120), INGOT_LAYOUT_SCALAR, "atomic_uint", 4, 4);
    assert_int_equal(field(scene, 7, "mode", 124)->scalar, INGOT_U16);
    assert_int_equal(field(scene, 8, "weights", 126)->element->scalar, INGOT_BF16);
    assert_int_equal(field(scene, 9, "either", 132)->kind, INGOT_LAYOUT_OPAQUE);
    check_layout(field(scene, 10, "tint", 136), INGOT_LAYOUT_OPAQUE, "rgba8unorm<half4>", 4, 1);
}

static void packed_structs_and_void_need_no_alignment(void **state) {
    (void)state;
    const ingot_kernel_info *info = describe("layouts");
    check_layout(info->parameters[1]->layout, INGOT_LAYOUT_STRUCT, "Tight", 8, 1);
    check_layout(info->parameters[2]->layout, INGOT_LAYOUT_OPAQUE, "void", 0, 1);
}

static void a_parameter_without_an_index_takes_the_lowest_free(void **state) {
    (void)state;
    const ingot_kernel_info *info = describe("indices");
    const ingot_parameter_info *const *all = info->parameters;
    assert_int_equal(info->parameter_count, 9);
    check_parameter(all[0], "first", INGOT_PARAMETER_BUFFER, 0, "device float *");
    check_parameter(all[1], "pinned", INGOT_PARAMETER_BUFFER, 1, "device float *");
    check_parameter(all[2], "second", INGOT_PARAMETER_BUFFER, 2, "device const uint *");
    check_parameter(all[3], "grid", INGOT_PARAMETER_BUFFER, 6, "constant int *");
    check_parameter(all[4], "scratch", INGOT_PARAMETER_THREADGROUP, 0, "threadgroup half *");
    check_parameter(all[5], "volume", INGOT_PARAMETER_TEXTURE, 1, "texture3d<half, access::write>");
    check_parameter(all[6], "image", INGOT_PARAMETER_TEXTURE, 0, "texture2d<uint, access::sample>");
    check_parameter(all[7], "filter", INGOT_PARAMETER_SAMPLER, 2, "sampler");
    check_parameter(all[8], "", INGOT_PARAMETER_BUFFER, 3, "constant bool &");
    assert_true(all[0]->writable && all[4]->writable && all[5]->writable);
    assert_false(all[2]->writable || all[3]->writable || all[6]->writable);
    assert_true(all[8]->reference && !all[3]->reference);
    assert_int_equal(all[5]->texture_type, INGOT_TEXTURE_3D);
    assert_int_equal(info->max_threads_per_group, 1024);
}

static void instantiations_take_their_template_s_attributes(void **state) {
    (void)state;
    check_parameter(describe("tiled_half")->parameters[0], "values", INGOT_PARAMETER_BUFFER, 2,
                    "device half2 *");
    check_parameter(describe("tiled_wide")->parameters[0], "values", INGOT_PARAMETER_BUFFER, 4,
                    "device long4 *");
    check_parameter(describe("masked")->parameters[0], "mask", INGOT_PARAMETER_BUFFER, 7,
                    "device bool *");
    assert_int_equal(describe("tiled_half")->max_threads_per_group, 64);
    assert_int_equal(describe("odd \"name\" */ \\ é")->max_threads_per_group, 96);
    assert_string_equal(describe("deduced_short")->parameters[0]->declaration, "device short *");
    assert_string_equal(describe("overloaded")->parameters[0]->declaration, "device uchar *");
}

static void a_host_name_never_reaches_clang(void **state) {
    (void)state;
    assert_ints(run_thread(library, "odd \"name\" */ \\ é", NULL), 0);
}

static void a_kernel_lists_the_constants_that_it_uses(void **state) {
    (void)state;
    const ingot_kernel_info *info = describe("biased");
    assert_int_equal(info->constant_count, 2);
    assert_string_equal(info->constants[0]->name, "has_bias");
    assert_int_equal(info->constants[0]->index, 3);
    assert_int_equal(info->constants[1]->index, 8);
    check_layout(info->constants[1]->layout, INGOT_LAYOUT_VECTOR, "half2", 4, 4);
    assert_true(!info->parameters[0]->optional && info->parameters[1]->optional);
    assert_int_equal(info->parameters[2]->index, 1);
    assert_int_equal(describe("indices")->constant_count, 0);
}

static void an_unsupported_kernel_fails_alone(void **state) {
    (void)state;
    const ingot_kernel_info *info = NULL;
    assert_refused(ingot_library_describe(library, "staged", &info), INGOT_ERROR_COMPILE,
                   "reflection.metal:", "does not support [[stage_in]]");
}

static void a_texture_or_a_sampler_in_a_buffer_takes_eight_bytes(void **state) {
    (void)state;
    const ingot_layout *material = describe("material")->parameters[0]->layout;
    check_layout(material, INGOT_LAYOUT_STRUCT, "Material", 32, 8);
    check_layout(field(material, 1, "how", 8), INGOT_LAYOUT_OPAQUE, "sampler", 8, 8);
    check_layout(field(material, 2, "layers", 16)->element, INGOT_LAYOUT_OPAQUE,
                 "texture2d<float, access::sample>", 8, 8);
}

static int open_library(void **state) {
    (void)state;
    library = open_file(fixture_path("reflection.metal"), NULL);
    return 0;
}

static int close_library(void **state) {
    (void)state;
    ingot_library_close(library);
    return 0;
}

#define WITH_LIBRARY(test) cmocka_unit_test_setup_teardown(test, open_library, close_library)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_LIBRARY(kernels_are_listed_in_order_without_graphics_functions),
        WITH_LIBRARY(structs_have_their_fields),
        WITH_LIBRARY(a_texture_or_a_sampler_in_a_buffer_takes_eight_bytes),
        WITH_LIBRARY(packed_structs_and_void_need_no_alignment),
        WITH_LIBRARY(a_parameter_without_an_index_takes_the_lowest_free),
        WITH_LIBRARY(instantiations_take_their_template_s_attributes),
        WITH_LIBRARY(a_host_name_never_reaches_clang),
        WITH_LIBRARY(a_kernel_lists_the_constants_that_it_uses),
        WITH_LIBRARY(an_unsupported_kernel_fails_alone),
    };
    return RUN_IN_SANDBOX(tests);
}
