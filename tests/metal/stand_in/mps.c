/* Metal Performance Shaders, in f32. It does the worst that its documentation allows: a product
 * reads C even when beta is 0, and a factorisation tells only that it failed. */
#include "metal.h"

#include "hostmath/hostmath.h"

enum { FLOAT32 = 0x10000020, ELEMENT = sizeof(float), NOT_POSITIVE_DEFINITE = -3 };

/* A descriptor, or with a buffer a matrix or a vector, which is a column. */
typedef struct matrix {
    object base;
    word rows;
    word columns;
    word count;
    word row_bytes;
    word matrix_bytes;
    buffer_object *buffer;
    word offset;
} matrix;

typedef struct kernel {
    object base;
    bool initialised;
    bool transposes[2];
    triangle_form form;
    word m;
    word n;
    word k;
    word batch; /* 0 for all that there are */
    double alpha;
    double beta;
} kernel;

typedef struct mps_work {
    operation base;
    kernel made;
    ingot_matrix views[3];
    int32_t *status;
} mps_work;

extern const object_class matrix_descriptor_class, vector_descriptor_class, matrix_class,
    vector_class;

static void *describe_matrices(const object_class *kind, const selector *name, word rows,
                               word columns, word count, word row_bytes, word matrix_bytes,
                               uint32_t type) {
    (void)name;
    RULE(type == FLOAT32, "the data type %#x is not f32", type);
    RULE(rows > 0 && columns > 0 && count > 0, "a matrix cannot be empty");
    RULE(row_bytes % ELEMENT == 0 && row_bytes >= columns * ELEMENT,
         "rowBytes cannot be %lu for %lu columns", row_bytes, columns);
    RULE(matrix_bytes % row_bytes == 0 && matrix_bytes >= rows * row_bytes,
         "matrixBytes cannot be %lu for %lu rows of %lu", matrix_bytes, rows, row_bytes);
    matrix *self = class_new(kind);
    *self = (matrix){{kind, 1}, rows, columns, count, row_bytes, matrix_bytes, NULL, 0};
    return autorelease(self);
}

static void *describe_vector(const object_class *kind, const selector *name, word length,
                             uint32_t type) {
    return describe_matrices(kind, name, length, 1, 1, ELEMENT, length * ELEMENT, type);
}

const object_class matrix_descriptor_class = {
    .name = "MPSMatrixDescriptor",
    .bytes = sizeof(matrix),
    .class_methods = (const method[]){
        METHOD("matrixDescriptorWithRows:columns:matrices:rowBytes:matrixBytes:dataType:",
               "@@:QQQQQI", describe_matrices),
        {0}}};

const object_class vector_descriptor_class = {
    .name = "MPSVectorDescriptor",
    .bytes = sizeof(matrix),
    .class_methods = (const method[]){
        METHOD("vectorDescriptorWithLength:dataType:", "@@:QI", describe_vector), {0}}};

static void *init_over(matrix *self, const selector *name, void *buffer, word offset,
                       void *descriptor) {
    (void)name;
    const object_class *kind = self->base.kind;
    const matrix *shape = expect(descriptor, kind == &matrix_class ? &matrix_descriptor_class
                                                                   : &vector_descriptor_class);
    RULE(shape && expect(buffer, &buffer_class), "a matrix needs a buffer and a descriptor");
    *self = (matrix){{kind, 1},        shape->rows,         shape->columns, shape->count,
                     shape->row_bytes, shape->matrix_bytes, retain(buffer), offset};
    word end = offset + ((self->count - 1) * self->matrix_bytes) +
               ((self->rows - 1) * self->row_bytes) + (self->columns * ELEMENT);
    RULE(offset % ELEMENT == 0, "a matrix cannot begin at the offset %lu", offset);
    RULE(end <= self->buffer->length, "a matrix ends at %lu, beyond its buffer", end);
    return self;
}

static void destroy_matrix(void *self) {
    release(((matrix *)self)->buffer);
}

static const method matrix_methods[] = {
    METHOD("initWithBuffer:offset:descriptor:", "@@:@Q@", init_over), {0}};

const object_class matrix_class = {.name = "MPSMatrix",
                                   .bytes = sizeof(matrix),
                                   .methods = matrix_methods,
                                   .class_methods = allocation_methods,
                                   .destroy = destroy_matrix};

const object_class vector_class = {.name = "MPSVector",
                                   .bytes = sizeof(matrix),
                                   .methods = matrix_methods,
                                   .class_methods = allocation_methods,
                                   .destroy = destroy_matrix};

