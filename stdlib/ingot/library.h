/* All the code of the standard library. It defines no macro whose name a program may use. */
#pragma once

#include <ingot/prelude.h>

#include <ingot/atomic.h>
#include <ingot/builtins.h>
#include <ingot/common.h>
#include <ingot/fragment.h>
#include <ingot/geometric.h>
#include <ingot/indirect.h>
#include <ingot/integer.h>
#include <ingot/limits.h>
#include <ingot/math.h>
#include <ingot/matrix.h>
#include <ingot/pack.h>
#include <ingot/pixel.h>
#include <ingot/texture/sampler.h>
#include <ingot/unsupported.h>
#include <ingot/utility.h>

/* They take a sixth of the time that clang spends on the library. */
#ifndef __INGOT_WITHOUT_TEXTURES__
#include <ingot/texture.h>
#endif

#include <ingot/execution/library.h>
