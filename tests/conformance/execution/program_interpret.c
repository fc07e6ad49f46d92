#include "program.h"

enum { LANES = 32, SIMDGROUPS = MOST_THREADS / LANES };

typedef struct mask {
    uint32_t lanes[SIMDGROUPS];
} mask;

typedef struct machine {
    const random_program *program;
    uint32_t seed;
    int width;
    int count;
    uint32_t h[MOST_THREADS];
    uint32_t u[MOST_THREADS];
    uint32_t board[MOST_THREADS];
} machine;

/* The threads that have left the innermost loop's trip. */
typedef struct jumped {
    mask broke;
    mask continued;
} jumped;

static bool has(mask threads, int t) {
    return threads.lanes[t / LANES] >> (t % LANES) & 1;
}

static void include(mask *threads, int t, bool condition) {
    threads->lanes[t / LANES] |= (uint32_t)condition << (t % LANES);
}

static mask both(mask a, mask b) {
    for (int s = 0; s < SIMDGROUPS; s++) {
        a.lanes[s] |= b.lanes[s];
    }
    return a;
}

static uint32_t choice(const machine *self, const statement *at, int t) {
    const uint32_t deciders[] = {
        1, self->seed, self->u[t], (uint32_t)(t / LANES), (uint32_t)(t / self->width), self->h[t]};
    return (deciders[at->decider] + 1) * at->salt >> 28;
}

static void exchange(machine *self, const statement *at, mask active) {
    uint32_t results[MOST_THREADS][EXCHANGE_FORMS] = {0};
    for (int t = 0; t < self->count; t++) {
        results[t][ITSELF] = self->h[t];
        for (int other = t | (LANES - 1); other >= t / LANES * LANES; other--) {
            if (has(active, other)) {
                results[t][BALLOT] |= self->h[other] >> 31 << (other % LANES);
                results[t][SUM] += self->h[other];
                results[t][PREFIX] += other < t ? self->h[other] : 0;
                results[t][FIRST] = self->h[other];
            }
        }
    }
    for (int t = 0; t < self->count; t++) {
        self->h[t] = has(active, t) ? (self->h[t] * at->salt) + results[t][at->form] : self->h[t];
    }
}

static void work_alone(machine *self, const statement *at, mask active) {
    for (int t = 0; t < self->count; t++) {
        if (has(active, t) && at->kind == STATEMENT_MIX) {
            self->u[t] = (self->u[t] * at->salt) + 1;
            self->h[t] = (self->h[t] ^ self->u[t]) * at->salt;
        } else if (has(active, t)) {
            self->board[t] = self->h[t];
        }
    }
    for (int t = 0; at->kind == STATEMENT_BARRIER && t < self->count; t++) {
        self->h[t] += has(active, t) ? 2 * self->board[(t + 33) % self->count] : 0;
    }
}

/* Returns the threads that reach the end of the block. */
static mask run_block(machine *self, const statement *at, mask active, jumped *jumps);

static mask run_loop(machine *self, const statement *at, mask active) {
    uint32_t trips[MOST_THREADS] = {0};
    for (int t = 0; t < self->count; t++) {
        trips[t] = 1 + (choice(self, at, t) % 3);
    }
    jumped jumps = {0};
    for (uint32_t trip = 0; trip <= 3; trip++) {
        mask staying = {0};
        mask leaving = {0};
        for (int t = 0; t < self->count; t++) {
            include(trip < trips[t] ? &staying : &leaving, t, has(active, t));
        }
        for (int t = 0; at->form == LOOP_ENDLESS && t < self->count; t++) {
            self->u[t] +=
                has(leaving, t) ? (uint32_t)__builtin_popcount(leaving.lanes[t / LANES]) : 0;
        }
        jumps = (jumped){.broke = both(jumps.broke, leaving)};
        active = run_block(self, at->body, staying, &jumps);
        active = both(active, jumps.continued);
    }
    return jumps.broke;
}

static mask run_branch(machine *self, const statement *at, mask active, jumped *jumps) {
    uint32_t limit = at->kind == STATEMENT_IF ? 8 : at->kind == STATEMENT_RETURN ? 1 : 4;
    mask taken = {0};
    mask others = {0};
    for (int t = 0; t < self->count; t++) {
        include(choice(self, at, t) < limit ? &taken : &others, t, has(active, t));
    }
    taken = run_block(self, at->body, taken, jumps);
    others = run_block(self, at->otherwise, others, jumps);
    if (at->kind == STATEMENT_BREAK) {
        jumps->broke = both(jumps->broke, taken);
    } else if (at->kind == STATEMENT_CONTINUE) {
        jumps->continued = both(jumps->continued, taken);
    }
    return at->kind == STATEMENT_IF ? both(taken, others) : others;
}

static mask run_block(machine *self, const statement *at, mask active, jumped *jumps) {
    for (; at; at = at->next) {
        if (at->kind == STATEMENT_MIX || at->kind == STATEMENT_BARRIER) {
            work_alone(self, at, active);
        } else if (at->kind == STATEMENT_EXCHANGE) {
            exchange(self, at, active);
        } else if (at->kind == STATEMENT_CALL) {
            run_block(self, self->program->helpers[at->form], active, jumps);
        } else if (at->kind == STATEMENT_LOOP) {
            active = run_loop(self, at, active);
        } else {
            active = run_branch(self, at, active, jumps);
        }
    }
    return active;
}

void program_interpret(const random_program *program, uint32_t seed, int width, int height,
                       uint32_t (*results)[2]) {
    machine self = {.program = program, .seed = seed, .width = width, .count = width * height};
    mask active = {0};
    for (int t = 0; t < self.count; t++) {
        include(&active, t, true);
        self.h[t] = ((uint32_t)t + seed) * 2654435761U;
        self.u[t] = seed;
    }
    jumped jumps = {0};
    active = run_block(&self, program->kernel, active, &jumps);
    for (int t = 0; t < self.count; t++) {
        results[t][0] = self.h[t] + (has(active, t) ? active.lanes[t / LANES] : 0);
        results[t][1] = self.u[t];
    }
}
