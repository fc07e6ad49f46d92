// Hopper's instructions: transaction barriers, the tensor copy engine and warpgroup products.
// Shared memory is named by 32-bit addresses throughout.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_HOPPER_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_HOPPER_CUH

#include "strip.cuh"

// True in one lane of the warp. The compiler knows that, and issues what it guards just once.
DEVICE bool is_elected() {
    uint32_t elected = 0;
    asm volatile("{\n"
                 ".reg .pred elected;\n"
                 "elect.sync _|elected, 0xffffffff;\n"
                 "selp.u32 %0, 1, 0, elected;\n"
                 "}"
                 : "=r"(elected));
    return elected != 0;
}

// Barriers

DEVICE void barrier_create(uint32_t barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals)
                 : "memory");
}

// Every thread of the cluster calls both, once. New barriers can be used after the second.
DEVICE void barriers_publish() {
    asm volatile("fence.mbarrier_init.release.cluster;\n"
                 "barrier.cluster.arrive.relaxed;" ::
                     : "memory");
}

DEVICE void await_barriers() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

DEVICE void barrier_expect(uint32_t barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

// Arrives at the barrier of the cluster's block `rank`.
DEVICE void barrier_arrive(uint32_t barrier, int rank) {
    asm volatile("{\n"
                 ".reg .b32 remote;\n"
                 "mapa.shared::cluster.u32 remote, %0, %1;\n"
                 "mbarrier.arrive.shared::cluster.b64 _, [remote];\n"
                 "}" ::"r"(barrier),
                 "r"(rank)
                 : "memory");
}

DEVICE void barrier_arrive(uint32_t barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

DEVICE bool barrier_try(uint32_t barrier, uint32_t parity) {
    uint32_t done = 0;
    asm volatile("{\n"
                 ".reg .pred done;\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;\n"
                 "selp.u32 %0, 1, 0, done;\n"
                 "}"
                 : "=r"(done)
                 : "r"(barrier), "r"(parity)
                 : "memory");
    return done != 0;
}

DEVICE void barrier_wait(uint32_t barrier, uint32_t parity) {
    while (!barrier_try(barrier, parity)) {
    }
}

// The copy engine

// A box of a tensor map, by its first element.
struct Box {
    const tensor_map *map;
    int inner;
    int outer;
    uint32_t batch;
};

#define BOX_OPERANDS(box) "l"((box).map), "r"((box).inner), "r"((box).outer), "r"((box).batch)

DEVICE void map_prefetch(const tensor_map *map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(map));
}

DEVICE void box_load(uint32_t to, const Box &box, uint32_t barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%4], [%0, {%1, %2, %3}], [%5];" ::BOX_OPERANDS(box),
                 "r"(to), "r"(barrier)
                 : "memory");
}

// The same, to the same place and barrier in each block of the cluster that has a bit in `blocks`.
DEVICE void box_load_for(uint16_t blocks, uint32_t to, const Box &box, uint32_t barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%4], [%0, {%1, %2, %3}], [%5], %6;" ::BOX_OPERANDS(box),
                 "r"(to), "r"(barrier), "h"(blocks)
                 : "memory");
}

// Stores a box, or adds it to what is there, as a group of its own.
DEVICE void box_store(const Box &box, uint32_t from, bool add) {
    if (add) {
        asm volatile("cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.bulk_group "
                     "[%0, {%1, %2, %3}], [%4];" ::BOX_OPERANDS(box),
                     "r"(from)
                     : "memory");
    } else {
        asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group "
                     "[%0, {%1, %2, %3}], [%4];" ::BOX_OPERANDS(box),
                     "r"(from)
                     : "memory");
    }
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until all but the latest `Pending` of this thread's stores have read their shared memory.
template <int Pending> DEVICE void await_box_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

// Stores 16 x 16 sums that have been rounded to pairs. Each lane gives the address of half a row.
DEVICE void store_blocks(char *row, const uint32_t (&pairs)[4]) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     shared_address(row)),
                 "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                 : "memory");
}

// Puts this thread's reads and writes of shared memory before the copy engine's. A barrier alone
// does not: an arrival can overtake a load that is still queued.
DEVICE void fence_copy_engine() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Warpgroup products

constexpr int BOX_BYTES = BOX_LINES * STEP_BYTES;

// The low word of the descriptor of boxes in the copy engine's swizzle. It counts 16 bytes, and its
// distance between boxes matters only where the lines are what is contiguous.
DEVICE uint32_t describe(uint32_t address) {
    constexpr uint32_t leading = uint32_t{BOX_BYTES / 16} << 16;
    return leading + (address % (1 << 18) / 16);
}

// The high word is always the same: groups of eight 128-byte rows are 1024 bytes apart.
DEVICE uint64_t descriptor(uint32_t low) {
    constexpr uint32_t swizzle_128 = 1U << 30;
    uint64_t whole;
    asm("mov.b64 %0, {%1, %2};" : "=l"(whole) : "r"(low), "n"(swizzle_128 | (1024 / 16)));
    return whole;
}

