/* What kernels, compile and run refuse, which is the same on every device. */
#include "support/command.h"

#include <stdlib.h>

#define SCALE "ingot run scale.metal scale --threads 2 --save x=out.csv "

static int write_sources(void **state) {
    (void)state;
    scratch_write("scale.metal",
                  "#include <metal_stdlib>\n"
                  "using namespace metal;\n"
                  "constant uint shade [[function_constant(3)]];\n"
                  "kernel void scale(device int2 *x, constant uchar &factor,\n"
                  "                  uint i [[thread_position_in_grid]]) { x[i] *= factor; }\n"
                  "kernel void paint(texture2d<float, access::write> image,\n"
                  "                  threadgroup uint *room) { image.write(shade, uint2(0)); }\n");
    scratch_write("broken.metal", "kernel void broken(device int *x) {\n    x[0] = missing;\n}\n");
    scratch_write("out.csv", "old");
    return setenv("INGOT_DEVICE", "cpu", 1);
}

static int check_output_is_untouched(void **state) {
    (void)state;
    assert_file_holds("out.csv", "old");
    return 0;
}

static void an_error_in_the_source_has_a_line_and_a_caret(void **state) {
    (void)state;
    assert_exits("ingot compile broken.metal -o out.csv", EXIT_FAILED, "broken.metal:2:12",
                 "x[0] = missing;", "^");
    assert_exits("ingot run broken.metal broken --threads 1 x=1 --save x=out.csv", EXIT_FAILED,
                 "broken.metal:2:12");
    assert_exits("ingot kernels absent.metal", EXIT_FAILED, "absent.metal", "No such file");
}

static void unknown_names_get_the_known_ones(void **state) {
    (void)state;
    assert_exits("ingot run scale.metal sclae --threads 1", EXIT_FAILED, "\"sclae\"",
                 "nearest: scale");
    assert_exits(SCALE "y=1", EXIT_FAILED, "no parameter \"y\"", "x, factor");
    assert_exits(SCALE "x=zeros:2 factor=1 --print z", EXIT_FAILED, "no parameter \"z\"");
    assert_exits(SCALE "x=zeros:2 factor=1 --constant sahde=1", EXIT_FAILED, "\"sahde\"");
    assert_exits(SCALE "x=zeros:2", EXIT_FAILED, "needs a value for factor");
}

static void a_value_must_suit_its_parameter(void **state) {
    (void)state;
    assert_exits(SCALE "x=zeros:2 factor=256", EXIT_FAILED, "parameter factor", "256", "0 to 255");
    assert_exits(SCALE "x=zeros:2 factor=1,2", EXIT_FAILED, "takes 1 value, not 2");
    assert_exits(SCALE "x=1,2,3 factor=1", EXIT_FAILED, "parameter x", "3 values cannot fill");
    assert_exits(SCALE "x=1,two factor=1", EXIT_FAILED, "\"two\" is not a number");
    assert_exits(SCALE "x=absent.npy factor=1", EXIT_FAILED, "absent.npy");
    assert_exits(SCALE "x=texture:1x1:r32uint factor=1", EXIT_FAILED, "not a texture");
    assert_exits(SCALE "x=zeros:many factor=1", EXIT_MISUSED, "\"many\"");
    assert_exits(SCALE "x=zeros:2 factor=1 factor=2", EXIT_MISUSED, "given twice");
    assert_exits(SCALE "x=zeros:2 factor", EXIT_MISUSED, "PARAM=VALUE");
    assert_exits(SCALE "x=zeros:2 factor=1 --save factor=out.csv", EXIT_MISUSED, "twice");
}

static void textures_and_constants_are_checked(void **state) {
    (void)state;
#define PAINT "ingot run scale.metal paint --threads 1 "
#define IMAGE "image=texture:2x2:r32float"
    assert_exits(PAINT "room=4 image=1,2", EXIT_FAILED, "texture:WxH:FORMAT");
    assert_exits(PAINT "room=4 image=texture:2x2:rgb", EXIT_MISUSED, "\"rgb\"", "rgba8unorm");
    assert_exits(PAINT "room=4 " IMAGE ":1,2,3", EXIT_FAILED, "2 x 2", "a vector of 3");
    assert_exits(PAINT "room=zeros:4 " IMAGE, EXIT_FAILED, "a count of bytes");
    assert_exits(PAINT "room=4 --print room " IMAGE, EXIT_FAILED, "no values to show");
    assert_exits(PAINT "room=4 " IMAGE, EXIT_FAILED, "shade");
    assert_exits(PAINT "room=4 --constant shade=-1 " IMAGE, EXIT_FAILED, "shade", "-1");
    assert_exits(PAINT "room=4 --constant 3=address:64 " IMAGE, EXIT_FAILED, "64 bits");
}

static void limits_come_with_both_numbers(void **state) {
    (void)state;
    assert_exits(SCALE "x=zeros:2 factor=1 --group-size 64,32", EXIT_FAILED, "2048", "1024");
    assert_exits(SCALE "x=zeros:1000000000000000 factor=1", EXIT_FAILED, "parameter x", "memory");
    assert_exits(SCALE "x=zeros:4000000000x4000000000 factor=1", EXIT_FAILED, "out of memory");
}

static void a_fault_on_the_cpu_is_a_message(void **state) {
    (void)state;
    assert_exits("ingot run scale.metal scale --threads 1 x=null factor=2 --save factor=out.csv",
                 EXIT_FAILED, "outside its buffers");
}

static void files_stay_if_another_result_is_lost(void **state) {
    (void)state;
    assert_exits(SCALE "x=zeros:2 factor=1 --save factor=absent/f.csv", EXIT_FAILED,
                 "absent/f.csv");
    assert_exits(SCALE "x=zeros:2 factor=1 --print x > /dev/full", EXIT_FAILED, "standard output");
}

static void no_clang_and_a_damaged_archive_are_named(void **state) {
    (void)state;
    assert_exits("INGOT_CLANG=/absent/clang INGOT_CACHE_DIR=$PWD/empty ingot kernels scale.metal",
                 EXIT_FAILED, "/absent/clang");
    run_line("ingot compile scale.metal --target cpu -o whole.ingot");
    size_t bytes = 0;
    char *archive = scratch_read("whole.ingot", &bytes);
    scratch_write_bytes("short.ingot", archive, bytes / 2);
    archive[bytes / 2] ^= 1;
    scratch_write_bytes("changed.ingot", archive, bytes);
    free(archive);
    assert_exits("ingot kernels short.ingot", EXIT_FAILED, "short.ingot", "damaged");
    assert_exits("ingot kernels changed.ingot", EXIT_FAILED, "changed.ingot", "damaged");
}

int main(void) {
#define REFUSAL(test) cmocka_unit_test_teardown(test, check_output_is_untouched)
    const struct CMUnitTest tests[] = {
        REFUSAL(an_error_in_the_source_has_a_line_and_a_caret),
        REFUSAL(unknown_names_get_the_known_ones),
        REFUSAL(a_value_must_suit_its_parameter),
        REFUSAL(textures_and_constants_are_checked),
        REFUSAL(limits_come_with_both_numbers),
        REFUSAL(a_fault_on_the_cpu_is_a_message),
        REFUSAL(files_stay_if_another_result_is_lost),
        REFUSAL(no_clang_and_a_damaged_archive_are_named),
    };
    return cmocka_run_group_tests(tests, write_sources, NULL);
}
