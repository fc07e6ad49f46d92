#include "linalg.h"

#include "call.h"

/* As in ingot._linalg. */
enum { PRODUCT, CHOLESKY, CHOLESKY_SOLVE, TRIANGULAR_SOLVE, LOGDET };
enum { UPPER = 1, TRANSPOSED = 2, UNIT_DIAGONAL = 4 };
enum { MOST_STEPS = 2, MOST_OPERANDS = 3 };

/* An axis of the stack. */
typedef struct axis {
    int64_t extent;
    int64_t strides[MOST_OPERANDS]; /* in bytes */
} axis;

typedef struct step {
    int operation;
    int flags;
    int count;
    const array *operands[MOST_OPERANDS];
    int axis_count;
    axis axes[MOST_AXES]; /* the first is each command's batch, and a loop runs over the rest */
} step;

typedef struct plan {
    ingot_linalg_options options;
    int count;
    step steps[MOST_STEPS];
} plan;

static const array *output_of(const step *self) {
    return self->operands[self->count - 1];
}

/* `depth` counts axes from the innermost of the stack. */
static bool read_axis(const step *self, int depth, axis *read) {
    *read = (axis){.extent = output_of(self)->shape[output_of(self)->rank - 3 - depth]};
    for (int i = 0; i < self->count; i++) {
        int at = self->operands[i]->rank - 3 - depth;
        int64_t extent = at < 0 ? 1 : self->operands[i]->shape[at];
        if (extent != 1 && extent != read->extent) {
            PyErr_SetString(PyExc_ValueError, "the stacks do not broadcast");
            return false;
        }
        read->strides[i] = extent == 1 ? 0 : self->operands[i]->strides[at];
    }
    return true;
}

static bool continues(const axis *inner, const axis *outer) {
    bool all = true;
    for (int i = 0; i < MOST_OPERANDS; i++) {
        all &= outer->strides[i] == inner->strides[i] * inner->extent;
    }
    return all;
}

/* Joins the axes that one stride can run through, and puts the longest first. */
static bool fold_axes(step *self) {
    self->axes[0] = (axis){.extent = 1};
    self->axis_count = 1;
    for (int depth = 0; depth < output_of(self)->rank - 2; depth++) {
        axis *last = &self->axes[self->axis_count - 1];
        axis next;
        if (!read_axis(self, depth, &next)) {
            return false;
        }
        if (last->extent == 1) {
            *last = next;
        } else if (next.extent == 1 || continues(last, &next)) {
            last->extent *= next.extent;
        } else {
            self->axes[self->axis_count++] = next;
        }
    }
    for (int i = 1; i < self->axis_count; i++) {
        if (self->axes[i].extent > self->axes[0].extent) {
            axis longest = self->axes[i];
            self->axes[i] = self->axes[0];
            self->axes[0] = longest;
        }
    }
    return true;
}

static bool spans_meet(const span *a, const span *b) {
    return a->end > 0 && b->end > 0 &&
           (uintptr_t)a->data + a->lowest < (uintptr_t)b->data + b->end &&
           (uintptr_t)b->data + b->lowest < (uintptr_t)a->data + a->end;
}

/* The library sees overlaps within a command, but not between those of a loop. */
static bool check_output(const step *self) {
    const array *output = output_of(self);
    bool overlaps = false;
    for (int i = 0; i < self->count - 1 && self->axis_count > 1; i++) {
        overlaps |= spans_meet(&output->memory, &self->operands[i]->memory);
    }
    for (int i = 1; i < self->axis_count && output->memory.end > 0; i++) {
        overlaps |= self->axes[i].strides[self->count - 1] == 0;
    }
    if (overlaps || output->read_only) {
        PyErr_SetString(PyExc_ValueError, output->read_only
                                              ? "the output is read-only"
                                              : "the output overlaps an input, or itself");
    }
    return !overlaps && !output->read_only;
}

static bool read_step(PyObject *given, step *self, call *made) {
    view_object *views[MOST_OPERANDS] = {NULL};
    if (!PyArg_ParseTuple(given, "iiO!O!|O!", &self->operation, &self->flags, view_type, &views[0],
                          view_type, &views[1], view_type, &views[2])) {
        return false;
    }
    self->count = views[2] ? 3 : 2;
    for (int i = 0; i < self->count; i++) {
        self->operands[i] = &views[i]->described;
        if (self->operands[i]->rank < 2 || self->operands[i]->type == INGOT_NO_TYPE) {
            PyErr_SetString(PyExc_ValueError, "an operand is not a stack of matrices");
            return false;
        }
        made->spans[made->span_count] = self->operands[i]->memory;
        made->spans[made->span_count++].written = i == self->count - 1;
    }
    /* Only a wait tells of a failed pivot. */
    made->waits |= self->operation == CHOLESKY;
    return fold_axes(self) && check_output(self);
}

