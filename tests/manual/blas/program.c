/* It makes the calls that the page's report counts. */
#include <cblas.h>
#include <lapacke.h>

int main(void) {
    double one = 1;
    double sum = 0;
    for (int i = 0; i < 4096; i++) {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &one, 1, &one, 1, 1,
                    &sum, 1);
    }
    lapack_int order = 1;
    lapack_int info = 0;
    double root = 0;
    for (int i = 0; i < 12; i++) {
        root = sum;
        LAPACK_dpotrf("L", &order, &root, &order, &info);
    }
    return root != 64;
}
