#include "compiler/program.h"

#include "base/folder.h"
#include "base/status.h"

#include <stdlib.h>

static ingot_status create(int64_t source_count, program **created) {
    program *self = calloc(1, sizeof *self);
    *created = self;
    if (self) {
        self->lock = MUTEX_INIT;
        self->origins = arena_alloc(&self->memory, ((size_t)source_count + 1) * sizeof(origin));
        self->units = arena_alloc(&self->memory, ((size_t)source_count + 1) * sizeof(unit));
    }
    if (!self || !self->origins || !self->units) {
        return FAIL_NO_MEMORY("a library");
    }
    self->source_count = source_count;
    return INGOT_OK;
}

static ingot_status read_records(program *self) {
    TRY(text_status(&self->records));
    slice records = slice_of(&self->records);
    self->precise_math = record_number(record_bytes(records, TAG_OPTIONS), OPTIONS_PRECISE_MATH);
    TRY(catalog_read(&self->contents, records, &self->memory));
    for (slice source; record_take(&records, TAG_SOURCE, &source);) {
        slice preprocessed = record_bytes(source, SOURCE_PREPROCESSED);
        digest both[] = {self->identity, digest_of(preprocessed.data, preprocessed.length)};
        self->identity = digest_of(both, sizeof both);
    }
    return INGOT_OK;
}

static ingot_status finish(program **opened, ingot_status status) {
    if (status == INGOT_OK) {
        status = read_records(*opened);
    }
    if (status != INGOT_OK) {
        program_close(*opened);
        *opened = NULL;
    }
    return status;
}

static ingot_status open_archive(slice file, program **opened) {
    slice records;
    TRY(unseal(file, &records));
    ingot_status status = create(record_count(records, TAG_SOURCE), opened);
    if (status == INGOT_OK) {
        text_append(&(*opened)->records, records.data, records.length);
        records = slice_of(&(*opened)->records);
        origin *next = (*opened)->origins;
        for (slice source; record_take(&records, TAG_SOURCE, &source);) {
            *next++ = (origin){.name = record_string(source, SOURCE_NAME),
                               .contents = record_string(source, SOURCE_TEXT)};
        }
    }
    return finish(opened, status);
}

static ingot_status check_source(const source_file *file) {
    slice contents = file->contents;
    if (looks_sealed(contents)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s is an archive, not Metal source", file->name);
    }
    if (contents.length > SOURCE_LIMIT) {
        return FAIL(INGOT_ERROR_LIMIT, "%s has %zu bytes, and the limit for source is %d",
                    file->name, contents.length, SOURCE_LIMIT);
    }
    if (contents.length >= 2 &&
        (memcmp(contents.data, "\xFF\xFE", 2) == 0 || memcmp(contents.data, "\xFE\xFF", 2) == 0)) {
        return FAIL(INGOT_ERROR_FORMAT, "%s is in UTF-16; save it as UTF-8", file->name);
    }
    if (contents.length >= 4 && memcmp(contents.data, "MTLB", 4) == 0) {
        return FAIL(INGOT_ERROR_FORMAT, "%s is Apple's compiled .metallib; Ingot needs its source",
                    file->name);
    }
    /* A C string's size may count its terminator. */
    const char *zero = memchr(contents.data, '\0', contents.length);
    const char *suffix = strrchr(file->name, '.');
    bool is_empty_archive = contents.length == 0 && suffix && strcmp(suffix, ".ingot") == 0;
    if (is_empty_archive || (zero && zero + 1 != contents.data + contents.length)) {
        return FAIL(INGOT_ERROR_FORMAT,
                    "%s is neither Metal source nor an archive, or it is damaged: it %s",
                    file->name, zero ? "holds binary data" : "is empty");
    }
    return INGOT_OK;
}

static ingot_status take_source(program *self, const source_file *file, origin *from) {
    TRY(check_source(file));
    text path = {0};
    ingot_status status = path_absolute(file->is_file ? file->name : "", &path);
    if (status == INGOT_OK) {
        size_t length = (size_t)(strrchr(path.data, '/') - path.data);
        *from = (origin){.name = arena_copy(&self->memory, file->name, strlen(file->name)),
                         .is_file = file->is_file,
                         .folder = arena_copy(&self->memory, path.data, length > 0 ? length : 1),
                         .contents =
                             arena_copy(&self->memory, file->contents.data, file->contents.length)};
        status =
            from->name && from->folder && from->contents ? INGOT_OK : FAIL_NO_MEMORY("a source");
    }
    text_free(&path);
    return status;
}

ingot_status program_open_sources(const source_file *files, int64_t count,
                                  const ingot_library_options *options, program **opened) {
    ingot_status status = create(count, opened);
    for (int64_t i = 0; i < count && status == INGOT_OK; i++) {
        status = take_source(*opened, &files[i], &(*opened)->origins[i]);
    }
    return finish(opened, status == INGOT_OK ? program_analyse(*opened, options) : status);
}

ingot_status program_open(const char *name, bool is_file, const void *data, size_t bytes,
                          const ingot_library_options *options, program **opened) {
    *opened = NULL;
    source_file file = {name, is_file, {data, bytes}};
    if (!looks_sealed(file.contents)) {
        return program_open_sources(&file, 1, options, opened);
    }
    TRY_IN(open_archive(file.contents, opened), "%s", name);
    return INGOT_OK;
}

void program_close(program *self) {
    if (!self) {
        return;
    }
    for (int64_t i = 0; i < self->source_count; i++) {
        unit_free(&self->units[i]);
    }
    arena_free(&self->memory);
    text_free(&self->records);
    free(self);
}

ingot_status program_parse(program *self) {
    ingot_status status = INGOT_OK;
    mutex_lock(&self->lock);
    slice records = slice_of(&self->records);
    slice source;
    for (int64_t i = 0;
         !self->parsed && status == INGOT_OK && record_take(&records, TAG_SOURCE, &source); i++) {
        unit_free(&self->units[i]);
        status = unit_parse(&self->units[i], &self->origins[i],
                            record_string(source, SOURCE_PREPROCESSED));
    }
    self->parsed = status == INGOT_OK;
    mutex_unlock(&self->lock);
    return status;
}

const char *program_kernel_name(const program *self, int64_t kernel) {
    return kernel < self->contents.kernel_count ? self->contents.kernels[kernel].info.name : NULL;
}

bool program_has_constant(const program *self, const char *name, int64_t index) {
    for (int64_t i = 0; i < self->contents.constant_count; i++) {
        const ingot_constant_info *constant = &self->contents.constants[i];
        if (name ? strcmp(name, constant->name) == 0 : index == constant->index) {
            return true;
        }
    }
    return false;
}

ingot_status program_describe(program *self, int64_t kernel, const ingot_kernel_info **info) {
    const catalog_kernel *found = &self->contents.kernels[kernel];
    if (*found->problem) {
        return FAIL(INGOT_ERROR_COMPILE, "%s", found->problem);
    }
    *info = &found->info;
    return INGOT_OK;
}
