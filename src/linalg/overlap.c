/* Two views meet if a sum of strides, each taken from 0 to some number of times, can equal the
 * distance between their far corners. That is a bounded knapsack with at most seven terms. Taking
 * the largest stride first leaves one or two choices at each step for windows of one matrix. */
#include "linalg/overlap.h"

#include "base/integer.h"

enum { AXES = 3, MOST_TERMS = (2 * AXES) + 1, MOST_STEPS = 1 << 22 };

typedef struct term {
    int64_t stride;
    int64_t most;
} term;

/* Strides are positive, distinct and falling. */
typedef struct sum {
    term terms[MOST_TERMS];
    int count;
} sum;

static void axes_of(ingot_matrix view, term axes[AXES]) {
    axes[0] = (term){view.rows > 1 ? view.row_stride : 0, view.rows - 1};
    axes[1] = (term){view.columns > 1 ? view.column_stride : 0, view.columns - 1};
    axes[2] = (term){view.batch > 1 ? view.batch_stride : 0, view.batch - 1};
}

static void add_term(sum *total, term added) {
    if (added.stride == 0 || added.most == 0) {
        return;
    }
    for (int i = 0; i < total->count; i++) {
        if (total->terms[i].stride == added.stride) {
            total->terms[i].most += added.most;
            return;
        }
    }
    int place = total->count++;
    for (; place > 0 && total->terms[place - 1].stride < added.stride; place--) {
        total->terms[place] = total->terms[place - 1];
    }
    total->terms[place] = added;
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

/* Whether the terms from `first` on can add up to `target`. */
static bool can_reach(const sum *total, int first, int64_t target, int64_t *steps_left) {
    if (first == total->count || target <= 0) {
        return target == 0;
    }
    term leading = total->terms[first];
    int64_t divisor = leading.stride;
    int64_t rest = 0;
    for (int i = first + 1; i < total->count; i++) {
        divisor = common_divisor(divisor, total->terms[i].stride);
        rest += total->terms[i].stride * total->terms[i].most;
    }
    if (target % divisor != 0) {
        return false;
    }
    int64_t most = min_i64(leading.most, target / leading.stride);
    for (int64_t times = divide_up(max_i64(target - rest, 0), leading.stride); times <= most;
         times++) {
        if (--*steps_left < 0 ||
            can_reach(total, first + 1, target - (times * leading.stride), steps_left)) {
            return true;
        }
    }
    return false;
}

/* Adds the view's terms, in units of `unit` bytes, and returns the unit at its lowest or its
 * highest address. */
static int64_t add_view(sum *total, ingot_matrix view, int64_t unit, bool highest) {
    int64_t scale = ingot_type_size(view.type) / unit;
    int64_t corner = ((int64_t)(uintptr_t)view.data / unit) + (highest ? scale - 1 : 0);
    term axes[AXES];
    axes_of(view, axes);
    for (int i = 0; i < AXES; i++) {
        if ((axes[i].stride > 0) == highest) {
            corner += axes[i].stride * scale * axes[i].most;
        }
        add_term(total, (term){abs_i64(axes[i].stride) * scale, axes[i].most});
    }
    add_term(total, (term){1, scale - 1});
    return corner;
}

bool views_overlap(ingot_matrix first, ingot_matrix second) {
    int64_t unit = min_i64(ingot_type_size(first.type), ingot_type_size(second.type));
    sum total = {0};
    int64_t lowest = add_view(&total, first, unit, false);
    int64_t highest = add_view(&total, second, unit, true);
    int64_t steps_left = MOST_STEPS;
    return can_reach(&total, 0, highest - lowest, &steps_left);
}

/* Two elements that coincide first differ along some axis. That axis moves forward by at least one,
 * and each later axis moves either way, which is a shift by its length and a term of twice that. */
bool view_overlaps_itself(ingot_matrix view) {
    term axes[AXES];
    axes_of(view, axes);
    int64_t steps_left = MOST_STEPS;
    for (int first = 0; first < AXES; first++) {
        if (axes[first].most == 0) {
            continue;
        }
        sum total = {0};
        int64_t target = -abs_i64(axes[first].stride);
        add_term(&total, (term){abs_i64(axes[first].stride), axes[first].most - 1});
        for (int later = first + 1; later < AXES; later++) {
            int64_t stride = abs_i64(axes[later].stride);
            add_term(&total, (term){stride, stride > 0 ? 2 * axes[later].most : 0});
            target += stride * axes[later].most;
        }
        if (axes[first].stride == 0 || can_reach(&total, 0, target, &steps_left)) {
            return true;
        }
    }
    return false;
}

bool views_coincide(ingot_matrix first, ingot_matrix second) {
    term first_axes[AXES];
    term second_axes[AXES];
    axes_of(first, first_axes);
    axes_of(second, second_axes);
    bool same = first.data == second.data && first.type == second.type;
    for (int i = 0; i < AXES; i++) {
        same &= first_axes[i].stride == second_axes[i].stride &&
                first_axes[i].most == second_axes[i].most;
    }
    return same;
}
