// Blake2s-256 (RFC 7693) for Merkle trees and the proof of work.
// A tree is a matrix of eight columns, one per digest word, whose rows are heap nodes.
#include "domain.cuh"

using gpu_core::thread_index;

using Digest = uint32_t[DIGEST_WORDS];
using Message = uint32_t[MESSAGE_WORDS];

INLINE uint32_t initial(int word) {
    constexpr uint32_t IV[] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                               0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
    return IV[word];
}

/// The state before any input: no key, 32 bytes of output.
INLINE void begin(Digest& h) {
#pragma unroll
    for (int w = 0; w < DIGEST_WORDS; ++w) h[w] = initial(w) ^ (w == 0 ? 0x01010020 : 0);
}

INLINE void mix(uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d, uint32_t x, uint32_t y) {
    a += b + x, d = __funnelshift_r(d ^ a, d ^ a, 16);
    c += d, b = __funnelshift_r(b ^ c, b ^ c, 12);
    a += b + y, d = __funnelshift_r(d ^ a, d ^ a, 8);
    c += d, b = __funnelshift_r(b ^ c, b ^ c, 7);
}

/// `bytes` counts the input up to the end of this block.
INLINE void compress(Digest& h, const Message& m, uint32_t bytes, bool is_last) {
    // The message schedule: one hexadecimal digit per word, read from the left.
    constexpr uint64_t SIGMA[] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                  0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                  0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                  0xa2847615fb9e3cd0};
    uint32_t v[16];
#pragma unroll
    for (int w = 0; w < DIGEST_WORDS; ++w) v[w] = h[w], v[8 + w] = initial(w);
    v[12] ^= bytes;
    v[14] ^= is_last ? ~0u : 0;
#pragma unroll
    for (int round = 0; round < 10; ++round) {
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            // Four columns, then four diagonals.
            const int slant = i / 4, words = SIGMA[round] >> (56 - 8 * i) & 0xff;
            mix(v[i % 4], v[4 + (i + slant) % 4], v[8 + (i + 2 * slant) % 4],
                v[12 + (i + 3 * slant) % 4], m[words >> 4], m[words & 15]);
        }
    }
#pragma unroll
    for (int w = 0; w < DIGEST_WORDS; ++w) h[w] ^= v[w] ^ v[8 + w];
}

INLINE uint32_t& word_of(uint32_t* tree, uint32_t log_nodes, uint32_t node, int word) {
    return tree[(uint64_t(word) << log_nodes) + node];
}

/// Feeds a row of the columns into each leaf of a level.
extern "C" __global__ void __launch_bounds__(BLOCK, 4) stark_hash_absorb(const AbsorbParams p) {
    const uint32_t row = thread_index();
    if (row >> p.level) return;
    Digest h;
    begin(h);
    if (p.words_before) {
        const uint32_t node = (1u << p.from_level) + lift(row, p.level - p.from_level);
#pragma unroll
        for (int w = 0; w < DIGEST_WORDS; ++w) h[w] = word_of(p.tree, p.log_nodes, node, w);
    }
    const uint32_t count = p.message.count;
    for (uint32_t first = 0; first < count; first += MESSAGE_WORDS) {
        const uint32_t end = min(first + MESSAGE_WORDS, count);
        Message m;
        // Columns come lowest first, so if the first is not lifted, none is.
        if (p.message.lifts[first] == 0) {
#pragma unroll
            for (int w = 0; w < MESSAGE_WORDS; ++w) {
                m[w] =
                    first + w < end ? __ldg(p.message.columns[first + w] + (row << p.spread)) : 0;
            }
        } else {
#pragma unroll
            for (int w = 0; w < MESSAGE_WORDS; ++w) {
                const uint32_t index = lift(row, p.message.lifts[first + w]);
                m[w] = first + w < end ? __ldg(p.message.columns[first + w] + index) : 0;
            }
        }
        compress(h, m, 4 * (p.words_before + end), p.is_last && end == count);
    }
#pragma unroll
    for (int w = 0; w < DIGEST_WORDS; ++w) {
        word_of(p.tree, p.log_nodes, (1u << p.level) + row, w) = h[w];
    }
}

/// Each block hashes up to BLOCK parents of one level, and then their ancestors.
extern "C" __global__ void __launch_bounds__(BLOCK, 4) stark_hash_nodes(const NodesParams p) {
    static_assert(BLOCK == 1 << (BLOCK_LEVELS - 1));
    uint32_t first = (1u << p.level) + blockIdx.x * BLOCK;
    uint32_t count = min(BLOCK, 1u << p.level);
    for (uint32_t step = 0; step < p.levels; ++step, first /= 2, count /= 2) {
        if (step > 0) __syncthreads();
        if (threadIdx.x >= count) continue;
        const uint32_t node = first + threadIdx.x;
        Message m;
#pragma unroll
        for (int w = 0; w < DIGEST_WORDS; ++w) {
            const uint2 pair = reinterpret_cast<uint2&>(word_of(p.tree, p.log_nodes, 2 * node, w));
            m[w] = pair.x, m[DIGEST_WORDS + w] = pair.y;
        }
        Digest h;
        begin(h);
        compress(h, m, sizeof(Message), true);
#pragma unroll
        for (int w = 0; w < DIGEST_WORDS; ++w) {
            word_of(p.tree, p.log_nodes, node, w) = h[w];
            if (node == 1) p.root[w] = h[w];
        }
    }
}

extern "C" __global__ void __launch_bounds__(BLOCK) stark_hash_grind(const GrindParams p) {
    static_assert((1 << LOG_NONCE_LOW) % (BLOCK * NONCES_PER_THREAD) == 0);
    const uint64_t first = p.first_rank + uint64_t{blockIdx.x} * BLOCK * NONCES_PER_THREAD;
    // Only ranks above one already found are skipped, so the least is found in any order of blocks.
    if (*reinterpret_cast<volatile uint64_t*>(p.found) < first) return;
    Message m = {};
#pragma unroll
    for (int w = 0; w < DIGEST_WORDS; ++w) m[w] = p.seed[w];
    m[DIGEST_WORDS + 1] = first >> LOG_NONCE_LOW;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < BLOCK * NONCES_PER_THREAD; i += BLOCK) {
        m[DIGEST_WORDS] = uint32_t(first) % (1 << LOG_NONCE_LOW) + i;
        Digest h;
        begin(h);
        compress(h, m, sizeof(Digest) + sizeof(uint64_t), true);
        if (!(h[0] & p.mask)) atomicMin(reinterpret_cast<unsigned long long*>(p.found), first + i);
    }
}
