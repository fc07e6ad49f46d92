/* The stand-in is only evidence if it fails. Each case runs twice, in a process of its own: keeping
 * a rule, which must pass, and with the one step that breaks it, which must be named. */
#include "backends/metal/messages.h"
#include "base/integer.h"
#include "support/command.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_BROKEN_RULE = 70, BUFFER_BYTES = 4096, RGBA8_UNORM = 70 };

MESSAGE(misspelt_contents, "content", void *)
MESSAGE(narrow_new_buffer, "newBufferWithLength:options:", objc_id, unsigned, ns_uint)
MESSAGE(integer_start_time, "GPUStartTime", ns_uint)

static const char SOURCE[] = "struct holder { device float *pointer; };\n"
                             "kernel void clear(device float *x) { *x = 0; }\n"
                             "kernel void follow(constant holder &held) { *held.pointer = 0; }\n";
static const mtl_triple ONE = {1, 1, 1};

/* What each case starts with. */
static void *pool;
static objc_id gpu;
static objc_id buffer;
static objc_id commands;

static objc_id encoder_for(const char *kernel) {
    objc_id library = mtl_new_library(gpu, string_object(SOURCE), NULL, NULL);
    objc_id function = mtl_new_function(library, string_object(kernel));
    objc_id descriptor = new_object("MTLComputePipelineDescriptor");
    mtl_set_function(descriptor, function);
    objc_id pipeline = mtl_new_pipeline(gpu, descriptor, 0, NULL, NULL);
    objc_id compute = mtl_compute_encoder(commands);
    mtl_set_pipeline(compute, pipeline);
    ns_release(pipeline);
    ns_release(descriptor);
    ns_release(function);
    ns_release(library);
    return compute;
}

static void dispatch_and_end(objc_id compute) {
    mtl_dispatch_threads(compute, ONE, ONE);
    mtl_end_encoding(compute);
}

static objc_id describe_matrix(ns_uint row_bytes) {
    return mps_matrix_descriptor(apple.class_named("MPSMatrixDescriptor"), 4, 4, 1, row_bytes,
                                 4 * row_bytes, MPS_FLOAT32);
}

static objc_id new_matrix(ns_uint offset) {
    return mps_init_over(ns_alloc(apple.class_named("MPSMatrix")), buffer, offset,
                         describe_matrix(16));
}

static void unknown_selector(bool breaks) {
    (breaks ? misspelt_contents : mtl_contents)(buffer);
}

static void selector_of_another_class(bool breaks) {
    mtl_contents(breaks ? gpu : buffer);
}

static void unknown_class(bool breaks) {
    ns_release(new_object(breaks ? "MTLCompilerOptions" : "MTLCompileOptions"));
}

static void wrong_argument_type(bool breaks) {
    ns_release(breaks ? narrow_new_buffer(gpu, 16, 0) : mtl_new_buffer(gpu, 16, 0));
}

static void wrong_result_type(bool breaks) {
    if (breaks) {
        integer_start_time(commands);
    }
    mtl_start_time(commands);
}

static void object_of_a_wrong_class(bool breaks) {
    objc_id compute = mtl_compute_encoder(commands);
    mtl_set_buffer(compute, breaks ? gpu : buffer, 0, 0);
    mtl_end_encoding(compute);
}

static void two_open_encoders(bool breaks) {
    objc_id compute = mtl_compute_encoder(commands);
    mtl_end_encoding(breaks ? NULL : compute);
    mtl_end_encoding(mtl_blit_encoder(commands));
}

static void mps_beside_an_open_encoder(bool breaks) {
    objc_id matrix = new_matrix(0);
    objc_id cholesky = mps_init_cholesky(
        ns_alloc(apple.class_named("MPSMatrixDecompositionCholesky")), gpu, true, 4);
    objc_id blit = mtl_blit_encoder(commands);
    mtl_end_encoding(breaks ? NULL : blit);
    mps_encode_cholesky(cholesky, commands, matrix, matrix, NULL);
    ns_release(cholesky);
    ns_release(matrix);
}