static ingot_matrix matrix_of(const step *self, int operand, int64_t offset) {
    const array *stack = self->operands[operand];
    const int64_t *shape = stack->shape + stack->rank - 2;
    const int64_t *strides = stack->strides + stack->rank - 2;
    int64_t size = stack->item_bytes;
    ingot_matrix first =
        ingot_strided((void *)((uintptr_t)stack->memory.data + offset), stack->type, shape[0],
                      shape[1], strides[0] / size, strides[1] / size);
    return ingot_batched(first, self->axes[0].extent, self->axes[0].strides[operand] / size);
}

static ingot_status record_command(ingot_queue *queue, const step *self, const ingot_matrix *views,
                                   const ingot_linalg_options *options) {
    ingot_triangle triangle = self->flags & UPPER ? INGOT_UPPER : INGOT_LOWER;
    switch (self->operation) {
    case PRODUCT:
        return ingot_gemm(queue, 1, views[0], views[1], 0, views[2], options);
    case CHOLESKY:
        return ingot_cholesky(queue, triangle, views[0], views[1], NULL, options);
    case CHOLESKY_SOLVE:
        return ingot_cholesky_solve(queue, triangle, views[0], views[1], views[2], options);
    case TRIANGULAR_SOLVE:
        return ingot_trsm(queue, INGOT_LEFT, triangle,
                          self->flags & TRANSPOSED ? INGOT_TRANSPOSE : INGOT_NO_TRANSPOSE,
                          self->flags & UNIT_DIAGONAL ? INGOT_UNIT : INGOT_NON_UNIT, 1, views[0],
                          views[1], views[2], options);
    default:
        return ingot_cholesky_logdet(queue, views[0], views[1], options);
    }
}

static ingot_status record_step(ingot_queue *queue, const step *self,
                                const ingot_linalg_options *options) {
    int64_t commands = 1;
    for (int i = 1; i < self->axis_count; i++) {
        commands *= self->axes[i].extent;
    }
    ingot_status status = INGOT_OK;
    for (int64_t command = 0; command < commands && status == INGOT_OK; command++) {
        ingot_matrix views[MOST_OPERANDS] = {0};
        for (int operand = 0; operand < self->count; operand++) {
            int64_t offset = 0;
            int64_t rest = command;
            for (int i = 1; i < self->axis_count; i++) {
                offset += rest % self->axes[i].extent * self->axes[i].strides[operand];
                rest /= self->axes[i].extent;
            }
            views[operand] = matrix_of(self, operand, offset);
        }
        status = record_command(queue, self, views, options);
    }
    return status;
}

static ingot_status record_plan(ingot_queue *queue, const void *context) {
    const plan *self = context;
    ingot_status status = INGOT_OK;
    for (int i = 0; i < self->count && status == INGOT_OK; i++) {
        status = record_step(queue, &self->steps[i], &self->options);
    }
    return status;
}

PyObject *linalg_run(PyObject *module, PyObject *arguments) {
    (void)module;
    plan work;
    span spans[MOST_STEPS * MOST_OPERANDS];
    call made = {.spans = spans, .record = record_plan, .context = &work};
    PyObject *steps[MOST_STEPS] = {NULL};
    int precision = 0;
    if (!PyArg_ParseTuple(arguments, "O!iO!|O!", device_type, &made.device, &precision,
                          &PyTuple_Type, &steps[0], &PyTuple_Type, &steps[1])) {
        return NULL;
    }
    work.options = (ingot_linalg_options){sizeof work.options, (ingot_precision)precision};
    for (work.count = 0; work.count < MOST_STEPS && steps[work.count]; work.count++) {
        if (!read_step(steps[work.count], &work.steps[work.count], &made)) {
            return NULL;
        }
    }
    made.is_one_command = work.count == 1 && work.steps[0].axis_count == 1;
    return call_run(&made) ? Py_NewRef(Py_None) : NULL;
}