static void *initialise(kernel *self, void *device, word m, word n, word k, double alpha) {
    RULE(expect(device, &device_class) && m > 0 && n > 0 && k > 0, "a %s needs a device and sizes",
         self->base.kind->name);
    self->initialised = true;
    self->m = m;
    self->n = n;
    self->k = k;
    self->alpha = alpha;
    return self;
}

static mps_work *add_work(kernel *self, void *commands, void (*run)(operation *, cpu_executor *)) {
    RULE(self->initialised, "a %s was never initialised", self->base.kind->name);
    mps_work *work = operation_add(commands, NULL, sizeof *work, run);
    work->made = *self;
    return work;
}

static void take_operand(mps_work *work, int place, const matrix *given, word rows, word columns,
                         bool transposed) {
    RULE(given && given->buffer, "an operand is nil, or was never initialised");
    word batch = work->made.batch ? work->made.batch : given->count;
    RULE((transposed ? columns : rows) <= given->rows &&
             (transposed ? rows : columns) <= given->columns && batch <= given->count,
         "an operand of %lu x %lu is too small for %lu x %lu", given->rows, given->columns, rows,
         columns);
    RULE(place == 0 || batch == (word)work->views[0].batch, "the operands' batches differ");
    int64_t step = (int64_t)(given->row_bytes / ELEMENT);
    ingot_matrix one =
        ingot_strided(given->buffer->memory.gpu + given->offset, INGOT_F32, (int64_t)rows,
                      (int64_t)columns, transposed ? 1 : step, transposed ? step : 1);
    work->views[place] =
        ingot_batched(one, (int64_t)batch, (int64_t)(given->matrix_bytes / ELEMENT));
    operation_use(&work->base, given->buffer);
}

static hostmath host_of(const cpu_executor *executor) {
    hostmath host;
    RULE(hostmath_init(executor->pool, &host) == INGOT_OK, "%s", ingot_error_message());
    return host;
}

static float *row_of(const ingot_matrix *view, int64_t member, int64_t row) {
    return (float *)view->data + (member * view->batch_stride) + (row * view->row_stride);
}

static void run_product(operation *base, cpu_executor *executor) {
    const mps_work *work = (mps_work *)base;
    const ingot_matrix *c = &work->views[2];
    double beta = (float)work->made.beta;
    for (int64_t member = 0; beta == 0 && member < c->batch; member++) {
        for (int64_t row = 0; row < c->rows; row++) {
            float *values = row_of(c, member, row);
            for (int64_t column = 0; column < c->columns; column++) {
                values[column] *= 0;
            }
        }
    }
    hostmath host = host_of(executor);
    hostmath_product(&host, (float)work->made.alpha, &work->views[0], &work->views[1],
                     beta == 0 ? 1 : beta, c, false);
}

static void *init_product(kernel *self, const selector *name, void *device, bool transpose_left,
                          bool transpose_right, word m, word n, word k, double alpha, double beta) {
    (void)name;
    self->transposes[0] = transpose_left;
    self->transposes[1] = transpose_right;
    self->beta = beta;
    return initialise(self, device, m, n, k, alpha);
}

static void *init_vector_product(kernel *self, const selector *name, void *device, bool transpose,
                                 word rows, word columns, double alpha, double beta) {
    return init_product(self, name, device, transpose, false, rows, 1, columns, alpha, beta);
}

extern const object_class product_class;

static void encode_product(kernel *self, const selector *name, void *commands, void *a, void *b,
                           void *c) {
    (void)name;
    const object_class *kind = self->base.kind == &product_class ? &matrix_class : &vector_class;
    mps_work *work = add_work(self, commands, run_product);
    take_operand(work, 0, expect(a, &matrix_class), self->m, self->k, self->transposes[0]);
    take_operand(work, 1, expect(b, kind), self->k, self->n, self->transposes[1]);
    take_operand(work, 2, expect(c, kind), self->m, self->n, false);
    /* A fault that has been seen on the M1 and the M2. */
    RULE((self->m + (2 * self->k)) * ((matrix *)c)->row_bytes < (word)1 << 31,
         "the offsets of a product overflow 32 bits");
}

const object_class product_class = {
    .name = "MPSMatrixMultiplication",
    .bytes = sizeof(kernel),
    .methods = (const method[]){METHOD("initWithDevice:transposeLeft:transposeRight:resultRows:"
                                       "resultColumns:interiorColumns:alpha:beta:",
                                       "@@:@BBQQQdd", init_product),
                                SETTER("setBatchSize:", "Q", kernel, batch),
                                METHOD("encodeToCommandBuffer:leftMatrix:rightMatrix:resultMatrix:",
                                       "v@:@@@@", encode_product),
                                {0}},
    .class_methods = allocation_methods};