static void commit_with_an_open_encoder(bool breaks) {
    objc_id blit = mtl_blit_encoder(commands);
    mtl_end_encoding(breaks ? NULL : blit);
    mtl_commit(commands);
}

static void encoding_after_commit(bool breaks) {
    mtl_commit(breaks ? commands : NULL);
    mtl_end_encoding(mtl_compute_encoder(commands));
}

static void second_commit(bool breaks) {
    mtl_commit(commands);
    mtl_commit(breaks ? commands : NULL);
}

static void encoder_after_its_end(bool breaks) {
    objc_id blit = mtl_blit_encoder(commands);
    mtl_end_encoding(breaks ? blit : NULL);
    mtl_fill(blit, buffer, (ns_range){0, 4}, 0);
    mtl_end_encoding(blit);
}

static void set_bytes_over_4_kb(bool breaks) {
    static const char bytes[4097];
    objc_id compute = mtl_compute_encoder(commands);
    mtl_set_bytes(compute, bytes, breaks ? 4097 : 4096, 0);
    mtl_end_encoding(compute);
}

static void misaligned_buffer_offset(bool breaks) {
    objc_id compute = encoder_for("clear");
    mtl_set_buffer(compute, buffer, breaks ? 2 : 4, 0);
    dispatch_and_end(compute);
}

static void misaligned_blit_offset(bool breaks) {
    objc_id blit = mtl_blit_encoder(commands);
    mtl_copy(blit, buffer, breaks ? 2 : 4, buffer, 64, 16);
    mtl_end_encoding(blit);
}

static void misaligned_matrix_offset(bool breaks) {
    ns_release(new_matrix(breaks ? 2 : 4));
}

static void misaligned_matrix_row_bytes(bool breaks) {
    describe_matrix(breaks ? 18 : 20);
}

static void short_matrix_row_bytes(bool breaks) {
    describe_matrix(breaks ? 12 : 16);
}

static void misaligned_texture_row_bytes(bool breaks) {
    objc_id descriptor = new_object("MTLTextureDescriptor");
    mtl_set_pixel_format(descriptor, RGBA8_UNORM);
    objc_id texture = mtl_new_texture(gpu, descriptor);
    objc_id blit = mtl_blit_encoder(commands);
    mtl_copy_to_texture(blit, buffer, 0, breaks ? 6 : 8, 0, ONE, texture, 0, 0, (mtl_triple){0});
    mtl_end_encoding(blit);
    ns_release(texture);
    ns_release(descriptor);
}

static void misaligned_threadgroup_length(bool breaks) {
    objc_id compute = mtl_compute_encoder(commands);
    mtl_set_threadgroup_length(compute, breaks ? 24 : 32, 0);
    mtl_end_encoding(compute);
}

static void unset_argument(bool breaks) {
    objc_id compute = encoder_for("clear");
    mtl_set_buffer(compute, buffer, 0, breaks ? 1 : 0);
    dispatch_and_end(compute);
}

static void resource_that_is_not_resident(bool breaks) {
    objc_id compute = encoder_for("follow");
    uint64_t address = mtl_gpu_address(buffer);
    mtl_set_bytes(compute, &address, sizeof address, 0);
    mtl_use_resource(breaks ? NULL : compute, buffer, MTL_USAGE_WRITE);
    dispatch_and_end(compute);
}

static void retain_with_no_release(bool breaks) {
    ns_retain(buffer);
    ns_release(breaks ? NULL : buffer);
}

static void release_with_no_retain(bool breaks) {
    ns_retain(breaks ? NULL : buffer);
    ns_release(buffer);
}

static void release_of_what_a_pool_owns(bool breaks) {
    objc_id string = string_object("borrowed");
    ns_release(breaks ? string : NULL);
}

static void message_with_no_pool(bool breaks) {
    if (breaks) {
        mtl_commit(commands);
        apple.pool_pop(pool);
    }
    mtl_contents(buffer);
}

typedef struct rule {
    const char *name;
    void (*steps)(bool breaks);
    const char *complaint; /* NULL for a fault, as on a GPU */
} rule;

