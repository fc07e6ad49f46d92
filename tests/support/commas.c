#include "support/commas.h"

#include "support/command.h"

#include <locale.h>
#include <stdlib.h>

/* A server often has no such locale, but glibc can make one. */
static bool find_locale(void) {
    if (setlocale(LC_NUMERIC, "de_DE.UTF-8")) {
        return true;
    }
    scratch_write("marks", "<code_set_name> ASCII\nCHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");
    scratch_write("numbers", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\n"
                             "grouping -1\nEND LC_NUMERIC\n");
    try_line("localedef -c -f ./marks -i ./numbers ./commas");
    setenv("LOCPATH", scratch_path(""), 1);
    return setlocale(LC_NUMERIC, "commas");
}

void use_decimal_commas(void) {
    if (!find_locale()) {
        print_message("skipped: no locale with a decimal comma is installed\n");
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
}
