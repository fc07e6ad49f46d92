/* The part of Metal's library in which threads work together. */
#pragma once

#include <ingot/execution/simdgroup.h>
