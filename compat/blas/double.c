typedef double real;
#define REAL_TYPE INGOT_F64
#define LETTER d
#include "entry_points.h"