// Keeps the compiler from moving its own use of the sums past this point.
template <int Count> DEVICE void pin(float (&sums)[Count]) {
#pragma unroll
    for (float &sum : sums) {
        asm volatile("" : "+f"(sum)::"memory");
    }
}

template <int Boxes, int Count> DEVICE void pin(float (&sums)[Boxes][Count]) {
#pragma unroll
    for (auto &of_box : sums) {
        pin(of_box);
    }
}

DEVICE void products_begin() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

DEVICE void products_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Pending> DEVICE void await_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

#define NAMES_32                                                   \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11"             \
    ", %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23" \
    ", %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_64                                                   \
    NAMES_32                                                       \
    ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43" \
    ", %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55" \
    ", %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_96                                                                       \
    NAMES_64                                                                           \
    ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79" \
    ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define NAMES_128                                      \
    NAMES_96                                           \
    ", %96, %97, %98, %99, %100, %101, %102, %103"     \
    ", %104, %105, %106, %107, %108, %109, %110, %111" \
    ", %112, %113, %114, %115, %116, %117, %118, %119" \
    ", %120, %121, %122, %123, %124, %125, %126, %127"
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_32 SUMS_16(0), SUMS_16(16)
#define SUMS_64 SUMS_32, SUMS_16(32), SUMS_16(48)
#define SUMS_96 SUMS_64, SUMS_16(64), SUMS_16(80)
#define SUMS_128 SUMS_96, SUMS_16(96), SUMS_16(112)

#define WGMMA(count, form, descriptors, flag, transposes)                              \
    asm volatile("{\n"                                                                 \
                 ".reg .pred add;\n"                                                   \
                 "setp.ne.b32 add, " flag ", 0;\n"                                     \
                 "wgmma.mma_async.sync.aligned.m64" form " {" NAMES_##count            \
                 "}, " descriptors ", add, 1, 1" transposes ";\n"                      \
                 "}"                                                                   \
                 : SUMS_##count                                                        \
                 : "l"(descriptor(a)), "l"(descriptor(b)), "r"(static_cast<int>(add)), \
                   "n"(int{Form::a_by_depth}), "n"(int{Form::b_by_depth}))

#define DEFINE_PRODUCT(count, columns, descriptors, flag, transposes)                 \
    template <typename Form>                                                          \
    DEVICE void product(float(&sums)[count], uint32_t a, uint32_t b, bool add) {      \
        if constexpr (Form::type == INGOT_F16) {                                      \
            WGMMA(count, columns "k16.f32.f16.f16", descriptors, flag, transposes);   \
        } else if constexpr (Form::type == INGOT_BF16) {                              \
            WGMMA(count, columns "k16.f32.bf16.bf16", descriptors, flag, transposes); \
        } else {                                                                      \
            WGMMA(count, columns "k8.f32.tf32.tf32", descriptors, flag, "");          \
        }                                                                             \
    }

// The instruction takes these as constants.
template <ingot_type Type, bool AByDepth = false, bool BByDepth = false> struct ProductForm {
    static constexpr ingot_type type = Type;
    static constexpr bool a_by_depth = AByDepth;
    static constexpr bool b_by_depth = BByDepth;
};

// product<Form>(sums, a, b, add) starts on 64 lines of A times 64 to 256 lines of B, over a
// quarter of a step. Warp w of the warpgroup gets rows 16 w and on, as a row of strips.
DEFINE_PRODUCT(32, "n64", "%32, %33", "%34", ", %35, %36")
DEFINE_PRODUCT(64, "n128", "%64, %65", "%66", ", %67, %68")
DEFINE_PRODUCT(96, "n192", "%96, %97", "%98", ", %99, %100")
DEFINE_PRODUCT(128, "n256", "%128, %129", "%130", ", %131, %132")

#define DEFINE_HELD_PRODUCT(count, columns, operands)                                              \
    DEVICE void held_product(float(&sums)[count], const uint32_t(&a)[4], uint32_t b) {             \
        asm volatile("wgmma.mma_async.sync.aligned.m64" columns "k8.f32.tf32.tf32 {" NAMES_##count \
                     "}, " operands ", 1, 1, 1;"                                                   \
                     : SUMS_##count                                                                \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(descriptor(b)));            \
    }

// held_product(sums, a, b) adds a quarter of a step of tf32, with A in registers. With g = lane / 4
// and t = lane % 4, a[2 d + h] is the warp's line g + 8 h at depth t + 4 d.
DEFINE_HELD_PRODUCT(32, "n64", "{%32, %33, %34, %35}, %36")
DEFINE_HELD_PRODUCT(64, "n128", "{%64, %65, %66, %67}, %68")
DEFINE_HELD_PRODUCT(128, "n256", "{%128, %129, %130, %131}, %132")

#endif
