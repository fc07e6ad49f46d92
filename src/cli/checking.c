#include "cli/checking.h"

#include "base/file.h"
#include "base/variable.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_checked(const command_line *line) {
    return line->options[OPTION_CHECK].count > 0;
}

ingot_status checking_options(const command_line *line, ingot_check_options *options,
                              const ingot_check_options **chosen) {
    for (option which = OPTION_REPORT; which <= OPTION_TIME_LIMIT && !is_checked(line); which++) {
        if (line->options[which].count > 0) {
            return FAIL_USAGE("%s needs --check", option_spelling(which));
        }
    }
    const word_list *suppressed = &line->options[OPTION_SUPPRESS];
    *options = (ingot_check_options){.size = sizeof *options,
                                     .suppressions = suppressed->words,
                                     .suppression_count = suppressed->count};
    const char *limit = option_value(line, OPTION_TIME_LIMIT);
    if (limit) {
        char *end = NULL;
        options->time_limit = strtod(limit, &end);
        if (*end || !(options->time_limit > 0)) {
            return FAIL_USAGE("--time-limit takes a positive number of seconds, not \"%s\"", limit);
        }
    }
    *chosen = is_checked(line) ? options : NULL;
    return INGOT_OK;
}

/* To standard error if there is no path. */
static ingot_status write_report(ingot_device *device, const char *path) {
    char *report = NULL;
    TRY(ingot_check_report(device, path ? INGOT_REPORT_JSON : INGOT_REPORT_TEXT, &report));
    ingot_status status = path ? file_replace(path, report, strlen(report)) : INGOT_OK;
    fputs(path ? "" : report, stderr);
    free(report);
    return status;
}

ingot_status checking_conclude(const command_line *line, ingot_device *device,
                               ingot_status waited) {
    if (!is_checked(line) || (waited != INGOT_OK && waited != INGOT_ERROR_CHECK)) {
        return waited;
    }
    progress_hide();
    /* The library has then printed them itself. */
    TRY(variable_is_on("INGOT_CHECK") ? INGOT_OK : write_report(device, NULL));
    if (option_value(line, OPTION_REPORT)) {
        TRY(write_report(device, option_value(line, OPTION_REPORT)));
    }
    int64_t errors = 0;
    for (int64_t i = 0; ingot_check_finding(device, i); i++) {
        errors += ingot_check_finding(device, i)->is_error;
    }
    return errors == 0 ? INGOT_OK
                       : FAIL(INGOT_ERROR_CHECK, "the check found %" PRId64 " error%s", errors,
                              errors > 1 ? "s" : "");
}
