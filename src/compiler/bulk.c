/* Clang reads the source once for a whole batch of kernels, and each then goes on by itself.
 * Batches depend on the jobs alone, not on the number of cores. Whatever goes wrong in one is tried
 * again for each kernel alone, which tells whose fault it is. */
#include "compiler/bulk.h"

#include "base/integer.h"
#include "base/pool.h"
#include "compiler/translate.h"

#include <stdatomic.h>

/* A wave is the batches whose modules are in memory at one time. */
enum { BATCH_SIZE = 64, WAVE_BATCHES_PER_THREAD = 2 };

typedef struct task {
    build_job *job;
    text module; /* empty if it has to be built alone */
} task;

typedef struct kernel_state {
    bool *needed;
    bool probed;
} kernel_state;

/* Batch n is the tasks from starts[n] to starts[n + 1]. */
typedef struct task_list {
    task *tasks;
    int64_t count;
    int64_t *starts;
    int64_t batch_count;
} task_list;

typedef struct bulk {
    program *opened;
    const ingot_compile_options *options;
    arena memory;
    thread_pool *pool;
    workspace *places;     /* for each member of the pool */
    kernel_state *kernels; /* for each of the program's */
    task_list probes;
    task_list builds;
    int64_t wave; /* its first batch */
    int64_t total;
    atomic_llong done;
    atomic_bool stopped;
} bulk;

static void report_progress(const bulk *self, int64_t done) {
    if (self->options->progress) {
        self->options->progress(self->options->progress_context, done, self->total);
    }
}

static kernel_state *state_of(const bulk *self, const catalog_kernel *kernel) {
    return &self->kernels[kernel - self->opened->contents.kernels];
}

static bool list_create(bulk *self, task_list *list) {
    list->tasks = arena_alloc(&self->memory, (size_t)self->total * sizeof *list->tasks);
    list->starts = arena_alloc(&self->memory, ((size_t)self->total + 1) * sizeof *list->starts);
    return list->tasks && list->starts;
}

static bool go_together(const build_request *a, const build_request *b) {
    return a->target == b->target && a->baseline == b->baseline &&
           kernels_can_be_batched(a->kernel, b->kernel);
}

/* Tasks move forward into their batches, and otherwise keep their order. */
static void form_batches(task_list *list) {
    for (int64_t first = 0, end = 1; first < list->count; first = end++) {
        for (int64_t i = end; i < list->count && end - first < BATCH_SIZE; i++) {
            task found = list->tasks[i];
            if (go_together(&list->tasks[first].job->request, &found.job->request)) {
                memmove(&list->tasks[end + 1], &list->tasks[end], (size_t)(i - end) * sizeof found);
                list->tasks[end++] = found;
            }
        }
        list->starts[++list->batch_count] = end;
    }
}

static ingot_status add_job(bulk *self, build_job *job) {
    const catalog_kernel *kernel = job->request.kernel;
    kernel_state *state = state_of(self, kernel);
    self->builds.tasks[self->builds.count++].job = job;
    if (!state->needed) {
        state->needed = arena_alloc(&self->memory, (size_t)kernel->info.constant_count + 1);
        state->probed = kernel->info.constant_count == 0;
        if (!state->probed) {
            self->probes.tasks[self->probes.count++].job = job;
        }
    }
    return state->needed ? INGOT_OK : FAIL_NO_MEMORY("function constants");
}

static ingot_status plan(bulk *self, build_job *jobs) {
    size_t kernel_count = (size_t)self->opened->contents.kernel_count;
    self->kernels = arena_alloc(&self->memory, kernel_count * sizeof *self->kernels);
    self->places = arena_alloc(&self->memory, (size_t)pool_size(self->pool) * sizeof(workspace));
    if (!self->kernels || !self->places || !list_create(self, &self->probes) ||
        !list_create(self, &self->builds)) {
        return FAIL_NO_MEMORY("the list of kernels");
    }
    text clang = {0};
    ingot_status status = clang_find(&clang);
    for (int64_t i = 0; i < self->total && status == INGOT_OK; i++) {
        if (build_find_cached(self->opened, &jobs[i].request, clang.data, &jobs[i].code)) {
            self->done++;
        } else {
            status = add_job(self, &jobs[i]);
        }
    }
    text_free(&clang);
    form_batches(&self->probes);
    form_batches(&self->builds);
    return status;
}

