/* Overloads that differ only by address space, and whose bodies differ. */
#include "check.metal"

constant int table[] = {10, 20};

int where(const device int *values, int at) {
    return 100 + values[at];
}
int first_of_device(const device int *values) {
    return where(values, 0);
}
int where(const threadgroup int *at, int values) {
    return 200 + at[values];
}
int where(constant int *, int) {
    return 300;
}
int where(const thread int *numbers, int at) {
    return 400 + numbers[at];
}

template <class T> void put(thread T &place, T value = 1) {
    place = value;
}
template <class T> void put(threadgroup T &place, T value = 1) {
    place = simd_sum(2 * value);
    threadgroup_barrier(mem_flags::mem_threadgroup);
}

int pair(const thread int &, const thread int &) {
    return 1;
}
int pair(const thread int &, constant int &) {
    return 2;
}
int pair(constant int &, const thread int &) {
    return 3;
}

struct Cell {
    int value;
    int get() const thread { return value; }
    int get() const device { return value; }
    int get() const threadgroup { return -value; }
    int operator[](int extra) const thread;
    int operator[](int extra) const threadgroup;
};
int Cell::operator[](int extra) const thread {
    return value + extra;
}
int Cell::operator[](int extra) const threadgroup {
    return value - extra;
}

struct Cursor {
    const threadgroup int *next;
    int take() thread { return where(next++, 0); }
};

CHECKS(overloads) {
    threadgroup int shared[2];
    int own[2] = {one, 2};
    put(shared[0]);
    put(shared[one], 3);
    put(own[one], 5);
    CHECK(where(shared, 0) == 202 && where(own, one) == 405);
    CHECK(where(&result.failures, 0) == 100 && first_of_device(result.failed_lines + one) == 100);
    CHECK(where(table + one, 0) == 300 && where(&one, 0) == 300);
    CHECK((one ? where(shared, 1) : where(own, 1)) == 206);
    CHECK(pair(own[0], own[1]) == 1 && pair(own[0], one) == 2 && pair(one, 7) == 3);

    int total = 0;
    for (Cursor cursor = {shared}; cursor.next <= shared + one;) {
        total += cursor.take();
    }
    CHECK(total == 408);

    threadgroup Cell common;
    Cell cell = {3 * one};
    common.value = 4;
    CHECK(cell.get() == 3 && common.get() == -4 && ((device Cell &)result.checks).get() > 0);
    CHECK(cell[1] == 4 && common[1] == 3);
}
