/* A step of the build: turns built-in MSL into an archive, so that the library needs no clang to
 * run it. Where the build has no clang either, it copies the source, to be compiled on first use.
 */
#include "base/file.h"

#include <ingot/library.h>

#include <stdio.h>
#include <stdlib.h>

int main(int count, const char **words) {
    if (count != 3) {
        fputs("usage: precompile SOURCE OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    text source = {0};
    ingot_status status = ingot_compile(&words[1], 1, NULL, words[2]);
    if (status == INGOT_ERROR_NO_COMPILER) {
        printf("%s will need clang at run time: %s\n", words[1], ingot_error_message());
        status = file_read(words[1], SIZE_MAX, &source);
        status = status == INGOT_OK ? file_replace(words[2], source.data, source.length) : status;
    }
    text_free(&source);
    if (status != INGOT_OK) {
        fprintf(stderr, "%s\n", ingot_error_message());
    }
    return status == INGOT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
