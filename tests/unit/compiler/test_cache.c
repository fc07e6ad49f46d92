#include "sandbox.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/platform.h"
#include "base/thread.h"
#include "compiler/store/cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void damage(void *context, const char *name) {
    text path = {0};
    text contents = {0};
    text_format(&path, "%s/%s", (const char *)context, name);
    assert_ok(file_read(text_string(&path), SIZE_MAX / 2, &contents));
    contents.data[contents.length / 2] ^= 1;
    assert_ok(file_replace(text_string(&path), contents.data, contents.length));
    text_free(&path);
    text_free(&contents);
}

static int32_t run_seven(void) {
    ingot_library *library = open_file("seven.metal", NULL);
    int32_t value = run_thread(library, "seven", NULL)[0];
    ingot_library_close(library);
    return value;
}

static void a_cached_kernel_starts_no_clang_unless_it_is_damaged(void **state) {
    (void)state;
    write_file("seven.metal", "kernel void seven(device int *out) { out[0] = 7; }");
    assert_int_equal(run_seven(), 7);
    assert_true(clang_runs() > 0);
    assert_int_equal(run_seven(), 7);
    assert_int_equal(clang_runs(), 0);
    struct stat facts;
    assert_int_equal(stat("cache", &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0700);

    folder_list("cache", damage, "cache");
    assert_int_equal(run_seven(), 7);
    assert_true(clang_runs() > 0);
    assert_int_equal(run_seven(), 7);
    assert_int_equal(clang_runs(), 0);
}

static void a_change_to_what_an_include_finds_is_noticed(void **state) {
    (void)state;
    const char *directories[] = {"first", "second"};
    ingot_library_options options = {
        .size = sizeof options, .include_directories = directories, .include_directory_count = 2};
    write_file("named.metal", "#include \"outer.h\"\n#if __has_include(\"extra.h\")\n"
                              "kernel void extra() {}\n#endif\nkernel void NAME() {}");
    write_file("second/outer.h", "#include <name.h>");
    write_file("second/name.h", "#define NAME one");
    assert_string_equal(first_kernel_of("named.metal", &options), "one");

    /* With the same size and date. */
    struct stat before;
    assert_int_equal(stat("second/name.h", &before), 0);
    write_file("second/name.h", "#define NAME two");
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, before.PLATFORM_MODIFIED};
    utimensat(AT_FDCWD, "second/name.h", times, 0);
    assert_string_equal(first_kernel_of("named.metal", &options), "two");

    write_file("first/name.h", "#define NAME shadow");
    assert_string_equal(first_kernel_of("named.metal", &options), "shadow");
    write_file("extra.h", "");
    assert_string_equal(first_kernel_of("named.metal", &options), "extra");

    clang_runs();
    write_file("unrelated.h", "");
    first_kernel_of("named.metal", &options);
    assert_int_equal(clang_runs(), 0);
}

static void a_file_that_a_macro_names_is_watched_too(void **state) {
    (void)state;
    const char *directories[] = {"early", "late/"};
    ingot_library_options options = {
        .size = sizeof options, .include_directories = directories, .include_directory_count = 2};
    write_file("macro.metal",
               "#define HEADER \"chosen.h\"\n#include HEADER\nkernel void NAME() {}");
    write_file("late/chosen.h", "#define NAME late");
    assert_string_equal(first_kernel_of("macro.metal", &options), "late");
    write_file("early/chosen.h", "#define NAME early");
    assert_string_equal(first_kernel_of("macro.metal", &options), "early");
    write_file("chosen.h", "#define NAME beside");
    assert_string_equal(first_kernel_of("macro.metal", &options), "beside");

    write_file("tested.metal", "#define HEADER \"wanted.h\"\n#if __has_include(HEADER)\n"
                               "kernel void present() {}\n#endif\nkernel void absent() {}");
    assert_string_equal(first_kernel_of("tested.metal", NULL), "absent");
    write_file("wanted.h", "");
    assert_string_equal(first_kernel_of("tested.metal", NULL), "present");
}

