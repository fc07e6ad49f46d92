/* The example, which is built beside the command. */
#include "support/command.h"
#include "support/device.h"

#include <stdio.h>

#define RASTERISER "\"${program%/*}/rasteriser\" --size 320x180 "

static void skip_without_example(void) {
    if (try_line("%s --help", RASTERISER).exit_code != 0) {
        print_message("skipped: the rasteriser was not built; it needs libpng\n");
        skip();
    }
}

static void check_exact_strategies_agree(const char *arguments) {
    static const char *const strategies[] = {"native", "locks", "two-passes"};
    for (int i = 0; i < 3; i++) {
        outcome drawn = run_line("%s %s --strategy %s -o %d.png && cmp 0.png %d.png", RASTERISER,
                                 arguments, strategies[i], i, i);
        double covered = number_after(drawn.output, "covered: ");
        assert_true(covered > 5 && covered < 100);
    }
}

static void the_generated_mesh_looks_the_same_with_each_exact_strategy(void **state) {
    (void)state;
    skip_without_example();
    check_exact_strategies_agree("--instances 100");
    assert_prints("head -c 4 0.png | tail -c 3", "PNG");
}

static void so_does_a_real_one(void **state) {
    (void)state;
    skip_without_example();
    external_path("data/mesh/spot_low_resolution.obj");
    check_exact_strategies_agree("--instances 400 \"$shared/data/mesh/spot_low_resolution.obj\"");
}

static void each_way_of_writing_a_face_gives_the_same_picture(void **state) {
    (void)state;
    skip_without_example();
    scratch_write("plain.obj", "v 0 0 0\nv 1 0 0\nv 1 1 1\nv 0 1 1\nf 1 2 3\nf 1 3 4\n");
    scratch_write("rich.obj",
                  "\xEF\xBB\xBFv 0 0 0 1\r\n# a quad\r\no quad\r\n\tv 1 0 0\r\nv 1 1 1\r\n"
                  "v 0 1e0 1 0.5 0.5 0.5\r\nvt 0 0\r\nvn 0 0 1\r\n\r\n"
                  "f 1/1/1 2//1 \\\r\n -2/1 -1 # four corners");
    run_line("for name in plain rich; do %s --instances 9 $name.obj -o $name.png || exit; done; "
             "cmp plain.png rich.png",
             RASTERISER);
}

static void a_broken_mesh_gets_its_line_number(void **state) {
    (void)state;
    skip_without_example();
    static const char *const faults[][2] = {
        {"v 1 2", "bad.obj:4: a vertex needs three"},
        {"v 1,5 2,5 3,5", "bad.obj:4: a vertex needs three"},
        {"v 1 2 nan", "bad.obj:4: a vertex needs three"},
        {"f 1 2 4", "bad.obj:4: there is no vertex 4"},
        {"f 0 1 2", "bad.obj:4: there is no vertex 0"},
        {"f 1 2 -4", "bad.obj:4: there is no vertex -4"},
        {"f 1 2", "bad.obj:4: a face needs three"},
        {"f 1 \\\n2 x", "bad.obj:5: expected a vertex's number"},
        {"1 2 3", "bad.obj:4: this is not"},
        {"", "bad.obj has no faces"},
    };
    scratch_write("kept.png", "old");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        char contents[128];
        snprintf(contents, sizeof contents, "v 0 0 0\nv 1 0 0\nv 0 1 0\n%s\n", faults[i][0]);
        scratch_write("bad.obj", contents);
        assert_exits(RASTERISER "bad.obj -o kept.png", EXIT_FAILED, faults[i][1]);
    }
    assert_file_holds("kept.png", "old");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_generated_mesh_looks_the_same_with_each_exact_strategy),
        cmocka_unit_test(so_does_a_real_one),
        cmocka_unit_test(each_way_of_writing_a_face_gives_the_same_picture),
        cmocka_unit_test(a_broken_mesh_gets_its_line_number),
    };
    return RUN_ON_DEVICE(tests);
}