const object_class vector_product_class = {
    .name = "MPSMatrixVectorMultiplication",
    .bytes = sizeof(kernel),
    .methods =
        (const method[]){METHOD("initWithDevice:transpose:rows:columns:alpha:beta:", "@@:@BQQdd",
                                init_vector_product),
                         METHOD("encodeToCommandBuffer:inputMatrix:inputVector:resultVector:",
                                "v@:@@@@", encode_product),
                         {0}},
    .class_methods = allocation_methods};

/* The pivots before a bad one are written, and that one too, and the rest are anything. */
static void run_cholesky(operation *base, cpu_executor *executor) {
    const mps_work *work = (mps_work *)base;
    const ingot_matrix *factor = &work->views[1];
    hostmath host = host_of(executor);
    int32_t pivot = 0;
    hostmath_cholesky(&host, &work->views[0], factor, &pivot);
    for (int64_t row = pivot - 1; pivot > 0 && row < factor->rows; row++) {
        row_of(factor, 0, row)[row * factor->column_stride] = row == pivot - 1 ? -1 : 1;
    }
    if (work->status) {
        *work->status = pivot ? NOT_POSITIVE_DEFINITE : 0;
    }
}

static void *init_cholesky(kernel *self, const selector *name, void *device, bool lower,
                           word order) {
    (void)name;
    self->transposes[0] = !lower;
    return initialise(self, device, order, order, order, 1);
}

static void encode_cholesky(kernel *self, const selector *name, void *commands, void *source,
                            void *result, void *status) {
    (void)name;
    mps_work *work = add_work(self, commands, run_cholesky);
    take_operand(work, 0, expect(source, &matrix_class), self->m, self->m, self->transposes[0]);
    take_operand(work, 1, expect(result, &matrix_class), self->m, self->m, self->transposes[0]);
    RULE(work->views[0].batch == 1, "it is not documented what status a batch has");
    const buffer_object *buffer = expect(status, &buffer_class);
    RULE(!buffer || buffer->length >= sizeof *work->status, "a status does not fit its buffer");
    work->status = buffer ? (int32_t *)buffer->memory.gpu : NULL;
    operation_use(&work->base, status);
}

const object_class cholesky_class = {
    .name = "MPSMatrixDecompositionCholesky",
    .bytes = sizeof(kernel),
    .methods = (const method[]){METHOD("initWithDevice:lower:order:", "@@:@BQ", init_cholesky),
                                METHOD("encodeToCommandBuffer:sourceMatrix:resultMatrix:status:",
                                       "v@:@@@@", encode_cholesky),
                                {0}},
    .class_methods = allocation_methods};

static void run_solve(operation *base, cpu_executor *executor) {
    const mps_work *work = (mps_work *)base;
    hostmath host = host_of(executor);
    hostmath_solve(&host, work->made.form, (float)work->made.alpha, &work->views[0],
                   &work->views[1], &work->views[2]);
}

/* A system on the right is the transpose of one on the left. */
static void *init_solve(kernel *self, const selector *name, void *device, bool right, bool upper,
                        bool transpose, bool unit, word order, word sides, double alpha) {
    (void)name;
    self->transposes[0] = transpose != right;
    self->transposes[1] = right;
    self->form = (triangle_form){.upper = upper != self->transposes[0], .unit_diagonal = unit};
    return initialise(self, device, order, sides, order, alpha);
}

static void encode_solve(kernel *self, const selector *name, void *commands, void *a, void *b,
                         void *x) {
    (void)name;
    mps_work *work = add_work(self, commands, run_solve);
    take_operand(work, 0, expect(a, &matrix_class), self->m, self->m, self->transposes[0]);
    take_operand(work, 1, expect(b, &matrix_class), self->m, self->n, self->transposes[1]);
    take_operand(work, 2, expect(x, &matrix_class), self->m, self->n, self->transposes[1]);
    RULE(work->views[1].data != work->views[2].data,
         "it is not documented that a solve works in place");
}

const object_class solve_class = {
    .name = "MPSMatrixSolveTriangular",
    .bytes = sizeof(kernel),
    .methods =
        (const method[]){
            METHOD("initWithDevice:right:upper:transpose:unit:order:numberOfRightHandSides:alpha:",
                   "@@:@BBBBQQd", init_solve),
            METHOD("encodeToCommandBuffer:sourceMatrix:rightHandSideMatrix:solutionMatrix:",
                   "v@:@@@@", encode_solve),
            {0}},
    .class_methods = allocation_methods};
