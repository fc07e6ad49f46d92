/* What Metal's blits and MPS cannot do. Each kernel takes its parameters, the position of the grid's
 * first thread, and then whole buffers. They are compiled with precise math. */
#ifndef INGOT_BACKENDS_METAL_PARAMETERS_H
#include "parameters.h"
#endif

#include <metal_stdlib>

using namespace metal;

/* x, y and z of the grid: an element of a member of a batch. */
struct spot {
    long column;
    long row;
    long member;
};

static spot spot_of(constant long *first, uint3 position) {
    return spot{first[0] + position.x, first[1] + position.y, first[2] + position.z};
}

static long place_of(constant strided &view, long member, long row, long column) {
    return view.origin + member * view.batch_stride + row * view.row_stride +
           column * view.column_stride;
}

static device float *float_at(device uchar *buffer, constant strided &view, long member, long row,
                              long column) {
    return reinterpret_cast<device float *>(buffer + place_of(view, member, row, column));
}

static float load_number(device const uchar *at, long type) {
    if (type == ELEMENT_F32) {
        return *reinterpret_cast<device const float *>(at);
    }
    ushort bits = *reinterpret_cast<device const ushort *>(at);
    return type == ELEMENT_F16 ? float(as_type<half>(bits)) : as_type<float>(uint(bits) << 16);
}

/* To the nearest bfloat, or of two the even one. Rounding could carry a NaN over to an Inf. */
static ushort bfloat_bits(float value) {
    uint bits = as_type<uint>(value);
    bool is_nan = (bits & 0x7FFFFFFFu) > 0x7F800000u;
    return ushort((is_nan ? bits | 0x400000u : bits + 0x7FFFu + (bits >> 16 & 1u)) >> 16);
}

static void store_number(device uchar *at, long type, float value) {
    if (type == ELEMENT_F32) {
        *reinterpret_cast<device float *>(at) = value;
    } else {
        *reinterpret_cast<device ushort *>(at) =
            type == ELEMENT_F16 ? as_type<ushort>(half(value)) : bfloat_bits(value);
    }
}

/* With beta == 0 what is there is not read. */
static void add_scaled(device uchar *at, long type, float value, float beta) {
    store_number(at, type, beta == 0.0f ? value : fma(beta, load_number(at, type), value));
}

kernel void move_bytes(constant move_parameters &move [[buffer(0)]],
                       constant long *first [[buffer(1)]], device uchar *to [[buffer(2)]],
                       device const uchar *from [[buffer(3)]],
                       uint3 position [[thread_position_in_grid]]) {
    spot at = spot_of(first, position);
    long begin = at.column * MOVED_BYTES;
    for (long i = begin; i < begin + MOVED_BYTES && i < move.row_bytes; i++) {
        to[move.to + at.row * move.to_pitch + i] =
            move.fills ? uchar(move.value) : from[move.from + at.row * move.from_pitch + i];
    }
}

