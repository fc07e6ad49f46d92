#include "compiler/syntax/selection.h"

#include "base/status.h"

/* Tokens in functions' bodies; about 5,000 lines. */
enum { LARGEST_CHECKED = 50000 };

span portion_tokens(const portion *self, const declaration *chosen) {
    if (!self->outline || chosen->kind != DECLARATION_FUNCTION || !chosen->body ||
        chosen->body->is_moved) {
        return chosen->tokens;
    }
    span head = {chosen->tokens.first, chosen->body};
    bool decides_types = find_outermost(head, "constexpr") < head.end ||
                         find_outermost(head, "auto") < head.end ||
                         find_outermost(head, "decltype") < head.end;
    return decides_types ? chosen->tokens : head;
}

static bool is_large(const unit *parsed) {
    int64_t count = 0;
    for (const declaration *each = parsed->declarations; each; each = each->next) {
        if (each->kind == DECLARATION_FUNCTION && each->body) {
            count += each->body->partner - each->body;
        }
    }
    return count > LARGEST_CHECKED;
}

/* Within an attribute, only the arguments can name a declaration. */
static bool names_attribute(const token *t, const token *attribute) {
    if (!attribute || t > attribute->partner) {
        return false;
    }
    const token *each = attribute + 2;
    while (each < t) {
        each = opens_group(each) ? each->partner + 1 : each + 1;
    }
    return each == t;
}

static void choose_named(portion *self, int32_t symbol, int32_t *pending_count) {
    self->seen[symbol] = true;
    for (const declaration *each = self->parsed->by_symbol[symbol]; each; each = each->namesake) {
        if (!each->owner && !each->dropped && !self->chosen[each->number]) {
            self->chosen[each->number] = true;
            self->pending[(*pending_count)++] = each;
        }
    }
}

void portion_choose(portion *self, const declaration *root) {
    if (self->chosen[root->number]) {
        return;
    }
    self->chosen[root->number] = true;
    self->pending[0] = root;
    for (int32_t pending_count = 1; pending_count > 0;) {
        span tokens = portion_tokens(self, self->pending[--pending_count]);
        const token *attribute = NULL;
        for (const token *t = tokens.first; t < tokens.end; t++) {
            attribute = t->kind == TOKEN_ATTRIBUTE ? t : attribute;
            if (t->symbol && !self->seen[t->symbol] && !is(t - 1, ".") &&
                !names_attribute(t, attribute)) {
                choose_named(self, t->symbol, &pending_count);
            }
        }
    }
}

static portion *portion_create(arena *memory, const unit *parsed) {
    size_t declarations = (size_t)parsed->declaration_count + 1;
    size_t symbols = (size_t)parsed->symbol_count;
    portion *made = arena_alloc(memory, sizeof *made);
    if (made) {
        *made = (portion){.parsed = parsed,
                          .chosen = arena_alloc(memory, declarations),
                          .seen = arena_alloc(memory, symbols),
                          .renamed = arena_alloc(memory, symbols),
                          .pending = arena_alloc(memory, declarations * sizeof(declaration *))};
    }
    return made && made->chosen && made->seen && made->renamed && made->pending ? made : NULL;
}

portion *selection_portion(selection *self, const unit *units, int64_t source) {
    portion **place = &self->portions;
    while (*place && (*place)->source != source) {
        place = &(*place)->next;
    }
    if (*place) {
        return *place;
    }
    *place = portion_create(&self->memory, &units[source]);
    for (const declaration *each = units[source].declarations; *place && each; each = each->next) {
        (*place)->source = source;
        if (each->always_kept) {
            portion_choose(*place, each);
        }
    }
    return *place;
}

ingot_status select_for_kernel(selection *self, const unit *units, int64_t unit_count,
                               int64_t source, const kernel_syntax *kernel) {
    *self = (selection){0};
    portion *own = selection_portion(self, units, source);
    if (!own) {
        return FAIL_NO_MEMORY("a kernel's declarations");
    }
    portion_choose(own, kernel->site);
    return selection_link(self, units, unit_count);
}

/* Whether it names a type that only drawing uses, or an earlier declaration that does. `drawing`
 * has a flag for each word, and takes in the declaration's own name. */
static bool is_for_drawing(const declaration *self, bool *drawing) {
    for (const token *t = self->tokens.first; self->name && t < self->tokens.end; t++) {
        if (drawing[t->symbol] ||
            is_any(t, "depth2d depth2d_array depth2d_ms depthcube depthcube_array texture2d_ms "
                      "texture2d_ms_array gradient2d gradient3d gradientcube imageblock")) {
            drawing[self->name->symbol] = true;
            return true;
        }
    }
    return false;
}

ingot_status select_whole(selection *self, const unit *units, int64_t source) {
    *self = (selection){0};
    const unit *parsed = &units[source];
    portion *own = selection_portion(self, units, source);
    portion *graphics = portion_create(&self->memory, parsed);
    bool *drawing = arena_alloc(&self->memory, (size_t)parsed->symbol_count);
    if (!own || !graphics || !drawing) {
        return FAIL_NO_MEMORY("the source's declarations");
    }
    own->outline = is_large(parsed);
    for (const declaration *each = parsed->declarations; each; each = each->next) {
        if (each->is_graphics) {
            portion_choose(graphics, each);
        }
    }
    for (const declaration *each = parsed->declarations; each; each = each->next) {
        bool is_for_all = !own->outline && !each->owner && !each->dropped &&
                          !is_for_drawing(each, drawing) && !graphics->chosen[each->number];
        if (is_for_all || each->kernel || each->kind == DECLARATION_CONSTANT) {
            portion_choose(own, each);
        }
    }
    return INGOT_OK;
}

void selection_free(selection *self) {
    arena_free(&self->memory);
    self->portions = NULL;
}

/* As in `(device T *)` and `static_cast<constant T &>`. An unnamed parameter passes for one too. */
static bool has_buffer_cast(span tokens) {
    bool in_type = false;
    for (const token *t = tokens.first; t < tokens.end; t++) {
        if (in_type && is_any(t, "* &") && is_any(t + 1, ") >")) {
            return true;
        }
        in_type = is_any(t, "device constant") || (in_type && !is_any(t, "* & ; ="));
    }
    return false;
}

bool selection_casts_buffers(const selection *self) {
    for (const portion *part = self->portions; part; part = part->next) {
        for (const declaration *each = part->parsed->declarations; each; each = each->next) {
            if (part->chosen[each->number] && has_buffer_cast(each->tokens)) {
                return true;
            }
        }
    }
    return false;
}
