//! What only a GPU can show, and memory limits.

use std::assert_matches;

use crowd::gpu_core::{self, testing};
use crowd::{Backend, Error, Person, Plan, Simulation, SocialForce};

use crate::oracle::{Floor, distance};
use crate::{after, plan};

/// `side` by `side` people at three per square metre, all heading for one pillar.
fn block(side: usize) -> (Plan, Vec<Person>) {
    let width = side as f64 * 0.58;
    let floor = Floor::room([-2.0, -1.0], [width, width]).with_block([-1.0, 2.0], [-0.6, 2.4]);
    let person = |index: usize| {
        let wobble = (index as f64).sin() * 0.05;
        Person::new([index % side, index / side].map(|k| k as f64 * 0.58 + wobble), [-1.0, 2.0])
    };
    (plan(&floor), (0..side * side).rev().map(person).collect())
}

fn assert_backends_agree(side: usize) {
    let ((plan, people), model) = (block(side), SocialForce::default());
    let [cpu, gpu] =
        [Backend::cpu(), testing::cuda()].map(|on| after(&on, &plan, model, &people, 20));
    assert_eq!(gpu.len(), people.len());
    for (a, b) in cpu.iter().zip(&gpu) {
        assert!(a.id == b.id && distance(a.position, b.position) < 2e-5, "{a:?} {b:?}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_agrees_with_the_cpu() {
    assert_backends_agree(25);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_agrees_with_the_cpu_on_a_large_crowd_and_repeats() {
    assert_backends_agree(300);
    let (plan, people) = block(300);
    let run = || after(&testing::cuda(), &plan, SocialForce::default(), &people, 1000);
    assert!(run() == run());
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_steps_move_and_allocate_nothing() {
    let (backend, (plan, people)) = (testing::cuda(), block(10));
    let mut simulation = Simulation::new(&backend, &plan, SocialForce::default(), &people).unwrap();
    let device = backend.stream().unwrap().device();
    let before = device.counters();
    simulation.advance(25).unwrap();
    assert_eq!(device.counters(), before);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_needs_at_most_160_bytes_per_person_in_a_large_crowd() {
    let (backend, (plan, people)) = (testing::cuda(), block(700));
    let _simulation = Simulation::new(&backend, &plan, crowd::Model::default(), &people).unwrap();
    assert!(backend.stream().unwrap().device().memory().peak <= 160 * people.len() as u64);
}

gpu_core::backend_tests! {
    fn a_small_budget_is_a_typed_error(backend) {
        let (backend, (plan, people)) = (backend.clone().with_memory_limit(Some(10_000)), block(20));
        let result = Simulation::new(&backend, &plan, SocialForce::default(), &people);
        assert_matches!(result.err(), Some(Error::Backend(gpu_core::Error::OutOfMemory(_))));
    }
}
