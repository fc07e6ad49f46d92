/* The linear-algebra commands on the CPU. Each returns when its work is done. */
#ifndef INGOT_BACKENDS_CPU_LINALG_H
#define INGOT_BACKENDS_CPU_LINALG_H

#include "base/pool.h"
#include "runtime/linalg_command.h"

ingot_status cpu_product(thread_pool *pool, const product_command *product);
ingot_status cpu_cholesky(thread_pool *pool, cholesky_command cholesky);
ingot_status cpu_solve(thread_pool *pool, const solve_command *solve);
ingot_status cpu_logdet(const logdet_command *logdet);

#endif
