/* Intrinsics of nvcc that clang 19 lacks, declared so that clang-tidy can read the kernels. */
#pragma once

template <class T> __device__ T __ldcg(const T *address);
template <class T> __device__ T __ldcs(const T *address);
template <class T> __device__ void __stcg(T *address, T value);
template <class T> __device__ void __stcs(T *address, T value);