#define RULE(steps, complaint) {#steps, steps, complaint}

static rule rules[] = {
    RULE(unknown_selector, "MTLBuffer has no selector content"),
    RULE(selector_of_another_class, "MTLDevice has no selector contents"),
    RULE(unknown_class, "there is no class MTLCompilerOptions"),
    RULE(wrong_argument_type, "has the signature @@:QQ, not @@:IQ"),
    RULE(wrong_result_type, "has the signature d@:, not Q@:"),
    RULE(object_of_a_wrong_class, "is given a MTLDevice for a MTLBuffer"),
    RULE(two_open_encoders, "still has an open encoder"),
    RULE(mps_beside_an_open_encoder, "still has an open encoder"),
    RULE(commit_with_an_open_encoder, "still has an open encoder"),
    RULE(encoding_after_commit, "is used after its commit"),
    RULE(second_commit, "is used after its commit"),
    RULE(encoder_after_its_end, "is used after its endEncoding"),
    RULE(set_bytes_over_4_kb, "setBytes takes 1 to 4096 bytes, not 4097"),
    RULE(misaligned_buffer_offset, "the offset 2 of x is not a multiple of 4"),
    RULE(misaligned_blit_offset, "offset 2 or size 16 is not a multiple of 4"),
    RULE(misaligned_matrix_offset, "cannot begin at the offset 2"),
    RULE(misaligned_matrix_row_bytes, "rowBytes cannot be 18"),
    RULE(short_matrix_row_bytes, "rowBytes cannot be 12"),
    RULE(misaligned_texture_row_bytes, "rows cannot be 6 bytes apart"),
    RULE(misaligned_threadgroup_length, "24 bytes of threadgroup memory"),
    RULE(unset_argument, "the argument x of clear was never set"),
    RULE(resource_that_is_not_resident, NULL),
    RULE(retain_with_no_release, "1 of MTLBuffer are never released"),
    RULE(release_with_no_retain, "release is sent to a MTLBuffer after its end"),
    RULE(release_of_what_a_pool_owns, "a NSString is released once too often"),
    RULE(message_with_no_pool, "contents is sent to MTLBuffer with no autorelease pool"),
};

static void run_steps(const rule *tried, bool breaks) {
    if (apple_open() != INGOT_OK) {
        fprintf(stderr, "%s\n", ingot_error_message());
        _exit(EXIT_FAILURE);
    }
    pool = apple.pool_push();
    objc_id devices = apple.copy_all_devices();
    gpu = ns_array_at(devices, 0);
    objc_id queue = mtl_new_queue(gpu);
    buffer = mtl_new_buffer(gpu, BUFFER_BYTES, 0);
    commands = mtl_command_buffer(queue);
    tried->steps(breaks);
    mtl_commit(mtl_status(commands) == 0 ? commands : NULL);
    mtl_wait(commands);
    ns_release(buffer);
    ns_release(queue);
    ns_release(devices);
    apple.pool_pop(pool);
}

/* Gives the child's status as waitpid() does, and its errors for the caller to free. */
static int run_in_child(const rule *tried, bool breaks, char **errors) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        run_steps(tried, breaks);
        exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    assert_non_null(stream);
    size_t capacity = 0;
    if (getdelim(errors, &capacity, '\0', stream) < 0) {
        free(*errors);
        *errors = strdup("");
    }
    fclose(stream);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void try_rule(void **state) {
    const rule *tried = *state;
    char *errors = NULL;
    int status = run_in_child(tried, false, &errors);
    assert_string_equal(errors, "");
    assert_int_equal(status, 0);
    free(errors);

    errors = NULL;
    status = run_in_child(tried, true, &errors);
    if (tried->complaint) {
        assert_holds(errors, tried->complaint);
        assert_true(WIFEXITED(status) && WEXITSTATUS(status) == EXIT_BROKEN_RULE);
    } else {
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    }
    free(errors);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(rules)];
    for (int i = 0; i < COUNT_OF(rules); i++) {
        tests[i] = (struct CMUnitTest){rules[i].name, try_rule, .initial_state = &rules[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
