#include "cli/results.h"

#include "cli/progress.h"

#include "base/status.h"

#include <errno.h>
#include <string.h>

ingot_status flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return FAIL(INGOT_ERROR_IO, "cannot write to standard output: %s", strerror(errno));
    }
    return INGOT_OK;
}

ingot_status print_values(const array *values) {
    progress_hide();
    TRY(array_print(values, stdout));
    return flush_output();
}

static bool is_file(const char *path) {
    return path && strcmp(path, "-") != 0;
}

ingot_status check_result(const char *path, const array *values) {
    return is_file(path) ? array_check_output((array_output){path, values}) : INGOT_OK;
}

ingot_status write_result(const char *path, const array *values) {
    if (!is_file(path)) {
        return print_values(values);
    }
    progress_show("writing", path);
    return array_write(&(array_output){path, values}, 1);
}