static kernel_batch batch_of(const bulk *self, const task_list *list, int64_t number,
                             const catalog_kernel *kernels[BATCH_SIZE]) {
    const task *first = &list->tasks[list->starts[number]];
    int64_t count = list->starts[number + 1] - list->starts[number];
    for (int64_t i = 0; i < count; i++) {
        kernels[i] = first[i].job->request.kernel;
    }
    return (kernel_batch){self->opened, &first->job->request, kernels, count};
}

static void probe_batch(void *context, int64_t index, int member) {
    bulk *self = context;
    const catalog_kernel *kernels[BATCH_SIZE];
    bool *needed[BATCH_SIZE];
    kernel_batch batch = batch_of(self, &self->probes, index, kernels);
    for (int64_t i = 0; i < batch.count; i++) {
        needed[i] = state_of(self, kernels[i])->needed;
    }
    bool probed = build_open_workspace(&self->places[member]) == INGOT_OK &&
                  translate_for_constants(&batch, &self->places[member], needed) == INGOT_OK;
    for (int64_t i = 0; i < batch.count; i++) {
        state_of(self, kernels[i])->probed = probed;
    }
}

static void translate_batch(void *context, int64_t index, int member) {
    bulk *self = context;
    const catalog_kernel *kernels[BATCH_SIZE];
    text modules[BATCH_SIZE] = {0};
    writer written = {0};
    kernel_batch batch = batch_of(self, &self->builds, self->wave + index, kernels);
    bool made = build_open_workspace(&self->places[member]) == INGOT_OK &&
                translate_for_code(&batch, &self->places[member], &written, modules) == INGOT_OK;
    writer_free(&written);
    for (int64_t i = 0; i < batch.count; i++) {
        if (!made || !state_of(self, kernels[i])->probed) {
            text_free(&modules[i]);
        }
        self->builds.tasks[self->builds.starts[self->wave + index] + i].module = modules[i];
    }
}

static ingot_status build_task(const bulk *self, const task *own, workspace *place) {
    build_job *job = own->job;
    if (own->module.length > 0) {
        ingot_status status =
            build_from_module(self->opened, &job->request, place, &own->module,
                              state_of(self, job->request.kernel)->needed, &job->code);
        if (status != INGOT_ERROR_COMPILE) {
            return status;
        }
        text_free(&job->code);
    }
    return build_code(self->opened, &job->request, place, &job->code);
}

/* Member 0 is the caller's thread. */
static void run_task(void *context, int64_t index, int member) {
    bulk *self = context;
    task *own = &self->builds.tasks[self->builds.starts[self->wave] + index];
    if (!self->stopped) {
        failure_keep(&own->job->failed, build_task(self, own, &self->places[member]));
        int64_t done = ++self->done;
        if (own->job->failed.status != INGOT_OK) {
            self->stopped = true;
        } else if (member == 0 && done < self->total) {
            report_progress(self, done);
        }
    }
    text_free(&own->module);
}

static void run_waves(bulk *self) {
    int members = pool_size(self->pool);
    const task_list *builds = &self->builds;
    pool_share(self->pool, members, self->probes.batch_count, probe_batch, self);
    while (self->wave < builds->batch_count && !self->stopped) {
        int64_t end =
            min_i64(self->wave + ((int64_t)members * WAVE_BATCHES_PER_THREAD), builds->batch_count);
        pool_share(self->pool, members, end - self->wave, translate_batch, self);
        pool_share(self->pool, members, builds->starts[end] - builds->starts[self->wave], run_task,
                   self);
        self->wave = end;
    }
    for (int i = 0; i < members; i++) {
        workspace_close(&self->places[i]);
    }
}

ingot_status build_all(program *opened, build_job *jobs, int64_t count,
                       const ingot_compile_options *options) {
    if (count == 0) {
        return INGOT_OK;
    }
    bulk self = {.opened = opened, .options = options, .total = count};
    TRY(pool_create(0, &self.pool));
    report_progress(&self, 0);
    ingot_status status = plan(&self, jobs);
    if (status == INGOT_OK) {
        run_waves(&self);
    }
    pool_destroy(self.pool);
    arena_free(&self.memory);
    for (int64_t i = 0; i < count && status == INGOT_OK; i++) {
        status = failure_raise(&jobs[i].failed);
    }
    if (status == INGOT_OK) {
        report_progress(&self, count);
    }
    return status;
}
