/* The part of Metal's library in which threads work together. */
#pragma once

#include <ingot/execution/builtins.h>
#include <ingot/execution/simdgroup.h>
#include <ingot/execution/simdgroup_matrix.h>
