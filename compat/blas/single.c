typedef float real;
#define REAL_TYPE INGOT_F32
#define LETTER s
#include "entry_points.h"
