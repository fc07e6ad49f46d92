#include "backends/cuda/builtins.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>

typedef struct loaded_builtin {
    struct loaded_builtin *next;
    const embedded_file *image;
    CUmodule module;
    bool owns_module;
    CUfunction function;
    char name[];
} loaded_builtin;

static ingot_status prepare_function(const cuda_hardware *hardware, loaded_builtin *entry) {
    int static_bytes = 0;
    TRY(CUDA_CALL(cuModuleGetFunction, &entry->function, entry->module, entry->name));
    TRY(CUDA_CALL(cuFuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                  entry->function));
    return CUDA_CALL(cuFuncSetAttribute, entry->function,
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                     hardware->shared_bytes_per_block - static_bytes);
}

static void unload(loaded_builtin *entry) {
    if (entry->owns_module) {
        cuda.cuModuleUnload(entry->module);
    }
    free(entry);
}

/* `module` is the image's, if another of its kernels has been loaded. */
static ingot_status load(builtin_table *table, const cuda_hardware *hardware, cuda_builtin kernel,
                         CUmodule module) {
    size_t name_bytes = strlen(kernel.name) + 1;
    loaded_builtin *entry = malloc(sizeof *entry + name_bytes);
    if (!entry) {
        return FAIL_NO_MEMORY("a kernel");
    }
    *entry = (loaded_builtin){.next = table->loaded, .image = kernel.image, .module = module};
    memcpy(entry->name, kernel.name, name_bytes);
    ingot_status status = INGOT_OK;
    if (!module) {
        status = CUDA_CALL(cuModuleLoadDataEx, &entry->module, kernel.image->begin, 0, NULL, NULL);
        entry->owns_module = status == INGOT_OK;
    }
    if (status == INGOT_OK) {
        status = prepare_function(hardware, entry);
    }
    if (status != INGOT_OK) {
        unload(entry);
        return FAIL_IN(status, "built-in kernel %s", kernel.name);
    }
    table->loaded = entry;
    return INGOT_OK;
}

static ingot_status find_or_load(builtin_table *table, const cuda_hardware *hardware,
                                 cuda_builtin kernel, CUfunction *function) {
    CUmodule module = NULL;
    for (const loaded_builtin *entry = table->loaded; entry; entry = entry->next) {
        if (entry->image != kernel.image) {
            continue;
        }
        if (strcmp(entry->name, kernel.name) == 0) {
            *function = entry->function;
            return INGOT_OK;
        }
        module = entry->module;
    }
    TRY(load(table, hardware, kernel, module));
    *function = table->loaded->function;
    return INGOT_OK;
}

ingot_status builtins_find(builtin_table *table, const cuda_hardware *hardware, cuda_builtin kernel,
                           CUfunction *function) {
    mutex_lock(&table->lock);
    ingot_status status = find_or_load(table, hardware, kernel, function);
    mutex_unlock(&table->lock);
    return status;
}

void builtins_unload(builtin_table *table) {
    while (table->loaded) {
        loaded_builtin *entry = table->loaded;
        table->loaded = entry->next;
        unload(entry);
    }
}
