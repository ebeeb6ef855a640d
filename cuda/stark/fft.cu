// Low-degree extension: an inverse circle FFT, then a forward one onto each block of the target.
//
// A block transforms a tile of 2^13 elements, 32 per thread. Those 32 differ in one window of five
// index bits, whose layers are done in registers; shared memory moves the tile between windows.
// The lowest 13 layers take a contiguous tile. Higher ones take 2^9 rows of 16 words, and the top
// pass turns round from inverse to forward without storing the coefficients.
#include "domain.cuh"

constexpr int WINDOW_BITS = 5;
constexpr int HELD = 1 << WINDOW_BITS;
constexpr int LOW = 0, MIDDLE = 4, HIGH = 8;
static_assert(HELD * BLOCK == 1 << LOG_TILE && HIGH + WINDOW_BITS == LOG_TILE);
static_assert(MIDDLE + STRIDED_LAYERS == LOG_TILE);

using Held = M31[HELD];

/// The tile index of a thread's first element in the window that starts at bit `W`.
template <int W>
INLINE uint32_t window_start() {
    return (threadIdx.x >> W << (W + WINDOW_BITS)) | (threadIdx.x & ((1 << W) - 1));
}

/// Padding that keeps all three windows free of bank conflicts. It is additive over index bits.
__device__ constexpr uint32_t padded(uint32_t index) {
    return index + 4 * (index >> 5) + 16 * (index >> 9);
}

struct alignas(16) Tile {
    M31 words[padded(1 << LOG_TILE)];
};

template <int FROM, int TO>
INLINE void exchange(Held& v, Tile& tile) {
    M31* from = tile.words + padded(window_start<FROM>());
    const M31* to = tile.words + padded(window_start<TO>());
    // A thread writes where it last read, so the previous exchange needs no barrier after it.
#pragma unroll
    for (int e = 0; e < HELD; e += FROM == LOW ? 4 : 1) {
        if (FROM == LOW) {
            *reinterpret_cast<uint4*>(from + e) = make_uint4(v[e], v[e + 1], v[e + 2], v[e + 3]);
        } else {
            from[padded(e << FROM)] = v[e];
        }
    }
    __syncthreads();
#pragma unroll
    for (int e = 0; e < HELD; e += TO == LOW ? 4 : 1) {
        if (TO == LOW) {
            const uint4 four = *reinterpret_cast<const uint4*>(to + e);
            v[e] = four.x, v[e + 1] = four.y, v[e + 2] = four.z, v[e + 3] = four.w;
        } else {
            v[e] = to[padded(e << TO)];
        }
    }
}

template <bool FORWARD>
INLINE void butterfly(M31& a, M31& b, uint32_t twiddle, bool negated = false) {
    if (FORWARD) {
        const M31 product = mul_doubled(b, twiddle);
        b = negated ? add(a, product) : sub(a, product);
        a = negated ? sub(a, product) : add(a, product);
    } else {
        const M31 difference = negated ? sub(b, a) : sub(a, b);
        a = add(a, b);
        b = mul_doubled(difference, twiddle);
    }
}

template <int N>
struct alignas(N >= 4 ? 16 : 4 * N) Twiddles {
    uint32_t at[N];
};

/// The layer on bit `BIT` of the window. `pair` is the heap node of the thread's first butterfly.
template <bool FORWARD, int BIT>
INLINE void layer(Held& v, const uint32_t* __restrict__ table, uint32_t pair) {
    const auto twiddles = *reinterpret_cast<const Twiddles<(HELD / 2 >> BIT)>*>(table + pair);
#pragma unroll
    for (int e = 0; e < HELD; ++e) {
        if (!(e >> BIT & 1)) butterfly<FORWARD>(v[e], v[e | 1 << BIT], twiddles.at[e >> (BIT + 1)]);
    }
}

/// Layer 0, whose twiddles are those of layer 1, swapped and in part negated.
template <bool FORWARD>
INLINE void circle_layer(Held& v, const uint32_t* __restrict__ table, uint32_t node) {
    const auto twiddles = *reinterpret_cast<const Twiddles<HELD / 4>*>(table + (node >> 2));
#pragma unroll
    for (int j = 0; j < HELD / 2; ++j) {
        butterfly<FORWARD>(v[2 * j], v[2 * j + 1], twiddles.at[(j >> 1) ^ 1], (j ^ j >> 1) & 1);
    }
}

