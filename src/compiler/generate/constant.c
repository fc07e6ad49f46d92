/* What is written for a function constant: a name for its type, a variable, and the flag that
 * is_function_constant_defined() became. */
#include "compiler/generate/generate.h"
#include "compiler/generate/slots.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct constant_writer {
    writer *out;
    const declaration *constant;
    char type[64];
    int64_t place; /* in the kernel's reflection */
} constant_writer;

static void write_name(const constant_writer *self) {
    write_tokens(self->out, (span){self->constant->name, self->constant->name + 1});
}

static void write_flag(const constant_writer *self, const char *type) {
    const token *name = self->constant->name;
    /* A renamed constant's flag is that of the source that came first. */
    const char *suffix = self->out->current->renamed[name->symbol] ? self->type : "";
    text_format(&self->out->code, "static const %s __ingot_defined_%.*s%s = ", type, name->length,
                name->start, suffix);
}

static void write_described(const constant_writer *self) {
    const declaration *constant = self->constant;
    text *code = &self->out->code;
    text_format(code, "extern const %s", self->type);
    write_name(self);
    text_format(code, "; extern \"C\" constexpr long " NUMBERS_SYMBOL "%d[] = {long(",
                constant->number);
    write_tokens(self->out,
                 attribute_arguments(find_attribute(constant->tokens, "function_constant")));
    text_format(code, "), alignof(%s)}; extern \"C\" { %s *" TYPE_SYMBOL "%d; }", self->type,
                self->type, constant->number);
    write_flag(self, "bool");
    text_add(code, "true;");
}

static void write_missing(const constant_writer *self) {
    text *code = &self->out->code;
    text_format(code, "extern \"C\" const %s " MISSING_SYMBOL "%" PRId64 "_; static const %s &",
                self->type, self->place, self->type);
    write_name(self);
    text_format(code, " = " MISSING_SYMBOL "%" PRId64 "_;", self->place);
    write_flag(self, "bool");
    text_add(code, "false;");
}

/* A weak definition is one that the optimiser may not look into. */
static void write_slot(const constant_writer *self) {
    text *code = &self->out->code;
    int number = self->constant->number;
    int64_t source = self->out->current->source;
    text_format(code,
                "extern \"C\" __attribute__((weak, used, retain, visibility(\"hidden\"), "
                "aligned(%d))) const unsigned char __ingot_slot_%" PRId64 "_%d[] = {",
                CONSTANT_CAPACITY, source, number);
    slot_write_blank(self->place, code);
    text_format(code, "}; static const %s &", self->type);
    write_name(self);
    text_format(code, " = *(const %s *)__ingot_slot_%" PRId64 "_%d;", self->type, source, number);
    write_flag(self, "bool &");
    text_format(code, "*(const bool *)(__ingot_slot_%" PRId64 "_%d + %d);", source, number,
                CONSTANT_CAPACITY);
}

static void write_value(const constant_writer *self, const ingot_layout *layout,
                        const constant_value *value) {
    text *code = &self->out->code;
    text_format(code, "static const %s", self->type);
    write_name(self);
    text_format(code, " = __ingot::function_constant<%s>(", self->type);
    size_t size = (size_t)ingot_type_size(layout->scalar);
    for (int64_t i = 0; i < layout->count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, value->bytes + ((size_t)i * size), size);
        text_format(code, "%s%" PRIu64 "UL", i > 0 ? ", " : "", bits);
    }
    text_add(code, ");");
    write_flag(self, "bool");
    text_add(code, value->defined ? "true;" : "false;");
}

/* The reflection lists the constants in the order in which they are written. */
static int64_t place_of(const selection *chosen, const declaration *constant) {
    int64_t count = 0;
    for (const portion *from = chosen->portions; from; from = from->next) {
        for (const declaration *each = from->parsed->declarations; each; each = each->next) {
            if (each == constant) {
                return count;
            }
            count += each->kind == DECLARATION_CONSTANT && from->chosen[each->number];
        }
    }
    return count;
}

/* An archive's reflection may come from a release that selected other declarations. */
static int64_t find_in_reflection(const generation *request, const declaration *constant) {
    const ingot_kernel_info *info = request->kernels->info;
    int64_t expected = place_of(request->chosen, constant);
    for (int64_t i = 0; i < info->constant_count; i++) {
        int64_t tried = (expected + i) % info->constant_count;
        if (is(constant->name, info->constants[tried]->name)) {
            return tried;
        }
    }
    return -1;
}

void write_function_constant(writer *out, const generation *request, const declaration *constant) {
    constant_writer self = {.out = out, .constant = constant, .place = -1};
    snprintf(self.type, sizeof self.type, "__ingot_type_of_%" PRId64 "_%d", out->current->source,
             constant->number);
    write_blame(out, constant->name);
    text_add(&out->code, "typedef");
    write_tokens(out, (span){constant->tokens.first, constant->name});
    text_format(&out->code, " %s;", self.type);
    write_blame(out, constant->name);
    if (request->wanted == PURPOSE_REFLECTION) {
        write_described(&self);
        return;
    }
    self.place = find_in_reflection(request, constant);
    static const constant_value none = {0};
    const constant_value *value =
        request->constants && self.place >= 0 ? &request->constants[self.place] : &none;
    if (self.place < 0) {
        write_value(&self, &(ingot_layout){0}, value);
    } else if (request->wanted == PURPOSE_GENERAL_CODE) {
        write_slot(&self);
    } else if (request->wanted == PURPOSE_PROBE && !value->defined) {
        write_missing(&self);
    } else {
        write_value(&self, request->kernels->info->constants[self.place]->layout, value);
    }
}
