// One level of the tables' hash trees: SHA-256 (FIPS 180-4), one thread for each piece.
#include "common.cuh"

namespace {

constexpr uint32_t BLOCK_BYTES = 64;
/// What follows a piece's bytes: its level, the padding's first byte, and the bit count.
constexpr uint32_t TRAILER_BYTES = 1 + 1 + 8;
static_assert(PIECE_BYTES % BLOCK_BYTES == 0, "pieces start on 16-byte boundaries");

struct alignas(16) Quad {
    uint32_t words[4];
};

__device__ uint32_t rotate(uint32_t word, uint32_t bits) {
    return __funnelshift_r(word, word, bits);
}

__device__ uint32_t swap_bytes(uint32_t word) {
    return __byte_perm(word, 0, 0x0123);
}

/// Folds one block into `state`. The message schedule is computed in place in `w`.
__device__ __forceinline__ void compress(uint32_t (&state)[8], uint32_t (&w)[16]) {
    constexpr uint32_t ROUND_CONSTANTS[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
        0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
        0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
        0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
        0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
        0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
        0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
        0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
        0xc67178f2};
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll
    for (uint32_t t = 0; t < 64; ++t) {
        if (t >= 16) {
            const uint32_t early = w[(t - 15) % 16], late = w[(t - 2) % 16];
            w[t % 16] += (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) + w[(t - 7) % 16] +
                         (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
        }
        const uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                               ((e & f) ^ (~e & g)) + ROUND_CONSTANTS[t] + w[t % 16];
        const uint32_t second =
            (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + first;
        d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

/// The message that one thread hashes: a piece, then its level as one byte.
struct Message {
    const uint8_t* bytes;
    uint32_t length;
    uint32_t level;

    __device__ uint32_t blocks() const { return (length + TRAILER_BYTES - 1) / BLOCK_BYTES + 1; }

    __device__ uint32_t padded_byte(uint32_t at) const {
        if (at < length) return bytes[at];
        return at == length ? level : at == length + 1 ? 0x80 : 0;
    }

    /// Block `index` of the padded message, as big-endian words.
    __device__ __forceinline__ void load(uint32_t index, uint32_t (&w)[16]) const {
        const uint32_t offset = index * BLOCK_BYTES;
        if (offset + BLOCK_BYTES <= length) {
#pragma unroll
            for (uint32_t q = 0; q < 4; ++q) {
                const Quad quad = reinterpret_cast<const Quad*>(bytes + offset)[q];
#pragma unroll
                for (uint32_t k = 0; k < 4; ++k) w[4 * q + k] = swap_bytes(quad.words[k]);
            }
            return;
        }
#pragma unroll
        for (uint32_t k = 0; k < 16; ++k) {
            const uint32_t at = offset + 4 * k;
            w[k] = at > length + 1 ? 0
                                   : padded_byte(at) << 24 | padded_byte(at + 1) << 16 |
                                         padded_byte(at + 2) << 8 | padded_byte(at + 3);
        }
        if (index + 1 == blocks()) w[15] = 8 * (length + 1);
    }
};

__device__ void hash_piece(const LevelView& table, uint64_t piece) {
    const uint64_t offset = piece * PIECE_BYTES, rest = table.length - offset;
    const uint32_t length = rest < PIECE_BYTES ? rest : PIECE_BYTES;
    const Message message{table.bytes + offset, length, table.level};

    uint32_t state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                         0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
#pragma unroll 1
    for (uint32_t index = 0; index < message.blocks(); ++index) {
        uint32_t w[16];
        message.load(index, w);
        compress(state, w);
    }
#pragma unroll
    for (uint32_t k = 0; k < 8; ++k) table.digests[8 * piece + k] = swap_bytes(state[k]);
}

}  // namespace

extern "C" __global__ void tracedebug_hash(const HashParams p) {
    const LevelView table = p.tables[blockIdx.y];
    const uint32_t first = blockIdx.x * HASH_BLOCK + threadIdx.x, threads = gridDim.x * HASH_BLOCK;
    for (uint32_t piece = first; piece < table.pieces; piece += threads) hash_piece(table, piece);
}
