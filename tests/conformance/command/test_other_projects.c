/* Every kernel of two other projects' .metal files, run from the command line. */
#include "support/command.h"
#include "support/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MATMUL "ingot run \"$shared/reference/basic_matmul.metal\" matmul::"
#define ATOMICS "ingot run \"$shared/reference/atomic64.metal\" "

static void basic_matvec_runs_in_both_types(void **state) {
    (void)state;
    external_path("reference/basic_matmul.metal");
    for (int bits = 16; bits <= 32; bits += 16) {
        outcome result = run_line(MATMUL "basic_matvec_f%d --groups 1 lhs=1,2,3,4,5,6 rhs=1,0.5,-1 "
                                         "output=zeros:2 m=2 k=3 --print output",
                                  bits);
        assert_string_equal(result.output, "-1\n0.5\n");
    }
}

static void basic_matmul_runs_with_each_transpose(void **state) {
    (void)state;
    external_path("reference/basic_matmul.metal");
    static const char *const left[] = {"1,2,3,4,5,6", "1,4,2,5,3,6"};
    static const char *const right[] = {"7,8,9,10,11,12", "7,9,11,8,10,12"};
    for (int form = 0; form < 4; form++) {
        outcome result = run_line(
            MATMUL "basic_matmul_f%d --groups 1,1 --group-size 32 lhs=%s rhs=%s output=zeros:2x2 "
                   "m=2 k=3 n=2 transpose_lhs=%d transpose_rhs=%d --print output",
            form % 3 ? 32 : 16, left[form / 2], right[form % 2], form / 2, form % 2);
        assert_string_equal(result.output, "58 64\n139 154\n");
    }
}

static uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Fragment i of 2000 goes to pixel i % 4, with the colour i. Each pixel's last is its deepest. */
static void write_fragments(void) {
    run_line("seq 0 1999 | LC_ALL=C awk 'BEGIN { print \"x,y,color,depth\" } { printf "
             "\"%%d,%%d,%%d,%%.11f\\n\", $1 %% 2, $1 %% 4 / 2, $1, $1 / 2048 }' > fragments.csv");
}

static void both_64_bit_maxima_keep_the_deepest_fragment(void **state) {
    (void)state;
    external_path("reference/atomic64.metal");
    write_fragments();
    char expected[128] = "";
    for (int i = 1996; i < 2000; i++) {
        snprintf(expected + strlen(expected), sizeof expected - strlen(expected), "%" PRIu64 "\n",
                 (uint64_t)bits_of((float)i / 2048) << 32 | bits_of((float)i));
    }
#define FRAGMENTS                                                                              \
    " --threads 100 params=20,2 randomData=fragments.csv outBuffer=zeros:4 --print outBuffer " \
    "--constant lock_buffer_address=address:262144"
    assert_prints(ATOMICS "atomicsTestApple8" FRAGMENTS, expected);
    assert_prints(ATOMICS "atomicsTestMetalFloat64" FRAGMENTS, expected);
}

/* One thread writes, since this kernel has a race of its own. */
static void the_32_bit_way_resolves_to_a_texture(void **state) {
    (void)state;
    external_path("reference/atomic64.metal");
    run_line(ATOMICS "atomicsTestOriginal --threads 1 params=3,2 "
                     "randomData=1,0,5,0.5,1,0,6,1,1,0,7,0.25 depthBuffer=zeros:2 "
                     "countBuffer=zeros:2 outBuffer=zeros:4 data_races=zeros:3 "
                     "--save depthBuffer=depth.npy --save outBuffer=out.npy");
    char expected[64];
    snprintf(expected, sizeof expected, "0 0 %" PRIu32 " %" PRIu32 "\n", bits_of(6),
             bits_of(1 - 0x1p-24F));
    assert_prints(ATOMICS "reconstructTexture --threads 2,1 params=3,2 depthBuffer=depth.npy "
                          "outBuffer=out.npy outTexture=texture:2x1:rg32uint --print outTexture",
                  expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(basic_matvec_runs_in_both_types),
        cmocka_unit_test(basic_matmul_runs_with_each_transpose),
        cmocka_unit_test(both_64_bit_maxima_keep_the_deepest_fragment),
        cmocka_unit_test(the_32_bit_way_resolves_to_a_texture),
    };
    return RUN_ON_DEVICE(tests);
}
