/* All the code of the standard library. It defines no macro whose name a program may use. */
#pragma once

#include <ingot/prelude.h>

#if __has_include(<ingot/execution/library.h>)
#include <ingot/execution/library.h>
#endif
