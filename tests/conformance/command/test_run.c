/* ingot run, kernels and compile, with each kind of parameter. */
#include "support/command.h"
#include "support/device.h"

static const char source[] =
    "#include <metal_stdlib>\n"
    "using namespace metal;\n"
    "struct Body { float3 at; ushort id; half mass[2]; };\n"
    "constant int2 shift [[function_constant(1)]];\n"
    "constant ulong table [[function_constant(2)]];\n"
    "kernel void move(device Body *bodies, constant float3 &step,\n"
    "                 uint i [[thread_position_in_grid]]) {\n"
    "    bodies[i].at += step * float(bodies[i].mass[1]);\n"
    "    bodies[i].id += 1;\n"
    "}\n"
    "kernel void reverse(device long *x, threadgroup long *room, device int *[[buffer(4)]],\n"
    "                    uint i [[thread_position_in_grid]],\n"
    "                    uint lane [[thread_position_in_threadgroup]],\n"
    "                    uint size [[threads_per_threadgroup]]) {\n"
    "    room[lane] = x[i];\n"
    "    threadgroup_barrier(mem_flags::mem_threadgroup);\n"
    "    x[i] = room[size - 1 - lane];\n"
    "}\n"
    "kernel void paint(texture2d<int, access::read_write> image, device ulong *seen,\n"
    "                  uint2 at [[thread_position_in_grid]]) {\n"
    "    image.write(image.read(at) + int4(shift, 0, 0), at);\n"
    "    *seen = table % 4096 + ((device ulong *)table)[374];\n"
    "}\n";

#define BODIES "1.5 2 3 8 0 1\n1 0 -2 1 0.5 2\n"

static void kernels_lists_what_run_needs(void **state) {
    (void)state;
    scratch_write("all.metal", source);
    const char *list = run_line("ingot kernels all.metal").output;
    assert_holds(list, "move\n  bodies  buffer(0)  device Body *");
    assert_holds(list, "{float3 at, ushort id, half[2] mass}\n");
    assert_holds(list, "  room     threadgroup(0)  threadgroup long *\n");
    assert_holds(list, "  buffer4  buffer(4) ");
    assert_holds(list, "  shift  function_constant(1)  int2\n");
}

static void a_struct_takes_its_fields_in_order_and_survives_a_file(void **state) {
    (void)state;
    scratch_write("all.metal", source);
    assert_prints("ingot run all.metal move --threads 2 bodies=1,2,4,7,0,1,0,0,0,0,0.5,2 "
                  "step=0.5,0,-1 --print bodies --print step --save bodies=b.npy --save step=s.csv",
                  BODIES "\n0.5 0 -1\n");
    assert_file_holds("s.csv", "0.5,0,-1\n");
    assert_prints("ingot run all.metal move --threads 0 bodies=b.npy step=s.csv --print bodies",
                  BODIES);
}

static void groups_threadgroup_memory_and_null_reach_the_kernel(void **state) {
    (void)state;
    scratch_write("all.metal", source);
    scratch_write("x.csv", "1,2,9007199254740993\n4,5,-6\n");
    assert_prints("ingot run all.metal reverse --groups 2 --group-size 3 x=x.csv room=24 "
                  "buffer4=null --print x",
                  "9007199254740993 2 1\n-6 5 4\n");
}

#define PAINT                                                                               \
    " paint --threads 2,1 image=texture:2x2:rg16sint:1,2,3,4,5,6,7,8 seen=9 --print image " \
    "--print seen --constant shift=10,-10 --constant 2=address:3000"
#define PAINTED "11 -8 13 -6\n5 6 7 8\n\n0\n"

static void textures_and_function_constants_reach_the_kernel(void **state) {
    (void)state;
    scratch_write("all.metal", source);
    assert_prints("ingot run all.metal" PAINT, PAINTED);
}

static void samplers_and_other_texture_types_are_spelled_out(void **state) {
    (void)state;
    scratch_write("look.metal", "#include <metal_stdlib>\nusing namespace metal;\n"
                                "kernel void look(texture1d<float> line, sampler how,\n"
                                "                 texture3d<float, access::write> box) {\n"
                                "    box.write(line.sample(how, 1.375), uint3(1, 0, 2));\n}\n");
    assert_holds(run_line("ingot kernels look.metal").output, "how   sampler(0)");
#define LOOK "ingot run look.metal look --threads 1 line=texture:2:r32float:8,16 --print box "
    assert_prints(LOOK "box=texture:2x1x3:r32float how=linear,repeat", "0 0\n\n0 0\n\n0 10\n");
    assert_exits(LOOK "box=texture:2x1:r32float how=null", EXIT_FAILED, "texture:WxHxD:FORMAT");
    assert_exits(LOOK "box=null how=linear,wrap", EXIT_MISUSED, "\"wrap\"", "repeat");
}

static void an_archive_of_several_files_runs_without_clang(void **state) {
    (void)state;
    scratch_write("all.metal", source);
    run_line("mkdir -p 'my headers' && echo '#define BASE 40' > 'my headers/base.h'");
    scratch_write("-answer.metal",
                  "#include <base.h>\nkernel void answer(device int *x) { x[1] = BASE + EXTRA; }");
    run_line("ingot compile -I 'my headers' -DEXTRA=2 --target %s -o both.ingot -- all.metal "
             "-answer.metal",
             test_device_is_cpu() ? "cpu" : "cuda");
#define WITHOUT_CLANG "INGOT_CLANG=/absent INGOT_CACHE_DIR=$PWD/empty "
    assert_prints(WITHOUT_CLANG "ingot run both.ingot answer --threads 1 x=zeros:2x2 --print x",
                  "0 42\n0 0\n");
    assert_prints(WITHOUT_CLANG "ingot run both.ingot" PAINT, PAINTED);
}

static void compile_takes_a_chosen_set_of_kernels(void **state) {
    (void)state;
    scratch_write("all.metal", source);
    run_line("ingot compile all.metal --kernel move --kernel reverse --target %s -o some.ingot",
             test_device_is_cpu() ? "cpu" : "cuda");
    assert_prints("ingot kernels some.ingot | grep '^[a-z]'", "move\nreverse\n");
    assert_exits("ingot compile all.metal --kernel mve -o none.ingot", EXIT_FAILED, "mve", "move");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_lists_what_run_needs),
        cmocka_unit_test(a_struct_takes_its_fields_in_order_and_survives_a_file),
        cmocka_unit_test(groups_threadgroup_memory_and_null_reach_the_kernel),
        cmocka_unit_test(textures_and_function_constants_reach_the_kernel),
        cmocka_unit_test(samplers_and_other_texture_types_are_spelled_out),
        cmocka_unit_test(an_archive_of_several_files_runs_without_clang),
        cmocka_unit_test(compile_takes_a_chosen_set_of_kernels),
    };
    return RUN_ON_DEVICE(tests);
}
