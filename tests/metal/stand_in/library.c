/* MTLLibrary, MTLFunction and their options. Ingot's compiler plays Apple's. A .metallib here is
 * "MTLB" and then source text. */
#include "metal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION_3_2 = (3 << 16) + 2, MATH_SAFE = 0, MATH_FAST = 2, KERNEL_FUNCTION = 3 };
enum { INVALID_FILE = 1, COMPILE_FAILURE = 3, FUNCTION_NOT_FOUND = 5, MOST_DEFINES = 64 };

typedef struct compile_options {
    object base;
    word version;
    word math_mode;
    word functions;
} compile_options;

static void *new_compile_options(const object_class *kind) {
    compile_options *self = class_new(kind);
    self->math_mode = MATH_FAST;
    return self;
}

const object_class compile_options_class = {
    .name = "MTLCompileOptions",
    .bytes = sizeof(compile_options),
    .methods =
        (const method[]){SETTER("setLanguageVersion:", "Q", compile_options, version),
                         SETTER("setMathMode:", "q", compile_options, math_mode),
                         SETTER("setMathFloatingPointFunctions:", "q", compile_options, functions),
                         {0}},
    .class_methods = (const method[]){METHOD("new", "@@:", new_compile_options), {0}}};

/* Makes options of the "#define NAME VALUE" lines before a "#line 1", and returns what follows. The
 * kernels are then those that the CPU's tests have left in the cache. */
static char *take_defines(char *source, const char **defines, int64_t *count) {
    char *at = source;
    int64_t lines = 0;
    for (; strncmp(at, "#define ", strlen("#define ")) == 0 && strchr(at, '\n'); lines++) {
        at = strchr(at, '\n') + 1;
    }
    if (lines > MOST_DEFINES || strncmp(at, "#line 1\n", strlen("#line 1\n")) != 0) {
        return source;
    }
    for (char *line = source; line < at; line += strlen(line) + 1) {
        *strchr(line, '\n') = '\0';
        defines[(*count)++] = line + strlen("#define ");
        *strchr(line + strlen("#define "), ' ') = '=';
    }
    return at + strlen("#line 1\n");
}

/* Apple's compiler is not Ingot, has none of its headers, and has no 64-bit atomics for an M1. */
static void write_as_apple_reads(const char *source, text *out) {
    if (strstr(source, "__INGOT__")) {
        text_add(out, "#undef __INGOT__\n");
    }
    if (gpu_family() < 8 && strstr(source, "atomic_max_explicit")) {
        text_add(out, "#define atomic_max_explicit unsupported_on_this_gpu\n");
    }
    text_format(out, "%s%s", out->length ? "#line 1\n" : "", source);
    if (strncmp(source, "#include <ingot/", strlen("#include <ingot/")) == 0 ||
        strstr(source, "\n#include <ingot/")) {
        text_add(out, "\n#error an ingot/ file is not found\n");
    }
}

extern const object_class library_class;

static void *compile(const char *source, bool precise_math, void **error) {
    const char *defines[MOST_DEFINES];
    ingot_library_options options = {sizeof options, .defines = defines,
                                     .precise_math = precise_math};
    char *copy = strdup(source);
    text read = {0};
    write_as_apple_reads(take_defines(copy, defines, &options.define_count), &read);
    program *compiled = NULL;
    ingot_status status =
        program_open("program_source", false, text_string(&read), read.length, &options, &compiled);
    text_free(&read);
    free(copy);
    if (status != INGOT_OK) {
        return fail_with(error, COMPILE_FAILURE, ingot_error_message());
    }
    library_object *self = class_new(&library_class);
    self->compiled = compiled;
    self->source = strdup(source);
    return self;
}

void *new_library(void *device, const selector *name, void *source, void *options, void **error) {
    (void)device, (void)name;
    const compile_options *given = expect(options, &compile_options_class);
    RULE(source, "a library needs a source");
    RULE(!given || ((given->version == 0 || given->version == VERSION_3_2) &&
                    given->math_mode <= MATH_FAST && given->functions <= 1),
         "a compile option is not known");
    return compile(((string_object *)expect(source, &string_class))->bytes,
                   given && given->math_mode == MATH_SAFE, error);
}

void *new_library_with_data(void *device, const selector *name, void *data, void **error) {
    (void)device, (void)name;
    RULE(data, "a library needs data");
    const char *bytes = ((string_object *)expect(data, &data_class))->bytes;
    void *library = strncmp(bytes, "MTLB\n", 5) == 0 ? compile(bytes + 5, false, NULL) : NULL;
    return library ? library : fail_with(error, INVALID_FILE, "Invalid library file");
}

/* No order is promised. */
static void *function_names(library_object *self) {
    int64_t count = 0;
    while (program_kernel_name(self->compiled, count)) {
        count++;
    }
    array_object *names = array_new();
    while (count-- > 0) {
        array_take(names, string_new(program_kernel_name(self->compiled, count)));
    }
    return autorelease(names);
}

