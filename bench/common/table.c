#include "common/bench.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_WIDTH = 48 };

typedef struct section {
    char key[64];
    char title[256];
    bool headed;
    int ratio_count;
    double logarithm_sum;
    double least_ratio;
    char least_name[128];
} section;

static section current;
static int row_count;
static int bad_row_count;

const char *bench_section_key(void) {
    return current.key;
}

void bench_section(const char *key, const char *title) {
    if (current.ratio_count > 1) {
        printf("geometric mean %.2fx over %d rows; least %.2fx (%s)\n",
               exp(current.logarithm_sum / current.ratio_count), current.ratio_count,
               current.least_ratio, current.least_name);
    }
    current = (section){.least_ratio = INFINITY};
    snprintf(current.key, sizeof current.key, "%s", key);
    snprintf(current.title, sizeof current.title, "%s", title);
}

static void begin_row(const char *name) {
    if (!current.headed) {
        printf("\n%s [%s]\n", current.title, current.key);
        printf("%-*s %7s %11s %12s %8s %11s %12s %8s\n", NAME_WIDTH, "", "ratio", "Ingot, us",
               "rate", "error", "peer, us", "rate", "error");
        current.headed = true;
    }
    printf("%-*s", NAME_WIDTH, name);
    row_count++;
}

static void print_result(const bench_row *row, bench_result result) {
    printf(" %11.2f", result.seconds * 1e6);
    double operations = row->operations / result.seconds;
    if (operations >= 1e12) {
        printf(" %7.1f TF/s", operations / 1e12);
    } else if (operations > 0) {
        printf(" %7.1f GF/s", operations / 1e9);
    } else if (row->bytes / result.seconds >= 1e9) {
        printf(" %7.1f GB/s", row->bytes / result.seconds / 1e9);
    } else if (row->bytes > 0) {
        printf(" %7.0f MB/s", row->bytes / result.seconds / 1e6);
    } else {
        printf(" %12s", "");
    }
    printf(" %8.1e", result.error);
}

static void append_csv(const bench_row *row) {
    FILE *file = fopen(bench.csv_path, "a");
    if (!file || fseek(file, 0, SEEK_END) != 0) {
        bench_fail("%s: %s", bench.csv_path, strerror(errno));
    }
    if (ftell(file) == 0) {
        fputs("section,name,operations,bytes,seconds,error,peer_seconds,peer_error,peer\n", file);
    }
    fprintf(file, "%s,%s,%.6g,%.6g,%.6g,%.3g,%.6g,%.3g,\"%s\"\n", current.key, row->name,
            row->operations, row->bytes, row->ingot.seconds, row->ingot.error, row->peer.seconds,
            row->peer.error, row->peer_form ? row->peer_form : "");
    if (fclose(file) != 0) {
        bench_fail("%s: %s", bench.csv_path, strerror(errno));
    }
}

static void count_ratio(const char *name, double ratio) {
    current.ratio_count++;
    current.logarithm_sum += log(ratio);
    if (ratio < current.least_ratio) {
        current.least_ratio = ratio;
        snprintf(current.least_name, sizeof current.least_name, "%s", name);
    }
}

void bench_report(const bench_row *row) {
    bool raced = row->peer.seconds > 0;
    bool right = row->ingot.error <= row->tolerance;
    bool peer_right = !raced || row->peer.error <= row->tolerance;
    begin_row(row->name);
    if (raced && right && peer_right) {
        double ratio = row->peer.seconds / row->ingot.seconds;
        printf(" %6.2fx", ratio);
        count_ratio(row->name, ratio);
    } else {
        printf(" %7s", "");
    }
    print_result(row, row->ingot);
    if (raced) {
        print_result(row, row->peer);
        printf("  %s", row->peer_form ? row->peer_form : "");
    }
    printf("%s%s\n", right ? "" : "  WRONG", peer_right ? "" : "  PEER WRONG");
    bad_row_count += !right || !peer_right;
    if (bench.csv_path) {
        append_csv(row);
    }
}

void bench_report_failure(const char *name, const char *message) {
    begin_row(name);
    printf(" FAILED: %s\n", message);
    bad_row_count++;
}

int bench_finish(void) {
    bench_section("", "");
    if (row_count == 0 && !bench.list) {
        bench_fail("no row was selected: see --list");
    }
    if (bad_row_count > 0) {
        printf("\n%d of %d rows failed or were wrong\n", bad_row_count, row_count);
    }
    return bad_row_count > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
