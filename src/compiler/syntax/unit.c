#include "compiler/syntax/unit.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

ingot_status unit_parse(unit *self, const origin *from, const char *preprocessed) {
    *self = (unit){.from = from};
    TRY(lex(self, preprocessed, strlen(preprocessed)));
    TRY(rewrite_tokens(self));
    TRY(find_declarations(self));
    TRY(merge_overloads(self));
    TRY(rewrite_declarations(self));
    TRY(find_kernels(self));
    return self->out_of_memory ? FAIL_NO_MEMORY("the rewritten source") : INGOT_OK;
}

void unit_free(unit *self) {
    free(self->tokens.first ? self->tokens.first - 1 : NULL);
    arena_free(&self->memory);
    *self = (unit){0};
}

const char *unit_format(unit *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *formatted = arena_alloc(&self->memory, bytes);
    if (!formatted) {
        self->out_of_memory = true;
        return "";
    }
    va_start(values, format);
    vsnprintf(formatted, bytes, format, values);
    va_end(values);
    return formatted;
}

const char *unit_spell(unit *self, span tokens) {
    text spelled = {0};
    spell(tokens, &spelled);
    self->out_of_memory |= spelled.failed;
    const char *copy = unit_format(self, "%s", text_string(&spelled));
    text_free(&spelled);
    return copy;
}
