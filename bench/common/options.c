#include "common/bench.h"

#include <ctype.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bench_options bench = {.rounds = 5};

static const char usage[] =
    "usage: %s [OPTION]... [PATTERN]...\n\n%s\n\n"
    "A PATTERN is a section's key, a row's name, the leading fields of names (gemm/f16), or a\n"
    "name with wildcards ('*/nn/*'). With none, every row runs.\n\n"
    "  --list        print the sections and rows, and run nothing\n"
    "  --rounds N    samples of each side, of which the median counts (default 5)\n"
    "  --no-peer     time Ingot alone\n"
    "  --csv FILE    append each row to FILE\n";

void bench_fail(const char *format, ...) {
    fflush(stdout);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void bench_require(ingot_status status) {
    if (status != INGOT_OK) {
        bench_fail("%s: %s", ingot_status_name(status), ingot_error_message());
    }
}

static int read_rounds(const char *word) {
    char *end = NULL;
    long rounds = strtol(word, &end, 10);
    if (*end || rounds < 1 || rounds > BENCH_MAX_ROUNDS) {
        bench_fail("--rounds takes a number from 1 to %d, not '%s'", BENCH_MAX_ROUNDS, word);
    }
    return (int)rounds;
}

void bench_start(int argc, char **argv, const char *description) {
    static const struct option options[] = {
        {"list", no_argument, NULL, 'l'},    {"rounds", required_argument, NULL, 'r'},
        {"no-peer", no_argument, NULL, 'n'}, {"csv", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},    {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'l':
            bench.list = true;
            break;
        case 'r':
            bench.rounds = read_rounds(optarg);
            break;
        case 'n':
            bench.no_peer = true;
            break;
        case 'c':
            bench.csv_path = optarg;
            break;
        case 'h':
            printf(usage, argv[0], description);
            exit(EXIT_SUCCESS);
        default:
            bench_fail("see %s --help", argv[0]);
        }
    }
    bench.patterns = argv + optind;
    bench.pattern_count = argc - optind;
    setvbuf(stdout, NULL, _IOLBF, 0);
}

/* A pattern that goes as far as a size is a whole name, and does not select that row's variants. */
static bool names_a_group(const char *pattern) {
    const char *slash = strrchr(pattern, '/');
    return !slash || !isdigit((unsigned char)slash[1]);
}

bool bench_selected(const char *name) {
    bool selected = bench.pattern_count == 0;
    for (int index = 0; index < bench.pattern_count && !selected; index++) {
        const char *pattern = bench.patterns[index];
        selected = fnmatch(pattern, bench_section_key(), 0) == 0 ||
                   fnmatch(pattern, name, names_a_group(pattern) ? FNM_LEADING_DIR : 0) == 0;
    }
    if (selected && bench.list) {
        printf("%-20s %s\n", bench_section_key(), name);
        return false;
    }
    return selected;
}
