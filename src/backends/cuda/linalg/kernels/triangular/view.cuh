/* Elements of strided views in global memory, and of padded rows in shared memory. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_VIEW_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_VIEW_CUH

#include "backends/cuda/linalg/kernels/triangular/instructions.cuh"
#include "backends/cuda/linalg/kernels/triangular/parameters.h"

struct Place {
    int row;
    int column;
};

INLINE bool runs_along_rows(const ingot_matrix &view) {
    return llabs(view.column_stride) <= llabs(view.row_stride);
}

template <class T>
INLINE T *element_of(const ingot_matrix &view, int64_t matrix, int64_t row, int64_t column) {
    return static_cast<T *>(view.data) + (matrix * view.batch_stride) + (row * view.row_stride) +
           (column * view.column_stride);
}

template <class T> INLINE int64_t bytes_of(int64_t elements) {
    return elements * static_cast<int64_t>(sizeof(T));
}

template <class T> INLINE Packet<T> &packet_at(T *first) {
    return *reinterpret_cast<Packet<T> *>(first);
}

template <class T, int Count> INLINE void load_row(T (&values)[Count], T *row) {
#pragma unroll
    for (int first = 0; first < Count; first += PACKET<T>) {
        const Packet<T> packet = packet_at(&row[first]);
#pragma unroll
        for (int element = 0; element < PACKET<T>; element++) {
            values[first + element] = packet.at[element];
        }
    }
}

template <class T, int Count> INLINE Packet<T> packet_of(const T (&values)[Count], int first) {
    Packet<T> packet;
#pragma unroll
    for (int element = 0; element < PACKET<T>; element++) {
        packet.at[element] = values[first + element];
    }
    return packet;
}

template <class T, int Count> INLINE void store_row(T *row, const T (&values)[Count]) {
#pragma unroll
    for (int first = 0; first < Count; first += PACKET<T>) {
        packet_at(&row[first]) = packet_of(values, first);
    }
}

/* Rows in shared memory. They are padded to an odd number of packets, which spreads any 8
 * neighbours over the banks. */
template <class T> struct Rows {
    T *first;
    int pitch;

    INLINE T *operator[](int row) const { return first + (row * pitch); }
    INLINE Rows from(int row, int column) const { return {(*this)[row] + column, pitch}; }
};

template <class T, int Pitch> INLINE Rows<T> rows_of(T (*array)[Pitch]) {
    return {array[0], Pitch};
}

INLINE int strip_count(int columns) {
    return (columns + STRIP - 1) / STRIP;
}

#endif
