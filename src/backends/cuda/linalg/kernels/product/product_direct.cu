// The direct products that every GPU runs.
#include "direct.cuh"

template <typename Shape> struct RepairEngine : FmaEngine<Shape> {
    static constexpr bool repairs = true;
};

template <typename Shape> using repair_engine = RepairEngine<Shape>;
template <typename Shape> using fma_engine = FmaEngine<Shape>;
template <typename Shape> using mma_engine = MmaEngine<Shape>;
template <typename Shape> using dmma_engine = DmmaEngine<Shape>;

using half = Half; // or Bfloat, as the parameters say
using f32 = float;
using f64 = double;

PORTABLE_DIRECT_KERNELS(DIRECT_KERNEL)
