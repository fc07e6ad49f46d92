#include "program.h"

typedef struct drawing {
    random_program *program;
    random_state random;
    int helpers; /* that may be called */
} drawing;

/* Where a statement stands. */
typedef struct place {
    int depth;
    bool in_loop;
    bool together; /* all of the group's threads that have not returned are here */
} place;

static int below(drawing *self, int limit) {
    return (int)random_between(&self->random, 0, limit - 1);
}

static statement *draw_block(drawing *self, place where, int count);

static void draw_nested(drawing *self, statement *drawn, place where) {
    where.depth++;
    where.together &= drawn->decider <= BY_SEED;
    if (drawn->kind == STATEMENT_LOOP) {
        /* A loop with a barrier has no jumps. */
        where.together &= below(self, 2) == 0;
        where.in_loop = !where.together;
        drawn->form = below(self, LOOP_FORMS);
    } else if (below(self, 2)) {
        drawn->otherwise = draw_block(self, where, 1 + below(self, 2));
    }
    drawn->body = draw_block(self, where, 1 + below(self, 3));
}

static statement_kind draw_kind(drawing *self, place where) {
    static const statement_kind kinds[] = {
        STATEMENT_MIX,     STATEMENT_MIX,  STATEMENT_EXCHANGE, STATEMENT_EXCHANGE,
        STATEMENT_BARRIER, STATEMENT_CALL, STATEMENT_IF,       STATEMENT_IF,
        STATEMENT_LOOP,    STATEMENT_LOOP, STATEMENT_BREAK,    STATEMENT_CONTINUE,
        STATEMENT_RETURN};
    for (;;) {
        statement_kind kind = kinds[below(self, sizeof kinds / sizeof *kinds)];
        bool nests = kind == STATEMENT_IF || kind == STATEMENT_LOOP;
        bool jumps = kind == STATEMENT_BREAK || kind == STATEMENT_CONTINUE;
        if ((!nests || where.depth < 3) && (!jumps || where.in_loop) &&
            (kind != STATEMENT_BARRIER || where.together) &&
            (kind != STATEMENT_CALL || self->helpers > 0)) {
            return kind;
        }
    }
}

static statement *draw_block(drawing *self, place where, int count) {
    if (count == 0 || self->program->count == MOST_STATEMENTS) {
        return NULL;
    }
    statement *drawn = &self->program->statements[self->program->count++];
    drawn->kind = draw_kind(self, where);
    drawn->decider = below(self, 3) ? (decider)below(self, DECIDERS) : BY_H;
    drawn->salt = (uint32_t)random_bits(&self->random) | 1;
    if (drawn->kind == STATEMENT_IF || drawn->kind == STATEMENT_LOOP) {
        draw_nested(self, drawn, where);
    } else if (drawn->kind >= STATEMENT_BREAK) {
        /* Lanes that take a jump may have something to do together first. */
        drawn->decider = drawn->decider <= BY_SEED ? BY_H : drawn->decider;
        drawn->body = draw_block(self, (place){3, false, false}, below(self, 2));
    } else {
        drawn->form = below(self, drawn->kind == STATEMENT_CALL ? self->helpers : EXCHANGE_FORMS);
    }
    drawn->next = draw_block(self, where, count - 1);
    return drawn;
}

void program_draw(random_program *program, uint64_t seed) {
    *program = (random_program){0};
    drawing self = {program, {seed}, 0};
    for (; self.helpers < HELPERS; self.helpers++) {
        program->helpers[self.helpers] = draw_block(&self, (place){2, false, false}, 2);
    }
    program->kernel = draw_block(&self, (place){0, false, true}, 6);
}
