/* Usage: write_ptx FILE PREFIX
 * Writes the PTX of each kernel of a source file or an archive to PREFIX.N.ptx, as the NVIDIA back
 * end would load it. Each function constant is given the value 1. */
#include "base/file.h"
#include "base/status.h"
#include "compiler/compiler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 30 };

static constant_value one_of(const ingot_layout *layout) {
    constant_value value = {.defined = true, .bytes = {1}};
    if (layout->scalar == INGOT_F32) {
        memcpy(value.bytes, &(float){1}, sizeof(float));
    } else if (layout->scalar == INGOT_F16) {
        memcpy(value.bytes, &(uint16_t){ingot_f16_from_double(1)}, sizeof(uint16_t));
    }
    return value;
}

static ingot_status write_kernel(program *library, int64_t kernel, const char *prefix) {
    const ingot_kernel_info *info = NULL;
    if (program_describe(library, kernel, &info) != INGOT_OK) {
        printf("skipped kernel %s, which every target refuses\n",
               program_kernel_name(library, kernel));
        return INGOT_OK;
    }
    constant_value *constants = calloc((size_t)info->constant_count + 1, sizeof *constants);
    if (!constants) {
        return FAIL_NO_MEMORY("function constants");
    }
    for (int64_t index = 0; index < info->constant_count; index++) {
        constants[index] = one_of(info->constants[index]->layout);
    }
    kernel_code code = {0};
    text path = {0};
    text_format(&path, "%s.%" PRId64 ".ptx", prefix, kernel);
    ingot_status status = program_build(library, kernel, TARGET_PTX, constants, &code);
    if (status == INGOT_OK) {
        status = file_replace(text_string(&path), code.image.data, code.image.length);
    }
    text_free(&path);
    text_free(&code.image);
    free(constants);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: write_ptx FILE PREFIX\n", stderr);
        return EXIT_FAILURE;
    }
    text contents = {0};
    program *library = NULL;
    ingot_library_options options = {.size = sizeof options};
    ingot_status status = file_read(argv[1], LARGEST_FILE, &contents);
    if (status == INGOT_OK) {
        status = program_open(argv[1], true, text_string(&contents), contents.length, &options,
                              &library);
    }
    for (int64_t kernel = 0; status == INGOT_OK && program_kernel_name(library, kernel); kernel++) {
        status = write_kernel(library, kernel, argv[2]);
    }
    if (status != INGOT_OK) {
        fprintf(stderr, "%s: %s\n", argv[1], ingot_error_message());
    }
    if (library) {
        program_close(library);
    }
    text_free(&contents);
    return status == INGOT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