static void a_change_of_option_or_compiler_is_noticed(void **state) {
    (void)state;
    write_file("option.metal", "#ifdef __FAST_MATH__\nkernel void NAME() {}\n#endif\n"
                               "kernel void precise() {}");
    const char *define = "NAME=one";
    ingot_library_options options = {.size = sizeof options, .defines = &define, .define_count = 1};
    assert_string_equal(first_kernel_of("option.metal", &options), "one");
    define = "NAME=two";
    assert_string_equal(first_kernel_of("option.metal", &options), "two");
    options.precise_math = true;
    assert_string_equal(first_kernel_of("option.metal", &options), "precise");

    clang_runs();
    utimensat(AT_FDCWD, "tools/clang-19", (struct timespec[]){{1, 0}, {1, 0}}, 0);
    first_kernel_of("option.metal", &options);
    assert_true(clang_runs() > 0);
}

static bool is_cached(uint64_t number) {
    text records = {0};
    bool found = cache_read((digest){number, 0}, &records);
    text_free(&records);
    return found;
}

static void a_folder_that_others_may_write_or_nobody_can_is_not_used(void **state) {
    (void)state;
    setenv("INGOT_CACHE_DIR", "open", 1);
    cache_write((digest){1, 0}, (slice){"a", 1});
    assert_true(is_cached(1));
    chmod("open", 0777);
    assert_false(is_cached(1));
    cache_write((digest){2, 0}, (slice){"b", 1});
    chmod("open", 0500);
    assert_true(is_cached(1) && !is_cached(2));
    chmod("open", 0700);

    write_file("file", "kernel void uncached() {}");
    setenv("INGOT_CACHE_DIR", "file/below", 1);
    assert_string_equal(first_kernel_of("file", NULL), "uncached");
}

enum { ENTRY_BYTES = 100000, WRITERS = 4 };

/* Gives a pointer if it ever reads a mixture of two writers' entries. */
static void *write_and_read(void *context) {
    char *filling = context;
    bool mixed = false;
    for (int round = 0; round < 50; round++) {
        text found = {0};
        cache_write((digest){1, 0}, (slice){filling, ENTRY_BYTES});
        mixed |= !cache_read((digest){1, 0}, &found) || found.length != ENTRY_BYTES ||
                 memcmp(found.data, found.data + 1, ENTRY_BYTES - 1) != 0;
        text_free(&found);
    }
    return mixed ? context : NULL;
}

static void writers_of_one_entry_do_not_disturb_its_readers(void **state) {
    (void)state;
    setenv("INGOT_CACHE_DIR", "busy", 1);
    static char fillings[WRITERS][ENTRY_BYTES];
    thread_handle threads[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        memset(fillings[i], i, ENTRY_BYTES);
        assert_ok(thread_start(&threads[i], write_and_read, fillings[i]));
    }
    for (int i = 0; i < WRITERS; i++) {
        void *mixed = NULL;
        pthread_join(threads[i], &mixed);
        assert_null(mixed);
    }
}

static void trimming_removes_the_oldest_entries_and_nothing_else(void **state) {
    (void)state;
    setenv("INGOT_CACHE_DIR", "full", 1);
    static const char filling[1000];
    write_file("full/notes.txt", "mine");
    cache_write((digest){1, 0}, (slice){filling, sizeof filling});
    cache_write((digest){2, 0}, (slice){filling, sizeof filling});
    utimensat(AT_FDCWD, "full/00000000000000000000000000000002.entry",
              (struct timespec[]){{1, 0}, {1, 0}}, 0);
    cache_trim(1500);
    assert_true(is_cached(1) && !is_cached(2));
    cache_trim(0);
    assert_false(is_cached(1));
    assert_true(file_look("full/notes.txt", &(file_facts){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cached_kernel_starts_no_clang_unless_it_is_damaged),
        cmocka_unit_test(a_change_to_what_an_include_finds_is_noticed),
        cmocka_unit_test(a_file_that_a_macro_names_is_watched_too),
        cmocka_unit_test(a_change_of_option_or_compiler_is_noticed),
        cmocka_unit_test(a_folder_that_others_may_write_or_nobody_can_is_not_used),
        cmocka_unit_test(writers_of_one_entry_do_not_disturb_its_readers),
        cmocka_unit_test(trimming_removes_the_oldest_entries_and_nothing_else),
    };
    return RUN_IN_SANDBOX(tests);
}
