#include "check.metal"

#include <TargetConditionals.h>
#include <metal_atomic>
#include <metal_common>
#include <metal_integer>
#include <metal_limits>
#include <metal_logging>
#include <metal_math>
#include <metal_mesh>
#include <metal_simdgroup>
#include <metal_simdgroup_matrix>

#if !defined(__HAVE_BFLOAT__) || defined(__HAVE_RAYTRACING__) || defined(__HAVE_TENSOR__)
#error "the feature macros are wrong"
#endif

static_assert(TARGET_OS_OSX && !TARGET_OS_SIMULATOR, "");
static_assert(sizeof(MTLDispatchThreadgroupsIndirectArguments::threadgroupsPerGrid) == 12, "");

static_assert(is_same_v<remove_addrspace_t<device float>, float> && is_same<int, int32_t>::value,
              "");
static_assert(is_signed_v<half> && is_floating_point_v<bfloat> && is_integral_v<uint4>, "");
static_assert(is_convertible_v<bfloat, float> && !is_convertible_v<float, bfloat>, "");
static_assert(is_convertible_v<int, float2> && !is_convertible_v<int2, float2>, "");
static_assert(is_same_v<conditional_t<false, int, make_unsigned_t<short2>>, ushort2>, "");
static_assert(is_same_v<enable_if_t<true>, void_t<int>> && bool_constant<true>(), "");

static_assert(_disjunction<false_type, is_signed<int>>::value && !conjunction_v<false_type>, "");

static_assert(numeric_limits<char>::min() == -128 && numeric_limits<ulong>::max() == ~0ul, "");
static_assert(numeric_limits<int>::digits == 31 && numeric_limits<bool>::max(), "");
static_assert(numeric_limits<float>::lowest() == -FLT_MAX, "");
static_assert(numeric_limits<float>::epsilon() == FLT_EPSILON, "");
static_assert(numeric_limits<float>::min_exponent10 == FLT_MIN_10_EXP, "");
static_assert(numeric_limits<half>::max() == MAXHALF && numeric_limits<half>::min() == HALF_MIN,
              "");
static_assert(numeric_limits<half>::denorm_min() == 0x1p-24, "");
static_assert(numeric_limits<bfloat>::max() == MAXBFLOAT, "");
static_assert(numeric_limits<bfloat>::infinity() == INFINITY, "");

template <class T> struct boxed;
template <class T> struct metal::_numeric_limits_impl<boxed<T>> {
    static constexpr constant int digits = numeric_limits<T>::digits;
};
static_assert(numeric_limits<boxed<half>>::digits == 11, "");

/* Programs give bfloat the functions that it lacks. */
namespace metal {
METAL_FUNC bfloat sqrt(bfloat x) {
    return static_cast<bfloat>(__metal_sqrt(static_cast<float>(x), __METAL_FAST_MATH__));
}
} // namespace metal

/* The library's own helpers are not found through its types. */
float map(texture2d<float> image, float position) {
    return image.get_width() + position;
}
float sum(float2 pair, float extra = 0) {
    return pair.x + pair.y + extra;
}
constant float3 forward = {0, 0, 1};

/* As in the header that Xcode's templates share with Objective-C. */
#define NS_ENUM(type, name) \
    enum name : type name;  \
    enum name : type
typedef NS_ENUM(metal::int32_t, Slot){SlotFirst, SlotSecond};
static_assert(SlotSecond == 1 && sizeof(Slot) == 4, "");

/* What a header offers to fragment functions is no obstacle. */
struct Edge {
    float distance;
    float soft() const { return distance / fwidth(distance); }
};
float shadow(depth2d<float> depths) {
    return depths.sample(sampler(), float2(0));
}
float lit() {
    return 1 - shadow({});
}

constant os_log logger("ingot", "tests");

struct always {
    operator bool() const { return true; }
};

static void bfloats(device verdict &result, int one) {
    bfloat b;
    b = always();
    CHECK(b == 1);
    b = 3 * one;
    CHECK_TYPE(bfloat, b * b + 1);
    CHECK_TYPE(float, b * 1.0);
    CHECK_TYPE(bfloat, sqrt(b));
    CHECK_TYPE(bfloat, one ? b : 0);
    CHECK(b / 2 == 1.5bf && -b < 0 && b > 2.5h && int(b) == 3 && bool(b));
    CHECK(bfloat(256 * one) + 1 == 256 && bfloat(256 * one) + 1.0 == 257);
    CHECK(sqrt(b * b) == 3 && exp(b - b) == 1 && max(b, b) == 3 && isnan(bfloat(NAN) * b));
    float wide = b;
    wide += b;
    b *= wide;
    b++;
    CHECK(wide == 6 && b == 19);
    bool truth = b;
    uint whole;
    whole = b;
    CHECK(truth && whole == 19 && max(b, 0) == 19 && clamp(b, 0, 4.5h) == 4.5 && abs(-b) == 19);
    CHECK(select(b, -b, one == 1) == -19);
    CHECK(float4(bfloat4(b) * bfloat4(0, 1, 2, 3)) == float4(0, 19, 38, 57));
}

CHECKS(scalars) {
    bfloats(result, one);
    half h = 2048 * one;
    CHECK_TYPE(half, h + 1);
    CHECK_TYPE(float, h + 1.0);
    CHECK(half(h + 1) == 2048 && h + 1.0 == 2049 && isinf(h * 32));
    array<int, 3> list = {4, 5, 6};
    CHECK(list[one] == 5 && list.size() == 3);
    uniform<int> same = make_uniform(one);
    CHECK(map(texture2d<float>(), same) + sum(forward.yz) == 2);
    CHECK(Edge{2}.distance == 2);
    CHECK_NEAR(float3(M_LN2_F * M_LOG2E_F, M_LN10_F * M_LOG10E_F, M_2_SQRTPI_F * sqrt(M_PI_4_F)),
               one);
    logger.log_info("%d", one);
}