/// Those layers of a window that are not below `first`. The window's bit 0 is layer `base`, and
/// `node` is the heap node of the thread's first element.
template <bool FORWARD, int STEP = 0>
INLINE void layers(Held& v, const uint32_t* table, uint32_t node, uint32_t base, uint32_t first) {
    if constexpr (STEP < WINDOW_BITS) {
        constexpr int BIT = FORWARD ? WINDOW_BITS - 1 - STEP : STEP;
        if (base + BIT >= first) layer<FORWARD, BIT>(v, table, node >> (base + BIT + 1));
        layers<FORWARD, STEP + 1>(v, table, node, base, first);
    }
}

INLINE void read(Held& v, const M31* start, uint32_t stride) {
#pragma unroll
    for (int e = 0; e < HELD; ++e) v[e] = start[uint64_t{stride} * e];
}

INLINE void write(const Held& v, M31* start, uint32_t stride) {
#pragma unroll
    for (int e = 0; e < HELD; ++e) start[uint64_t{stride} * e] = v[e];
}

INLINE M31* target_column(const FftParams& p, uint32_t column) {
    return p.target + (uint64_t{column} << p.log_target);
}

/// 2 / 2^log_size, since 2^31 is 1.
INLINE uint32_t doubled_inverse_size(uint32_t log_size) {
    return 1u << (32 - log_size);
}

// In the contiguous passes, neighbouring blocks take the same tile of different columns, so that
// they share its twiddles in the cache.

extern "C" __global__ void __launch_bounds__(BLOCK, 4) stark_fft_low_inverse(const FftParams p) {
    __shared__ Tile tile;
    const uint32_t column = blockIdx.x % p.sources.count;
    const uint32_t start = blockIdx.x / p.sources.count << LOG_TILE;
    const uint32_t node = p.source_node + start;
    Held v;
    read(v, p.sources.columns[column] + start + threadIdx.x, BLOCK);
    uint32_t largest = 0;
#pragma unroll
    for (int e = 0; e < HELD; ++e) largest = max(largest, v[e]);
    for (uint32_t row = start + threadIdx.x; largest >= P; row += BLOCK) {
        if (p.sources.columns[column][row] < P) continue;
        raise(p.flag, p.first_column + column, row);
        break;
    }
    exchange<HIGH, LOW>(v, tile);
    circle_layer<false>(v, p.inverse, node + window_start<LOW>());
    layers<false>(v, p.inverse, node + window_start<LOW>(), LOW, LOW + 1);
    exchange<LOW, MIDDLE>(v, tile);
    layers<false>(v, p.inverse, node + window_start<MIDDLE>(), MIDDLE, MIDDLE + 1);
    exchange<MIDDLE, HIGH>(v, tile);
    layers<false>(v, p.inverse, node, HIGH, HIGH + 1);
    write(v, target_column(p, column) + start + threadIdx.x, BLOCK);
}

extern "C" __global__ void __launch_bounds__(BLOCK, 4) stark_fft_low_forward(const FftParams p) {
    __shared__ Tile tile;
    const uint32_t start = blockIdx.x / p.sources.count << LOG_TILE;
    const uint32_t node = (1u << p.log_target) + start;
    M31* data = target_column(p, blockIdx.x % p.sources.count) + start + threadIdx.x;
    Held v;
    read(v, data, BLOCK);
    layers<true>(v, p.forward, node, HIGH, HIGH + 1);
    exchange<HIGH, MIDDLE>(v, tile);
    layers<true>(v, p.forward, node + window_start<MIDDLE>(), MIDDLE, MIDDLE + 1);
    exchange<MIDDLE, LOW>(v, tile);
    layers<true>(v, p.forward, node + window_start<LOW>(), LOW, LOW + 1);
    circle_layer<true>(v, p.forward, node + window_start<LOW>());
    exchange<LOW, HIGH>(v, tile);
    write(v, data, BLOCK);
}

/// A thread's place in a strided tile, whose upper nine bits are the nine below `end_layer`.
struct Strided {
    /// The layer of the middle window's bit 0.
    uint32_t base;
    /// The position of the thread's first element in the middle window.
    uint32_t middle;
    /// Its position in the high window, so far as twiddles depend on it.
    uint32_t high;

