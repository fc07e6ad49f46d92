/* Writing fragments to a visibility buffer, in plain Metal. The host side, and what each strategy
 * promises, is in the C header <ingot/visibility.h>.
 *
 *     kernel void splat(constant ingot::visibility_buffer &target, ...) {
 *         ingot::write_fragment(target, int2(x, y), depth, payload);
 *     }
 *
 * Archives keep this code and later releases run it, so the struct below, the numbers in the enums
 * and the layout of the pixels never change. src/visibility/buffer.h is their other half.
 */
#pragma once

#include <ingot/atomic64.h>

namespace ingot {

/* The host fills it in. A kernel may read the width and the height. */
struct visibility_buffer {
    device uint *pixels;
    device lock_table *locks;
    device metal::atomic_uint *counters;
    uint width;
    uint height;
    uint method;
    uint counts_contention;
};

namespace detail {

enum class method : uint { native, locks, depth_pass, payload_pass, one_pass };
enum class counter : uint { nan_depth, outside, updates, retries, overtaken, exhausted };

/* A pixel is the words {payload, depth}, which read as one ulong in the order of the maximum. In
 * one pass it is {tickets, depth, part, part, part}. */
enum : uint { depth_word = 1, first_part_word = 2, part_count = 3, part_bits = 11 };
enum : uint { part_mask = (1 << part_bits) - 1, last_ticket = (1 << (32 - part_bits)) - 1 };

/* Each counter is two words, low first, in each of several cache lines. */
enum : uint { counter_lines = 32, counter_line_words = 32 };

/* Unsigned integers in the order of the floats. No number gives 0, which is an empty pixel. */
inline uint ordered_depth(uint bits) {
    return bits ^ (bits >> 31 ? 0xFFFFFFFFu : 0x80000000u);
}

inline uint depth_bits(uint ordered) {
    return ordered ^ (ordered >> 31 ? 0x80000000u : 0xFFFFFFFFu);
}

inline uint fetch_max(device metal::atomic_uint *word, uint value) {
    return metal::atomic_fetch_max_explicit(word, value, metal::memory_order_relaxed);
}

inline uint fetch_add(device metal::atomic_uint *word, uint value) {
    return metal::atomic_fetch_add_explicit(word, value, metal::memory_order_relaxed);
}

inline device uint *pixel_at(visibility_buffer target, uint2 position) {
    uint words = method(target.method) == method::one_pass ? first_part_word + part_count : 2;
    return target.pixels + (position.y * target.width + position.x) * words;
}

/* One fragment on its way into its pixel. */
struct fragment_write {
    visibility_buffer target;
    uint2 position;
    uint depth; /* ordered */
    uint payload;

    /* The second of two passes sees the same fragments again. */
    void count(counter which, uint amount) {
        if (method(target.method) == method::payload_pass) {
            return;
        }
        uint line = (position.x ^ position.y ^ payload) % counter_lines;
        device metal::atomic_uint *low =
            target.counters + line * counter_line_words + 2 * uint(which);
        if (fetch_add(low, amount) > ~amount) {
            fetch_add(low + 1, 1);
        }
    }

    void count_contention(counter which, uint amount) {
        if (target.counts_contention && amount > 0) {
            count(which, amount);
        }
    }

    /* Only a writer that raises the depth takes a ticket, and it checks afterwards that the depth
     * is still its own. Any other writer that passes that check did so before the deepest one
     * raised the depth, and so has an earlier ticket: the deepest wins each part. No step waits. */
    void write_in_one_pass(device metal::atomic_uint *words) {
        if (fetch_max(words + depth_word, depth) >= depth) {
            return;
        }
        fence();
        uint ticket = fetch_add(words, 1) + 1;
        fence();
        if (ticket > last_ticket) {
            count(counter::exhausted, 1);
        } else if (load(words + depth_word) != depth) {
            count_contention(counter::overtaken, 1);
        } else {
            for (uint part = 0; part < part_count; part++) {
                fetch_max(words + first_part_word + part,
                          ticket << part_bits | (payload >> (part * part_bits) & part_mask));
            }
        }
    }

    void update(device uint *pixel) {
        device metal::atomic_uint *words = reinterpret_cast<device metal::atomic_uint *>(pixel);
        device atomic64_max *cell = reinterpret_cast<device atomic64_max *>(pixel);
        ulong key = ulong(depth) << 32 | payload;
        count_contention(counter::updates, 1);
        switch (method(target.method)) {
        case method::native:
            atomics64(*target.locks).store_max(cell, key);
            break;
        case method::locks: {
            locked_atomics64 atomics(*target.locks);
            atomics.store_max(cell, key);
            count_contention(counter::retries, atomics.retries());
            break;
        }
        case method::depth_pass:
            /* The payload of an earlier dispatch goes with its depth. */
            if (fetch_max(words + depth_word, depth) < depth) {
                store(words, 0);
            }
            break;
        case method::payload_pass:
            if (pixel[depth_word] == depth) {
                fetch_max(words, payload);
            }
            break;
        case method::one_pass:
            write_in_one_pass(words);
            break;
        }
    }
};

/* Most fragments are hidden, which a look at the depth shows for less than an atomic costs. The
 * look is a plain load, so that a cache may answer it: a depth only grows, and a stale one merely
 * lets the fragment through. */
inline uint look(device uint *word) {
#ifdef __INGOT__
    if (__ingot::check::enabled) {
        return metal::atomic_load_explicit((device metal::atomic_uint *)word,
                                           metal::memory_order_relaxed);
    }
#endif
    return *word;
}

inline void write(visibility_buffer target, int2 position, uint bits, uint payload,
                  bool looks_first) {
    fragment_write one = {target, uint2(position), ordered_depth(bits), payload};
    if ((bits & 0x7FFFFFFFu) > 0x7F800000u) {
        one.count(counter::nan_depth, 1);
    } else if (one.position.x >= target.width || one.position.y >= target.height) {
        one.count(counter::outside, 1);
    } else {
        device uint *pixel = pixel_at(target, one.position);
        if (!looks_first || one.depth >= look(pixel + depth_word)) {
            one.update(pixel);
        }
    }
}

/* The payload and the bits of the depth, once the writing has ended. */
inline uint2 read(visibility_buffer target, uint2 position) {
    const device uint *pixel = pixel_at(target, position);
    uint payload = pixel[0];
    if (method(target.method) == method::one_pass) {
        payload = 0;
        for (uint part = 0; part < part_count; part++) {
            payload |= (pixel[first_part_word + part] & part_mask) << (part * part_bits);
        }
    }
    return uint2(payload, depth_bits(pixel[depth_word]));
}

} // namespace detail

/* The pixel keeps the greatest depth, and at that depth the greatest payload. A NaN depth, or a
 * position outside the image, is dropped and counted. */
inline void write_fragment(constant visibility_buffer &target, int2 position, float depth,
                           uint payload) {
    detail::write(target, position, as_type<uint>(depth), payload, true);
}

} // namespace ingot
