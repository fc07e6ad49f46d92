/* The limits of docs/files.md and docs/compiler.md. Past one, the refusal comes within a cap on
 * processor time and on memory that doing the work would exceed. */
#include "support/command.h"

#include "base/machine.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

/* A sanitizer reserves terabytes of addresses, and macOS has no such cap. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__APPLE__)
#define CAPPED "ulimit -t 20; "
enum { CAPS_MEMORY = false };
#else
#define CAPPED "ulimit -t 20; ulimit -v 1500000; "
enum { CAPS_MEMORY = true };
#endif

#define SPARSE "%%MatrixMarket matrix coordinate real general\n"

static int choose_the_cpu(void **state) {
    (void)state;
    /* Each thread's stack and heap count against the cap. */
    return setenv("INGOT_DEVICE", "cpu", 1) | setenv("INGOT_THREADS", "1", 1);
}

static void a_small_file_that_declares_a_huge_matrix_is_refused(void **state) {
    (void)state;
    static const char npy[] =
        "\x93NUMPY\1\0\x42\0{'descr': '<f8', 'fortran_order': False, 'shape': (60000, 60000)}\n";
    scratch_write_bytes("huge.npy", npy, sizeof npy - 1);
    scratch_write("sparse.mtx", SPARSE "65537 65536 1\n1 1 1\n");
    scratch_write("dense.mtx", "%%MatrixMarket matrix array real general\n60000 60000\n1\n");
    assert_exits(CAPPED "ingot solve sparse.mtx", EXIT_FAILED, "sparse.mtx:2", "65537 x 65536",
                 "the limit is 4294967296");
    assert_exits(CAPPED "ingot solve dense.mtx", EXIT_FAILED, "dense.mtx:2", "ends too soon");
    assert_exits(CAPPED "ingot solve huge.npy", EXIT_FAILED, "huge.npy", "ends too soon");
}

/* The cap on time is what shows that no page of the matrix is touched. */
static void matrices_that_fit_only_one_by_one_are_refused(void **state) {
    (void)state;
    long order = lround(sqrt(0.51 * (double)machine_memory() / sizeof(double)));
    if (!CAPS_MEMORY || order > 65536) {
        print_message("skipped: it needs a plain build, on Linux with under 62 GiB\n");
        skip();
    }
    run_line("printf '%%s%ld %ld 1\\n1 1 1\\n' '%s' > half.mtx", order, order, SPARSE);
    assert_exits("ulimit -t 1; ingot solve half.mtx", EXIT_FAILED, "half.mtx and its factor",
                 "out of memory");
    assert_exits("ulimit -t 1; ingot matmul half.mtx half.mtx", EXIT_FAILED, "out of memory");
}

/* The files are holes, which take no room on the disk. */
static void a_file_that_is_too_large_is_not_read(void **state) {
    (void)state;
    run_line("dd if=/dev/null of=large.csv bs=1 seek=%lld", (long long)(machine_memory() / 2) + 1);
    run_line("dd if=/dev/null of=large.metal bs=1 seek=%d", (64 << 20) + 1);
    assert_exits(CAPPED "ingot solve large.csv", EXIT_FAILED, "large.csv", "larger than the limit");
    assert_exits(CAPPED "ingot kernels large.metal", EXIT_FAILED, "large.metal", "67108864");
}

/* A chain of headers, of which the last is `depth` deep. */
static void write_chain(int depth) {
    run_line("i=1; while [ $i -lt %d ]; do echo \"#include \\\"$((i + 1)).h\\\"\" > $i.h; "
             "i=$((i + 1)); done; echo 'kernel void deep() {}' > $i.h; "
             "echo '#include \"1.h\"' > chain.metal",
             depth);
}

static void includes_nest_to_their_limit(void **state) {
    (void)state;
    write_chain(199);
    assert_prints(CAPPED "ingot kernels chain.metal", "deep\n");
    write_chain(200);
    assert_exits(CAPPED "ingot kernels chain.metal", EXIT_FAILED, "199.h:1:", "nested too deeply");
    scratch_write("twice.metal", "#include \"twice.metal\"\n#include \"twice.metal\"\n");
    assert_exits(CAPPED "ingot kernels twice.metal", EXIT_FAILED,
                 "twice.metal:1:", "nested too deeply");
}

static void write_nested(int depth) {
    text source = {0};
    text_add(&source, "kernel void deep() ");
    for (int i = 0; i < 2 * depth; i++) {
        text_add(&source, i < depth ? "{" : "}");
    }
    scratch_write("nested.metal", text_string(&source));
    text_free(&source);
}

static void brackets_and_templates_nest_to_their_limits(void **state) {
    (void)state;
    write_nested(256);
    assert_prints(CAPPED "ingot kernels nested.metal", "deep\n");
    write_nested(257);
    assert_exits(CAPPED "ingot kernels nested.metal", EXIT_FAILED, "nested.metal:1:276",
                 "more than 256 deep");
    scratch_write("endless.metal", "template <int N> struct A : A<N + 1> {};\nstruct B : A<0> {};");
    assert_exits(CAPPED "ingot kernels endless.metal", EXIT_FAILED,
                 "endless.metal:1:", "depth of 1024");
}

/* The word, ten to the power of `levels` times. */
static void write_multiplied(const char *word, int levels) {
    text source = {0};
    text_format(&source, "#define A0 %s\n", word);
    for (int level = 1; level <= levels; level++) {
        text_format(&source, "#define A%d", level);
        for (int i = 0; i < 10; i++) {
            text_format(&source, " A%d", level - 1);
        }
        text_add(&source, "\n");
    }
    text_format(&source, "A%d\n", levels);
    scratch_write("macros.metal", text_string(&source));
    text_free(&source);
}

static void macros_that_multiply_are_stopped(void **state) {
    (void)state;
    write_multiplied("a_word_that_is_long_enough_for_the_limit_to_be_reached_with_few_tokens", 15);
    assert_exits(CAPPED "ingot kernels macros.metal", EXIT_FAILED, "macros.metal expands",
                 "134217728 bytes");
    write_multiplied("x x x x x x x x x", 6);
    assert_exits(CAPPED "ingot kernels macros.metal", EXIT_FAILED, "macros.metal expands",
                 "8388608 tokens");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_file_that_declares_a_huge_matrix_is_refused),
        cmocka_unit_test(matrices_that_fit_only_one_by_one_are_refused),
        cmocka_unit_test(a_file_that_is_too_large_is_not_read),
        cmocka_unit_test(includes_nest_to_their_limit),
        cmocka_unit_test(brackets_and_templates_nest_to_their_limits),
        cmocka_unit_test(macros_that_multiply_are_stopped),
    };
    return cmocka_run_group_tests(tests, choose_the_cpu, NULL);
}
