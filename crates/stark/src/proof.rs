//! Proofs as bytes.

use bincode::Options;
use stwo::core::proof::StarkProof;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleHasher;

use crate::{Rejection, Result};

/// Upstream's proof type. Proofs are not zero-knowledge.
pub type Proof = StarkProof<Blake2sMerkleHasher>;

/// The largest encoded proof that is read: 64 MiB.
pub const MAX_PROOF_BYTES: usize = 64 << 20;

/// bincode 1.3 with little-endian, fixed-width integers, refusing trailing bytes.
fn format() -> impl Options {
    bincode::options().with_fixint_encoding()
}

/// The bytes that `bincode::serialize` gives, as upstream's users store them.
pub fn encode_proof(proof: &Proof) -> Vec<u8> {
    format().serialize(proof).expect("every part of a proof has a known length")
}

/// Reads what [`encode_proof`] wrote. It allocates in proportion to `bytes`, whatever they claim.
pub fn decode_proof(bytes: &[u8]) -> Result<Proof> {
    if bytes.len() > MAX_PROOF_BYTES {
        return Err(Rejection::TooLarge.into());
    }
    Ok(format().deserialize(bytes).map_err(Rejection::Encoding)?)
}
