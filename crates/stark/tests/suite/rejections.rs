use std::assert_matches;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use stark::workloads::Workload;
use stark::{
    Backend, Config, Error, Lifting, M31, MAX_PROOF_BYTES, Proof, Rejection, decode_proof,
    encode_proof,
};

use crate::{FIBONACCI, QUICK, prove};

const LOOKUP: Workload = Workload::Lookup { log_rows: 4, log_table: 2 };

fn rejects(workload: Workload, config: &Config, proof: stark::Result<Proof>) -> bool {
    matches!(
        proof.and_then(|proof| workload.verify(&Backend::cpu(), config, proof)),
        Err(Error::Rejected(_))
    )
}

#[test]
fn every_truncation_and_every_changed_byte_is_rejected() {
    let mut rng = SmallRng::seed_from_u64(1);
    for (workload, config) in
        [(FIBONACCI, QUICK), (LOOKUP, Config { fold_step: 2, log_last_layer: 1, ..QUICK })]
    {
        let bytes = encode_proof(&prove(&Backend::cpu(), workload, &config));
        assert!(!rejects(workload, &config, decode_proof(&bytes)));
        assert!(decode_proof(&[&bytes[..], &[0]].concat()).is_err());
        for index in 0..bytes.len() {
            assert!(decode_proof(&bytes[..index]).is_err());
            let mut changed = bytes.clone();
            changed[index] ^= 1 << rng.random_range(0..8);
            assert!(rejects(workload, &config, decode_proof(&changed)), "byte {index}");
        }
    }
    assert_matches!(
        decode_proof(&vec![0; MAX_PROOF_BYTES + 1]),
        Err(Error::Rejected(Rejection::TooLarge))
    );
}

#[test]
fn every_change_of_shape_is_rejected() {
    fn resize<T: Clone>(list: &mut Vec<T>, grow: bool) {
        if grow { list.push(list[0].clone()) } else { drop(list.pop()) }
    }
    let changes: [fn(&mut Proof, bool); 15] = [
        |p, grow| resize(&mut p.0.commitments, grow),
        |p, grow| resize(&mut p.0.decommitments, grow),
        |p, grow| resize(&mut p.0.decommitments[1].hash_witness, grow),
        |p, grow| resize(&mut p.0.sampled_values, grow),
        |p, grow| resize(&mut p.0.sampled_values[1], grow),
        |p, grow| resize(&mut p.0.sampled_values[2][3], grow),
        |p, grow| resize(&mut p.0.queried_values, grow),
        |p, grow| resize(&mut p.0.queried_values[2], grow),
        |p, grow| resize(&mut p.0.queried_values[1][0], grow),
        |p, grow| p.0.queried_values.iter_mut().flatten().for_each(|column| resize(column, grow)),
        |p, grow| resize(&mut p.0.fri_proof.inner_layers, grow),
        |p, grow| resize(&mut p.0.fri_proof.first_layer.fri_witness, grow),
        |p, grow| resize(&mut p.0.fri_proof.inner_layers[0].decommitment.hash_witness, grow),
        |p, _| p.0.fri_proof.inner_layers.clear(),
        |p, _| p.0.queried_values[1][0][0].0 += (1 << 31) - 1,
    ];
    let proof = prove(&Backend::cpu(), LOOKUP, &QUICK);
    for (index, change) in changes.iter().enumerate() {
        for grow in [false, true] {
            let mut changed = proof.clone();
            change(&mut changed, grow);
            assert!(rejects(LOOKUP, &QUICK, Ok(changed)), "change {index}");
        }
    }
}

#[test]
fn repeated_openings_of_a_low_tree_must_agree() {
    // Two queries often meet in a preprocessed tree of four leaves.
    let workload = Workload::Lookup { log_rows: 4, log_table: 1 };
    let mut checked = 0;
    for pow_bits in 0..12 {
        let config = Config { pow_bits, lifting: Lifting::None, ..QUICK };
        let Ok(proof) = workload.prove(
            &mut crate::prover(&Backend::cpu(), workload, &config),
            &workload.trace().unwrap(),
        ) else {
            continue;
        };
        for query in 0..proof.queried_values[0][0].len() {
            let mut changed = proof.clone();
            changed.0.queried_values[0][0][query] += M31(1);
            assert!(rejects(workload, &config, Ok(changed)));
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn the_configuration_and_statement_come_from_the_caller() {
    let proof = prove(&Backend::cpu(), FIBONACCI, &QUICK);
    let error = FIBONACCI.verify(&Backend::cpu(), &Config::default(), proof.clone());
    assert_matches!(error, Err(Error::Rejected(Rejection::Config)));
    for (log_rows, columns) in [(5, 8), (7, 8), (6, 9)] {
        assert!(rejects(Workload::WideFibonacci { log_rows, columns }, &QUICK, Ok(proof.clone())));
    }
    let other_table = Workload::Lookup { log_rows: 4, log_table: 3 }.verify(
        &Backend::cpu(),
        &QUICK,
        prove(&Backend::cpu(), LOOKUP, &QUICK),
    );
    assert_matches!(other_table, Err(Error::Rejected(Rejection::Preprocessed)));
}
