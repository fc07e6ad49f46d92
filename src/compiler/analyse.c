/* From source text to records: preprocessing, parsing and reflection, or the cache in their place.
 */
#include "base/folder.h"
#include "base/status.h"
#include "compiler/preprocess.h"
#include "compiler/program.h"
#include "compiler/reflect/reflect.h"
#include "compiler/store/cache.h"

static void write_options(const ingot_library_options *options, text *records) {
    text fields = {0};
    for (int64_t i = 0; i < options->define_count; i++) {
        record_put_string(&fields, OPTIONS_DEFINE, options->defines[i]);
    }
    for (int64_t i = 0; i < options->include_directory_count; i++) {
        record_put_string(&fields, OPTIONS_INCLUDE_DIRECTORY, options->include_directories[i]);
    }
    record_put_number(&fields, OPTIONS_PRECISE_MATH, options->precise_math);
    record_put_list(records, TAG_OPTIONS, &fields);
}

static ingot_status keep(program *self, ingot_status status, text *made, const char **kept) {
    *kept = status == INGOT_OK ? arena_copy(&self->memory, text_string(made), made->length) : "";
    text_free(made);
    return *kept ? status : FAIL_NO_MEMORY("a library");
}

static ingot_status find_directories(program *self, const ingot_library_options *options,
                                     watch *files) {
    int64_t count = options->include_directory_count;
    const char **absolute = arena_alloc(&self->memory, ((size_t)count + 1) * sizeof *absolute);
    if (!absolute) {
        return FAIL_NO_MEMORY("the include directories");
    }
    for (int64_t i = 0; i < count; i++) {
        text path = {0};
        TRY(keep(self, path_absolute(options->include_directories[i], &path), &path, &absolute[i]));
    }
    *files = (watch){.include_directories = absolute,
                     .include_directory_count = count,
                     .started = file_time_now()};
    return INGOT_OK;
}

static ingot_status make_key(const program *self, const ingot_library_options *options,
                             const watch *files, const char *clang, digest *key) {
    text request = {0};
    write_options(options, &request);
    for (int64_t i = 0; i < files->include_directory_count; i++) {
        record_put_string(&request, 0, files->include_directories[i]);
    }
    for (int64_t i = 0; i < self->source_count; i++) {
        const origin *from = &self->origins[i];
        digest contents = digest_of(from->contents, strlen(from->contents));
        record_put_bytes(&request, 1, &contents, sizeof contents);
        record_put_string(&request, 2, from->name);
        record_put_string(&request, 3, from->folder);
    }
    ingot_status status = cache_key(clang, &request, key);
    text_free(&request);
    return status;
}

static ingot_status read_source(program *self, int64_t source, const ingot_library_options *options,
                                workspace *place, watch *files) {
    const origin *from = &self->origins[source];
    text output = {0};
    const char *preprocessed = NULL;
    TRY(keep(self, preprocess(place, from, options, files, &output), &output, &preprocessed));
    text fields = {0};
    record_put_string(&fields, SOURCE_NAME, from->name);
    record_put_string(&fields, SOURCE_TEXT, from->contents);
    record_put_string(&fields, SOURCE_PREPROCESSED, preprocessed);
    record_put_list(&self->records, TAG_SOURCE, &fields);
    return unit_parse(&self->units[source], from, preprocessed);
}

static ingot_status make_records(program *self, const ingot_library_options *options,
                                 workspace *place, watch *files) {
    record_put_string(&self->records, TAG_RELEASE, INGOT_VERSION);
    write_options(options, &self->records);
    for (int64_t i = 0; i < self->source_count; i++) {
        TRY(read_source(self, i, options, place, files));
    }
    self->parsed = true;
    TRY(check_kernel_names(self->units, self->source_count));
    TRY(reflect(place, self->units, self->source_count, options->precise_math, &self->records));
    text_append(&self->records, text_string(&files->records), files->records.length);
    TRY(text_status(&files->records));
    return text_status(&self->records);
}

static ingot_status analyse_with(program *self, const ingot_library_options *options,
                                 const char *clang) {
    watch files;
    digest key;
    TRY(find_directories(self, options, &files));
    TRY(make_key(self, options, &files, clang, &key));
    if (cache_read(key, &self->records) && watch_holds(slice_of(&self->records))) {
        return INGOT_OK;
    }
    text_free(&self->records);
    workspace place;
    ingot_status status = workspace_open(&place, clang);
    if (status == INGOT_OK) {
        status = make_records(self, options, &place, &files);
    }
    if (status == INGOT_OK && !files.unsettled) {
        cache_write(key, slice_of(&self->records));
    }
    workspace_close(&place);
    watch_free(&files);
    return status;
}

ingot_status program_analyse(program *self, const ingot_library_options *options) {
    TRY(preprocess_check_options(options));
    text clang = {0};
    ingot_status status = clang_find(&clang);
    if (status == INGOT_OK) {
        status = analyse_with(self, options, clang.data);
    }
    text_free(&clang);
    return status;
}
