/* ingot_compile(): builds each kernel for each target on all cores, and writes the archive. */
#include "base/file.h"
#include "base/folder.h"
#include "base/options.h"
#include "base/processor_features.h"
#include "base/status.h"
#include "base/suggestion.h"
#include "compiler/bulk.h"
#include "compiler/flatten.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ALL_TARGETS = INGOT_TARGET_CPU | INGOT_TARGET_CUDA, MOST_VARIANTS = 3 };

typedef struct compilation {
    program *opened;
    const ingot_compile_options *options;
    build_job *jobs; /* those of a kernel are together, the better code first */
    int64_t job_count;
} compilation;

static void add_jobs(compilation *self, const catalog_kernel *kernel) {
    uint32_t targets = self->options->targets ? self->options->targets : ALL_TARGETS;
    unsigned char features[PROCESSOR_FEATURE_BYTES];
    if ((targets & INGOT_TARGET_CPU) && processor_features(features)) {
        self->jobs[self->job_count++].request =
            (build_request){.kernel = kernel, .target = TARGET_CPU, .baseline = false};
    }
    if (targets & INGOT_TARGET_CPU) {
        self->jobs[self->job_count++].request =
            (build_request){.kernel = kernel, .target = TARGET_CPU, .baseline = true};
    }
    if (targets & INGOT_TARGET_CUDA) {
        self->jobs[self->job_count++].request =
            (build_request){.kernel = kernel, .target = TARGET_PTX, .baseline = false};
    }
}

static bool is_listed(const ingot_compile_options *options, const char *name) {
    for (int64_t i = 0; i < options->kernel_count; i++) {
        if (strcmp(options->kernels[i], name) == 0) {
            return true;
        }
    }
    return options->kernel_count == 0;
}

static const char *kernel_name_of(const void *opened, int64_t index) {
    return program_kernel_name(opened, index);
}

static ingot_status check_listed(const program *opened, const char *name) {
    for (int64_t i = 0; program_kernel_name(opened, i); i++) {
        if (strcmp(program_kernel_name(opened, i), name) == 0) {
            return INGOT_OK;
        }
    }
    report_unknown_name("kernel", name, kernel_name_of, opened);
    return INGOT_ERROR_NOT_FOUND;
}

static ingot_status plan(compilation *self) {
    const catalog *contents = &self->opened->contents;
    self->jobs = calloc(((size_t)contents->kernel_count * MOST_VARIANTS) + 1, sizeof *self->jobs);
    if (!self->jobs) {
        return FAIL_NO_MEMORY("the list of kernels");
    }
    for (int64_t i = 0; i < self->options->kernel_count; i++) {
        TRY(check_listed(self->opened, self->options->kernels[i]));
    }
    for (int64_t i = 0; i < contents->kernel_count; i++) {
        const ingot_kernel_info *info = NULL;
        if (is_listed(self->options, contents->kernels[i].info.name)) {
            TRY(program_describe(self->opened, i, &info));
            add_jobs(self, &contents->kernels[i]);
        }
    }
    return INGOT_OK;
}

/* Apple's compiler starts from the text, and the included files will not be there. One that cannot
 * be written in costs only that, so it is no failure. */
static void write_source(const compilation *self, const origin *from, slice source, text *records) {
    text fields = {0};
    text flat = {0};
    text_append(&fields, source.data, source.length);
    ingot_status status = flatten(from, self->options->library, &flat);
    fields.failed |= status == INGOT_ERROR_OUT_OF_MEMORY;
    if (status == INGOT_OK && strcmp(text_string(&flat), from->contents) != 0) {
        record_put_string(&fields, SOURCE_FLATTENED, text_string(&flat));
    }
    text_free(&flat);
    record_put_list(records, TAG_SOURCE, &fields);
}

static void write_records(compilation *self, text *records) {
    slice rest = slice_of(&self->opened->records);
    const origin *next_source = self->opened->origins;
    uint64_t tag = 0;
    for (slice value; record_next(&rest, &tag, &value);) {
        if (tag == TAG_SOURCE) {
            write_source(self, next_source++, value, records);
        } else if (tag != TAG_KERNEL && tag != TAG_WATCH) {
            record_put_bytes(records, (unsigned)tag, value.data, value.length);
        }
    }
    for (int64_t i = 0; i < self->job_count;) {
        const catalog_kernel *kernel = self->jobs[i].request.kernel;
        text fields = {0};
        text_append(&fields, kernel->record.data, kernel->record.length);
        for (; i < self->job_count && self->jobs[i].request.kernel == kernel; i++) {
            record_put_list(&fields, KERNEL_CODE, &self->jobs[i].code);
        }
        record_put_list(records, TAG_KERNEL, &fields);
    }
}

