/* MTLCommandQueue and MTLCommandBuffer. Each queue has a thread that plays the GPU. */
#include "metal.h"

#include "base/clock.h"
#include "base/thread.h"

#include <stdlib.h>

enum { NOT_ENQUEUED = 0, COMMITTED = 2, COMPLETED = 4, FAILED = 5 };
enum { MOST_UNCOMPLETED = 64 };

typedef struct queue_object {
    object base;
    thread_handle thread;
    command_buffer *oldest; /* committed */
    command_buffer *newest;
    int uncommitted;
    int running;
    bool closing;
    cpu_executor executor;
} queue_object;

struct command_buffer {
    object base;
    queue_object *queue;
    command_buffer *next;
    operation *first;
    operation *last;
    const encoder_object *open;
    word status;
    void *error;
    double start;
    double end;
};

/* For every queue, and each command buffer's status. */
static mutex lock = PTHREAD_MUTEX_INITIALIZER;
static condition changed = PTHREAD_COND_INITIALIZER;
static atomic_long next_failure;

void stand_in_fail_next(long code) {
    next_failure = code;
}

static void finish_operations(command_buffer *self, cpu_executor *executor) {
    while (self->first) {
        operation *work = self->first;
        self->first = work->next;
        for (word i = 0; executor && i < work->resources->count; i++) {
            resource_enter(work->resources->items[i]);
        }
        if (executor) {
            work->run(work, executor);
        }
        for (word i = 0; executor && i < work->resources->count; i++) {
            resource_leave(work->resources->items[i]);
        }
        release(work->resources);
        release(work->others);
        free(work);
    }
}

static void *play_the_gpu(void *context) {
    queue_object *self = context;
    mutex_lock(&lock);
    while (self->oldest || !self->closing) {
        command_buffer *commands = self->oldest;
        if (!commands) {
            condition_wait(&changed, &lock);
            continue;
        }
        mutex_unlock(&lock);
        commands->start = clock_seconds();
        finish_operations(commands, commands->error ? NULL : &self->executor);
        commands->end = clock_seconds();
        mutex_lock(&lock);
        __atomic_store_n(&commands->status, commands->error ? FAILED : COMPLETED, __ATOMIC_SEQ_CST);
        self->oldest = commands->next;
        self->running--;
        release(commands);
        condition_wake_all(&changed);
    }
    mutex_unlock(&lock);
    return NULL;
}

extern const object_class queue_class;

void *new_queue(void *device) {
    (void)device;
    queue_object *self = class_new(&queue_class);
    RULE(pool_create(0, &self->executor.pool) == INGOT_OK &&
             thread_start(&self->thread, play_the_gpu, self) == INGOT_OK,
         "%s", ingot_error_message());
    return self;
}

static void destroy_queue(void *ended) {
    queue_object *self = ended;
    mutex_lock(&lock);
    self->closing = true;
    condition_wake_all(&changed);
    mutex_unlock(&lock);
    thread_join(self->thread);
    pool_destroy(self->executor.pool);
    host_block_free(&self->executor.scratch);
}

static void *make_command_buffer(queue_object *self) {
    mutex_lock(&lock);
    RULE(self->uncommitted < MOST_UNCOMPLETED, "a queue waits for ever for a free command buffer");
    while (self->uncommitted + self->running >= MOST_UNCOMPLETED) {
        condition_wait(&changed, &lock);
    }
    self->uncommitted++;
    mutex_unlock(&lock);
    command_buffer *commands = class_new(&command_buffer_class);
    commands->queue = self;
    return autorelease(commands);
}

const object_class queue_class = {
    .name = "MTLCommandQueue",
    .bytes = sizeof(queue_object),
    .methods = (const method[]){METHOD("commandBuffer", "@@:", make_command_buffer), {0}},
    .destroy = destroy_queue};

static word status_of(command_buffer *self) {
    return __atomic_load_n(&self->status, __ATOMIC_SEQ_CST);
}

static void check_free(command_buffer *self) {
    RULE(status_of(self) == NOT_ENQUEUED, "a command buffer is used after its commit");
    RULE(!self->open, "a command buffer still has an open encoder");
}

static void *open_encoder(command_buffer *self, const object_class *kind) {
    check_free(self);
    encoder_object *encoder = class_new(kind);
    encoder->commands = retain(self);
    self->open = encoder;
    return autorelease(encoder);
}

static void *open_compute_encoder(command_buffer *self) {
    return open_encoder(self, &compute_encoder_class);
}

static void *open_blit_encoder(command_buffer *self) {
    return open_encoder(self, &blit_encoder_class);
}

static void commit(command_buffer *self) {
    check_free(self);
    long code = atomic_exchange(&next_failure, 0);
    self->error = code ? error_new(code, "The stand-in was told to fail") : NULL;
    queue_object *queue = self->queue;
    mutex_lock(&lock);
    self->status = COMMITTED;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = retain(self);
    queue->newest = self;
    queue->uncommitted--;
    queue->running++;
    condition_wake_all(&changed);
    mutex_unlock(&lock);
}

static void wait_until_completed(command_buffer *self) {
    RULE(status_of(self) != NOT_ENQUEUED, "a command buffer is waited for before its commit");
    mutex_lock(&lock);
    while (self->status < COMPLETED) {
        condition_wait(&changed, &lock);
    }
    mutex_unlock(&lock);
}

static void destroy_command_buffer(void *ended) {
    command_buffer *self = ended;
    RULE(self->status != NOT_ENQUEUED, "a command buffer is never committed");
    release(self->error);
}

const object_class command_buffer_class = {
    .name = "MTLCommandBuffer",
    .bytes = sizeof(command_buffer),
    .methods = (const method[]){METHOD("computeCommandEncoder", "@@:", open_compute_encoder),
                                METHOD("blitCommandEncoder", "@@:", open_blit_encoder),
                                METHOD("commit", "v@:", commit),
                                METHOD("waitUntilCompleted", "v@:", wait_until_completed),
                                GETTER("status", "Q", command_buffer, status),
                                GETTER("error", "@", command_buffer, error),
                                TIME_GETTER("GPUStartTime", command_buffer, start),
                                TIME_GETTER("GPUEndTime", command_buffer, end),
                                {0}},
    .destroy = destroy_command_buffer};

void encoder_check(const encoder_object *self) {
    RULE(self->commands, "an encoder is used after its endEncoding");
}

static void end_encoding(encoder_object *self) {
    encoder_check(self);
    self->commands->open = NULL;
    release(self->commands);
    self->commands = NULL;
}

const method encoder_methods[] = {METHOD("endEncoding", "v@:", end_encoding), {0}};

void encoder_destroy(void *self) {
    RULE(!((encoder_object *)self)->commands, "an encoder is released with no endEncoding");
}

void *operation_add(command_buffer *commands, const encoder_object *encoder, size_t bytes,
                    void (*run)(operation *self, cpu_executor *executor)) {
    if (encoder) {
        encoder_check(encoder);
    } else {
        RULE(expect(commands, &command_buffer_class), "there is no command buffer");
        check_free(commands);
    }
    operation *added = must_alloc(bytes);
    *added = (operation){.run = run, .resources = array_new(), .others = array_new()};
    *(commands->first ? &commands->last->next : &commands->first) = added;
    commands->last = added;
    return added;
}

void operation_use(operation *self, void *used) {
    const object *target = used;
    if (target) {
        bool is_resource = target->kind == &buffer_class || target->kind == &texture_class;
        array_take(is_resource ? self->resources : self->others, retain(used));
    }
}