    INLINE Strided(const FftParams& p) : base(p.end_layer - STRIDED_LAYERS) {
        const uint32_t across = blockIdx.x & ((1u << (base - MIDDLE)) - 1);
        const uint32_t index = window_start<MIDDLE>();
        high = blockIdx.x >> (base - MIDDLE) << p.end_layer;
        middle = high + (index >> MIDDLE << base) + (across << MIDDLE) + index % (1 << MIDDLE);
    }

    INLINE void inverse(Held& v, Tile& tile, const FftParams& p) const {
        const uint32_t upper = base + HIGH - MIDDLE;
        layers<false>(v, p.inverse, p.source_node + middle, base, p.first_layer);
        exchange<MIDDLE, HIGH>(v, tile);
        layers<false>(v, p.inverse, p.source_node + high, upper, max(p.first_layer, upper + 1));
    }

    INLINE void forward(Held& v, Tile& tile, const FftParams& p, uint32_t offset) const {
        const uint32_t node = (1u << p.log_target) + offset, upper = base + HIGH - MIDDLE;
        layers<true>(v, p.forward, node + high, upper, max(p.first_layer, upper + 1));
        exchange<HIGH, MIDDLE>(v, tile);
        layers<true>(v, p.forward, node + middle, base, p.first_layer);
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK, 2) stark_fft_turn(const FftParams p) {
    __shared__ Tile tile;
    const Strided place(p);
    M31* data = target_column(p, blockIdx.y) + place.middle;
    Held coefficients, v;
    read(coefficients, data, 1u << place.base);
    place.inverse(coefficients, tile, p);
#pragma unroll
    for (M31& c : coefficients) c = mul_doubled(c, doubled_inverse_size(p.log_source));
    for (uint32_t offset = 0; offset < 1u << p.log_target; offset += 1u << p.log_source) {
#pragma unroll
        for (int e = 0; e < HELD; ++e) v[e] = coefficients[e];
        place.forward(v, tile, p, offset);
        write(v, data + offset, 1u << place.base);
        __syncthreads();
    }
}

extern "C" __global__ void __launch_bounds__(BLOCK, 3) stark_fft_mid_inverse(const FftParams p) {
    __shared__ Tile tile;
    const Strided place(p);
    M31* data = target_column(p, blockIdx.y) + place.middle;
    Held v;
    read(v, data, 1u << place.base);
    place.inverse(v, tile, p);
    exchange<HIGH, MIDDLE>(v, tile);
    write(v, data, 1u << place.base);
}

extern "C" __global__ void __launch_bounds__(BLOCK, 3) stark_fft_mid_forward(const FftParams p) {
    __shared__ Tile tile;
    const Strided place(p);
    M31* data = target_column(p, blockIdx.y) + place.middle;
    Held v;
    read(v, data, 1u << place.base);
    exchange<MIDDLE, HIGH>(v, tile);
    place.forward(v, tile, p, 0);
    write(v, data, 1u << place.base);
}

/// All layers of `2^log_size` values in shared memory.
template <bool FORWARD>
INLINE void small_fft(M31* values, uint32_t log_size, const uint32_t* table, uint32_t node) {
    for (uint32_t step = 0; step < log_size; ++step) {
        const uint32_t layer = FORWARD ? log_size - 1 - step : step;
        __syncthreads();
        for (uint32_t j = threadIdx.x; j < 1u << (log_size - 1); j += BLOCK) {
            const uint32_t i = (j >> layer << (layer + 1)) | (j & ((1u << layer) - 1));
            butterfly<FORWARD>(values[i], values[i + (1u << layer)],
                               twiddle(table, layer, node + i));
        }
    }
    __syncthreads();
}

/// A column smaller than a tile: one block per column and block of the target.
extern "C" __global__ void stark_fft_small(const FftParams p) {
    __shared__ M31 values[1 << (LOG_TILE - 1)];
    const uint32_t size = 1u << p.log_source, offset = blockIdx.x * size;
    for (uint32_t i = threadIdx.x; i < size; i += BLOCK) {
        const uint32_t word = p.sources.columns[blockIdx.y][i];
        if (word >= P) raise(p.flag, p.first_column + blockIdx.y, i);
        values[i] = mul_doubled(word, doubled_inverse_size(p.log_source));
    }
    small_fft<false>(values, p.log_source, p.inverse, p.source_node);
    small_fft<true>(values, p.log_source, p.forward, (1u << p.log_target) + offset);
    M31* target = target_column(p, blockIdx.y) + offset;
    for (uint32_t i = threadIdx.x; i < size; i += BLOCK) target[i] = values[i];
}