static ingot_status write_archive(compilation *self, const char *path) {
    text records = {0};
    text file = {0};
    write_records(self, &records);
    seal(slice_of(&records), &file);
    file.failed |= records.failed;
    ingot_status status =
        file.failed ? text_status(&file) : file_replace(path, file.data, file.length);
    text_free(&records);
    text_free(&file);
    return status;
}

/* A watch with no digest is of a file that is absent. */
static void report_includes(const program *opened, const ingot_compile_options *options) {
    slice rest = slice_of(&opened->records);
    for (slice entry; record_take(&rest, TAG_WATCH, &entry);) {
        if (record_bytes(entry, WATCH_DIGEST).length > 0) {
            options->included(options->included_context, record_string(entry, WATCH_PATH));
        }
    }
}

static ingot_status compile_program(program *opened, const ingot_compile_options *options,
                                    const char *output_path) {
    compilation self = {.opened = opened, .options = options};
    ingot_status status = plan(&self);
    if (status == INGOT_OK) {
        status = build_all(opened, self.jobs, self.job_count, options);
    }
    if (status == INGOT_OK) {
        status = write_archive(&self, output_path);
    }
    if (status == INGOT_OK && options->included) {
        report_includes(opened, options);
    }
    for (int64_t i = 0; i < self.job_count; i++) {
        text_free(&self.jobs[i].code);
        free(self.jobs[i].failed.message);
    }
    free(self.jobs);
    return status;
}

static ingot_status open_sources(const char *const *paths, int64_t count,
                                 const ingot_library_options *options, program **opened) {
    source_file *files = calloc((size_t)count, sizeof *files);
    text *contents = calloc((size_t)count, sizeof *contents);
    ingot_status status = files && contents ? INGOT_OK : FAIL_NO_MEMORY("the sources");
    for (int64_t i = 0; i < count && status == INGOT_OK; i++) {
        status = file_read(paths[i], SOURCE_LIMIT, &contents[i]);
        files[i] = (source_file){paths[i], true, slice_of(&contents[i])};
    }
    if (status == INGOT_OK) {
        status = program_open_sources(files, count, options, opened);
    }
    for (int64_t i = 0; contents && i < count; i++) {
        text_free(&contents[i]);
    }
    free(files);
    free(contents);
    return status;
}

static bool is_same_file(const char *a, const char *b) {
    text first = {0};
    text second = {0};
    bool same = path_resolve(a, &first) && path_resolve(b, &second) &&
                strcmp(text_string(&first), text_string(&second)) == 0;
    text_free(&first);
    text_free(&second);
    return same;
}

static ingot_status check_paths(const char *const *sources, int64_t count, const char *output) {
    if (count < 1) {
        return FAIL(INGOT_ERROR_ARGUMENT, "an archive needs a source, and there are %" PRId64,
                    count);
    }
    for (int64_t i = 0; i < count; i++) {
        if (!sources[i]) {
            return FAIL(INGOT_ERROR_ARGUMENT, "the path of source %" PRId64 " is NULL", i);
        }
        if (is_same_file(sources[i], output)) {
            return FAIL(INGOT_ERROR_ARGUMENT, "the archive would overwrite its source %s",
                        sources[i]);
        }
    }
    return INGOT_OK;
}

ingot_status ingot_compile(const char *const *source_paths, int64_t source_count,
                           const ingot_compile_options *options, const char *output_path) {
    REQUIRE(source_paths);
    REQUIRE(output_path);
    ingot_compile_options settled;
    ingot_library_options library;
    TRY(options_read(options, &settled, sizeof settled));
    TRY(options_read(settled.library, &library, sizeof library));
    settled.library = &library;
    if (settled.targets & ~(uint32_t)ALL_TARGETS) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the targets 0x%" PRIx32 " include unknown ones",
                    settled.targets);
    }
    TRY(options_check_strings(settled.kernels, settled.kernel_count, "kernels"));
    TRY(check_paths(source_paths, source_count, output_path));
    program *opened = NULL;
    TRY(open_sources(source_paths, source_count, &library, &opened));
    ingot_status status = compile_program(opened, &settled, output_path);
    program_close(opened);
    return status;
}