/* Metal would run an indirect grid whose positions overflow. */
kernel void check_counts(constant counts_parameters &check [[buffer(0)]],
                         device checked_counts *result [[buffer(2)]],
                         device const uchar *buffer [[buffer(3)]]) {
    device const uint *counts = reinterpret_cast<device const uint *>(buffer + check.counts);
    bool fits = float(counts[0]) * float(counts[1]) * float(counts[2]) <= 0x1p62f;
    for (int axis = 0; axis < 3; axis++) {
        fits = fits && long(counts[axis]) <= check.most[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        result->asked[axis] = counts[axis];
        result->run[axis] = fits ? counts[axis] : 0u;
    }
}

/* With alpha == 0 `from` is not read. */
kernel void blend(constant blend_parameters &mixing [[buffer(0)]],
                  constant long *first [[buffer(1)]], device uchar *to [[buffer(2)]],
                  device const uchar *from [[buffer(3)]],
                  uint3 position [[thread_position_in_grid]]) {
    spot at = spot_of(first, position);
    if (mixing.side * (at.row - at.column) + mixing.shift < 0) {
        return;
    }
    device uchar *target = to + place_of(mixing.to, at.member, at.row, at.column);
    device const uchar *source = from + place_of(mixing.from, at.member, at.row, at.column);
    if (mixing.to.type == ELEMENT_64_BITS) {
        *reinterpret_cast<device ulong *>(target) = *reinterpret_cast<device const ulong *>(source);
    } else if (mixing.to.type == ELEMENT_32_BITS) {
        *reinterpret_cast<device uint *>(target) = *reinterpret_cast<device const uint *>(source);
    } else if (mixing.alpha != 0.0f) {
        add_scaled(target, mixing.to.type, mixing.alpha * load_number(source, mixing.from.type),
                   mixing.beta);
    } else {
        /* Adding -0 changes no number, not even a zero. */
        add_scaled(target, mixing.to.type, mixing.beta == 0.0f ? 0.0f : -0.0f, mixing.beta);
    }
}

/* Reads only the lower triangle of `from`, and not its diagonal if that is a unit one. */
kernel void copy_triangle(constant triangle_parameters &copying [[buffer(0)]],
                          constant long *first [[buffer(1)]], device uchar *to [[buffer(2)]],
                          device const uchar *from [[buffer(3)]],
                          uint3 position [[thread_position_in_grid]]) {
    spot at = spot_of(first, position);
    bool is_above = at.column > at.row;
    if (is_above && copying.above == ABOVE_KEPT) {
        return;
    }
    long row = is_above ? at.column : at.row;
    long column = is_above ? at.row : at.column;
    float value = row == column ? 1.0f : 0.0f;
    if (row == column ? !copying.unit_diagonal : !is_above || copying.above == ABOVE_MIRRORED) {
        if (copying.packing != PACKED_NOT) {
            row = copying.packing == PACKED_BY_ROWS
                      ? column + row * (row + 1) / 2
                      : row + column * (2 * copying.order - column - 1) / 2;
            column = 0;
        }
        value = load_number(from + place_of(copying.from, at.member, row, column), ELEMENT_F32);
    }
    *float_at(to, copying.to, at.member, at.row, at.column) = value;
}

/* y = alpha A x + beta y. The grid is ROW_LANES wide, so each SIMD-group has one row. */
kernel void multiply_rows(constant rows_parameters &product [[buffer(0)]],
                          constant long *first [[buffer(1)]], device uchar *y [[buffer(2)]],
                          device const uchar *a [[buffer(3)]], device const uchar *x [[buffer(4)]],
                          uint3 position [[thread_position_in_grid]]) {
    spot at = spot_of(first, position);
    float sum = 0.0f;
    for (long k = at.column; k < product.depth; k += ROW_LANES) {
        sum = fma(load_number(a + place_of(product.a, at.member, at.row, k), product.a.type),
                  load_number(x + place_of(product.x, at.member, k, 0), product.x.type), sum);
    }
    sum = simd_sum(sum);
    if (at.column == 0) {
        add_scaled(y + place_of(product.y, at.member, at.row, 0), product.y.type,
                   product.alpha * sum, product.beta);
    }
}

/* The first failure stays. */
static void note_failure(device uchar *statuses, constant factor_parameters &factoring, long member,
                         long pivot) {
    device int *status = reinterpret_cast<device int *>(statuses + factoring.statuses) + member;
    if (*status == 0) {
        *status = int(factoring.first_pivot + pivot + 1);
    }
}

/* Cholesky in place, a thread for each matrix. */
kernel void factor_small(constant factor_parameters &factoring [[buffer(0)]],
                         constant long *first [[buffer(1)]], device uchar *buffer [[buffer(2)]],
                         device uchar *statuses [[buffer(3)]],
                         uint3 position [[thread_position_in_grid]]) {
    long member = spot_of(first, position).member;
    constant strided &view = factoring.factor;
    for (long column = 0; column < factoring.order; column++) {
        float root = 0.0f;
        for (long row = column; row < factoring.order; row++) {
            float rest = *float_at(buffer, view, member, row, column);
            for (long k = 0; k < column; k++) {
                rest = fma(-*float_at(buffer, view, member, row, k),
                           *float_at(buffer, view, member, column, k), rest);
            }
            if (row == column && !(rest > 0.0f)) {
                note_failure(statuses, factoring, member, column);
                return;
            }
            root = row == column ? sqrt(rest) : root;
            *float_at(buffer, view, member, row, column) = row == column ? root : rest / root;
        }
    }
}

/* MPS tells only that a pivot failed, and leaves it on the diagonal. Should it have left none, the
 * last is blamed. */
kernel void find_pivot(constant factor_parameters &factoring [[buffer(0)]],
                       constant long *first [[buffer(1)]], device uchar *buffer [[buffer(2)]],
                       device uchar *statuses [[buffer(3)]],
                       device const int *verdict [[buffer(4)]],
                       uint3 position [[thread_position_in_grid]]) {
    long member = spot_of(first, position).member;
    for (long pivot = 0; pivot < factoring.order; pivot++) {
        if (!(*float_at(buffer, factoring.factor, member, pivot, pivot) > 0.0f) ||
            (pivot == factoring.order - 1 && *verdict != 0)) {
            note_failure(statuses, factoring, member, pivot);
            return;
        }
    }
}

kernel void mark_failures(constant factor_parameters &factoring [[buffer(0)]],
                          constant long *first [[buffer(1)]], device uchar *buffer [[buffer(2)]],
                          device const uchar *statuses [[buffer(3)]],
                          uint3 position [[thread_position_in_grid]]) {
    spot at = spot_of(first, position);
    if (reinterpret_cast<device const int *>(statuses + factoring.statuses)[at.member] != 0) {
        *float_at(buffer, factoring.factor, at.member, at.column, at.column) =
            as_type<float>(0x7FC00000u);
    }
}

/* Forward substitution in place, a thread for each column. */
kernel void solve_small(constant solve_parameters &solving [[buffer(0)]],
                        constant long *first [[buffer(1)]], device uchar *x [[buffer(2)]],
                        device const uchar *a [[buffer(3)]],
                        uint3 position [[thread_position_in_grid]]) {
    spot at = spot_of(first, position);
    for (long row = 0; row < solving.order; row++) {
        float rest = *float_at(x, solving.x, at.member, row, at.column);
        for (long k = 0; k < row; k++) {
            rest = fma(-load_number(a + place_of(solving.a, at.member, row, k), ELEMENT_F32),
                       *float_at(x, solving.x, at.member, k, at.column), rest);
        }
        if (!solving.unit_diagonal) {
            rest /= load_number(a + place_of(solving.a, at.member, row, row), ELEMENT_F32);
        }
        *float_at(x, solving.x, at.member, row, at.column) = rest;
    }
}