static void *new_function(library_object *self, const selector *name, void *wanted) {
    (void)name;
    RULE(wanted, "a function needs a name");
    const char *spelling = ((string_object *)expect(wanted, &string_class))->bytes;
    for (int64_t i = 0; program_kernel_name(self->compiled, i); i++) {
        if (strcmp(program_kernel_name(self->compiled, i), spelling) == 0) {
            function_object *function = class_new(&function_class);
            function->library = retain(self);
            function->number = i;
            function->type = KERNEL_FUNCTION;
            if (program_describe(self->compiled, i, &function->info) != INGOT_OK) {
                function->problem = strdup(ingot_error_message());
            }
            return function;
        }
    }
    return NULL;
}

typedef struct given_value {
    struct given_value *next;
    word index;
    word type;
    constant_value value;
} given_value;

typedef struct constant_values {
    object base;
    given_value *latest;
} constant_values;

static word bytes_of_type(word type) {
    for (ingot_type scalar = 0; scalar < 16; scalar++) {
        for (int64_t count = 1; count <= 4 && ingot_type_size(scalar) > 0; count++) {
            ingot_layout layout = {INGOT_LAYOUT_VECTOR, "", .scalar = scalar, .count = count};
            if (data_type_of(&layout) == type) {
                return (word)(count * ingot_type_size(scalar));
            }
        }
    }
    broken_rule("a function constant cannot have the type %lu", type);
}

static void set_constant(constant_values *self, const selector *name, const void *bytes, word type,
                         word index) {
    (void)name;
    RULE(bytes && index <= UINT16_MAX, "function constant %lu has no value, or no such index",
         index);
    given_value *added = must_alloc(sizeof *added);
    *added = (given_value){self->latest, index, type, {.defined = true}};
    memcpy(added->value.bytes, bytes, bytes_of_type(type));
    self->latest = added;
}

static void destroy_values(void *ended) {
    constant_values *self = ended;
    while (self->latest) {
        given_value *next = self->latest->next;
        free(self->latest);
        self->latest = next;
    }
}

const object_class constant_values_class = {
    .name = "MTLFunctionConstantValues",
    .bytes = sizeof(constant_values),
    .methods =
        (const method[]){METHOD("setConstantValue:type:atIndex:", "v@:^vQQ", set_constant), {0}},
    .class_methods = (const method[]){METHOD("new", "@@:", class_new), {0}},
    .destroy = destroy_values};

/* Apple's rule: it is optional only if is_function_constant_defined() asks about it. */
static bool is_required(const function_object *self, const ingot_constant_info *constant) {
    char question[256];
    snprintf(question, sizeof question, "is_function_constant_defined(%s)", constant->name);
    return !strstr(self->library->source, question);
}

static void *new_specialised(library_object *self, const selector *name, void *wanted, void *values,
                             void **error) {
    RULE(expect(values, &constant_values_class), "a specialised function needs values");
    function_object *function = new_function(self, name, wanted);
    if (!function) {
        return fail_with(error, FUNCTION_NOT_FOUND, "The function was not found in the library");
    }
    int64_t count = function->info ? function->info->constant_count : 0;
    function->values = must_alloc((size_t)count * sizeof *function->values);
    for (int64_t i = 0; i < count; i++) {
        const ingot_constant_info *constant = function->info->constants[i];
        const given_value *given = ((constant_values *)values)->latest;
        while (given && given->index != (word)constant->index) {
            given = given->next;
        }
        RULE(given || !is_required(function, constant), "function constant %s is required",
             constant->name);
        RULE(!given || given->type == data_type_of(constant->layout),
             "function constant %s is given the type %lu", constant->name, given->type);
        function->values[i] = given ? given->value : (constant_value){0};
    }
    return function;
}

static void destroy_library(void *ended) {
    library_object *self = ended;
    program_close(self->compiled);
    free(self->source);
}

const object_class library_class = {
    .name = "MTLLibrary",
    .bytes = sizeof(library_object),
    .methods = (const method[]){METHOD("functionNames", "@@:", function_names),
                                METHOD("newFunctionWithName:", "@@:@", new_function),
                                METHOD("newFunctionWithName:constantValues:error:", "@@:@@^@",
                                       new_specialised),
                                {0}},
    .destroy = destroy_library};

/* This knows only the plainest spelling, in which the attribute names a function constant. */
bool function_has_parameter(const function_object *self, const ingot_parameter_info *parameter) {
    for (int64_t i = 0; parameter->optional && i < self->info->constant_count; i++) {
        char spelling[256];
        snprintf(spelling, sizeof spelling, "%s [[function_constant(%s)", parameter->name,
                 self->info->constants[i]->name);
        if (strstr(self->library->source, spelling)) {
            return self->values[i].bytes[0] != 0;
        }
    }
    return true;
}

static void *function_constants(function_object *self) {
    array_object *all = array_new();
    for (int64_t i = self->info ? self->info->constant_count : 0; i-- > 0;) {
        const ingot_constant_info *constant = self->info->constants[i];
        array_take(all, constant_of(constant, is_required(self, constant)));
    }
    return autorelease(dictionary_of(all));
}

static void destroy_function(void *ended) {
    function_object *self = ended;
    release(self->library);
    free(self->problem);
    free(self->values);
}

const object_class function_class = {
    .name = "MTLFunction",
    .bytes = sizeof(function_object),
    .methods = (const method[]){GETTER("functionType", "Q", function_object, type),
                                METHOD("functionConstantsDictionary", "@@:", function_constants),
                                {0}},
    .destroy = destroy_function};
