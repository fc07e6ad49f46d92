/* What only a fragment function may call. Headers that kernels share with those name these too, so
 * they are declared; a kernel that reaches one is refused. As templates they give way to a
 * program's own functions. */
#pragma once

namespace metal {

template <class T> T dfdx(T value);
template <class T> T dfdy(T value);
template <class T> T fwidth(T value);
template <class = void> void discard_fragment();

} // namespace metal
