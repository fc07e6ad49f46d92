#include "lapack.h"

#include "trial.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef void potrf_routine(const char *triangle, const int *n, void *a, const int *leading,
                           int *info, size_t triangle_length);

static void *library;

void require_lapack(void) {
    library = library ? library : dlopen("liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        print_message("there is no LAPACK to compare with: %s\n", dlerror());
        skip();
    }
}

dense lapack_factor(dense a, ingot_type type, bool upper) {
    potrf_routine *potrf = NULL;
    *(void **)&potrf = dlsym(library, type == INGOT_F32 ? "spotrf_" : "dpotrf_");
    assert_non_null(potrf);
    int n = (int)a.rows;
    int info = 0;
    void *data = host_alloc(a.rows * a.rows * ingot_type_size(type));
    ingot_matrix view = ingot_column_major(data, type, n, n);
    view = upper ? ingot_transposed(view) : view;
    for (int64_t row = 0; row < n; row++) {
        for (int64_t column = 0; column <= row; column++) {
            view_set(view, 0, row, column, dense_row(a, row)[column]);
        }
    }
    potrf(upper ? "U" : "L", &n, data, &n, &info, 1);
    assert_int_equal(info, 0);
    dense factor = dense_copy(view, 0, LOWER_PART);
    free(data);
    return factor;
}
