// Each CHECK that fails leaves its line in out[0]; out[1] counts them all.
#include <metal_stdlib>
using namespace metal;

#define CHECK(...) (out[0] = (__VA_ARGS__) ? out[0] : __LINE__, out[1]++)

#define TRIPS 4
#define UNROLLED _Pragma("clang loop unroll(full)")
#define unroll_twice _Pragma("unroll 2")
#pragma METAL internals : enable

constant float table[] = {1.5, 2.5};
static constexpr constant int two = 2;

struct Counter {
    static constant float step = 0.5;
    int value;
    Counter(int start) thread : value(start) {}
    Counter(int start) threadgroup : value(start) {}
    Counter(int start) constant : value(start) {}
    int get() const thread { return value; }
    int get() const device { return value; }
    int get() const constant { return value; }
    int get() const ray_data { return value; }
    int never_called() device { return 1; }
    int never_called() thread { return 2; }
    int next() thread;
    int lane(uint id [[thread_index_in_simdgroup]]) const { return id; }
};
int Counter::next() thread { return ++value; }
Counter operator+(Counter a, Counter b) { return a.value + b.value; }

int first(const device int *values) { return values[0]; }
int first(const thread int *numbers) { return numbers[0]; }
int first(constant int *values) { return values[0]; }

template <class T> struct pointee;
template <class T> struct pointee<device T *> { using type = T; };
template <class T> struct pointee<thread T *> { using type = T; };

template <int Count> int unrolled_sum() {
    int sum = 0;
#pragma unroll(TRIPS)
    for (int i = 0; i < 4; i++) sum += i;
    UNROLLED for (int i = 0; i < Count; i++) sum += i;
    unroll_twice for (int i = 0; i < 2; i++) sum += i;
#pragma clang loop unroll_count(Count)
    for (int i = 0; i < Count; i++) sum += i;
    return sum;
}

template <int N, enable_if_t<(N > 1) && N < 4, int> = 0> int small() { return N; }

namespace metal {
inline Counter abs(Counter counter) { return abs(counter.value); }
template <class T> struct is_empty : bool_constant<sizeof(T) == 4> {};
template <class...> using void_t = short;
}

int defined_later(int);

kernel void rewrites(device int *out) {
    CHECK(sizeof(1.0) == 4 && sizeof(1e3) == 4 && sizeof(0x1p3) == 4 && sizeof(1.f) == 4);
    CHECK(sizeof(1.0h) == 2 && sizeof(.5H) == 2 && sizeof(1.0bf) == 2 && 0x1e == 30 && 0xbf == 191);
    CHECK(is_same_v<decltype(2h), half> && 2h == 2.0f);
    CHECK(table[1] * two == 5 && Counter::step == 0.5);

    Counter counter(3);
    CHECK(counter.next() == 4 && (counter + counter).get() == 8 && counter.lane(7) == 7);
    CHECK(abs(Counter(-2)).get() == 2);
    int local[] = {9};
    CHECK(first(local) == 9 && sizeof(pointee<device short *>::type) == 2);
    CHECK(unrolled_sum<3>() == 13 && small<2>() == 2 && defined_later(1) == 2);

    threadgroup int tile[2][3], *row, single;
    alignas(64) threadgroup char bytes[3];
    threadgroup vec<float, two> pair __attribute__((aligned(32)));
    row = tile[1];
    row[2] = 5;
    threadgroup struct { int value; } unnamed;
    unnamed.value = 6;
    single = unnamed.value;
    pair = float2(1, 2).yx;
    threadgroup int &same = tile[1][2];
    threadgroup int (*rows)[3] = tile;
    CHECK(sizeof tile == 24 && same + single == 11 && rows[1][2] == 5 && pair.x == 2);
    CHECK(ulong(bytes) % 64 == 0 && ulong(&pair) % 32 == 0);

    threadgroup int filled[2][2] = {{1, 2}, {3}}, start(7);
    CHECK(filled[1][0] == 3 && filled[1][1] == 0 && start == 7);
    CHECK(is_empty<int>::value && sizeof(metal::void_t<int>) == 2);

    volatile coherent(device) device int *seen = out;
    CHECK(seen[1] == 12);
    auto twice = [&](thread const int &x) { return 2 * x; };
    CHECK(twice(two) == 4);
}

int defined_later(int x) { return x + 1; }

constant int scale [[function_constant(0)]];
constant bool has_offset [[function_constant(1)]];
constant short3 offsets [[function_constant(2)]];
constant float extra [[function_constant(3)]];
constant bool has_extra = is_function_constant_defined(extra);
constant int doubled = 2 * scale;

[[max_total_threads_per_threadgroup(scale)]]
kernel void constants(device int *out, device int *more [[function_constant(has_extra)]]) {
    out[0] = doubled;
    out[1] = has_offset ? offsets.z : -1;
    out[2] = has_extra ? int(extra * 4) : -1;
}
