//! The engines share a device, give its memory back, and survive running out of it.

mod jobs;

use std::thread;

use gpu_core::{Backend, Device, testing};
use jobs::JOBS;

fn device(backend: &Backend) -> &Device {
    backend.stream().unwrap().device()
}

gpu_core::backend_tests! {
    /// On a GPU, half of the threads share a stream, and the others have their own.
    fn engines_on_threads_of_one_device_give_what_they_give_alone(backend) {
        let alone = JOBS.map(|(_, job)| job(backend).unwrap());
        thread::scope(|scope| {
            for ((name, job), expected) in JOBS.iter().zip(&alone) {
                let own = backend.stream().map(|stream| Backend::on(stream.device().stream().unwrap()));
                for backend in [backend.clone(), own.unwrap_or_else(Backend::cpu)] {
                    scope.spawn(move || {
                        (0..4).for_each(|_| assert_eq!(&job(&backend).unwrap(), expected, "{name}"));
                    });
                }
            }
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_a_large_number_of_cycles_leaves_no_memory_behind() {
    thread::scope(|scope| {
        for (name, job) in JOBS {
            scope.spawn(move || {
                let backend = testing::cuda();
                let expected = job(&backend).unwrap();
                let pinned = device(&backend).memory().pinned;
                for cycle in 0..1000 {
                    assert_eq!(job(&backend).unwrap(), expected, "{name}, cycle {cycle}");
                    assert_eq!(device(&backend).held(), [], "{name}, cycle {cycle}");
                }
                let memory = device(&backend).memory();
                assert_eq!((memory.live, memory.pinned), (0, pinned), "{name}");
            });
        }
    });
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_every_budget_gives_the_result_or_says_that_memory_ran_out() {
    for (name, job) in JOBS {
        let backend = testing::cuda();
        let (expected, device) = (job(&backend).unwrap(), device(&backend));
        let needed = device.memory().peak;
        for budget in (0..32).map(|part| needed * part / 32) {
            device.set_budget(Some(budget));
            device.reset_peak();
            match job(&backend) {
                Ok(found) => assert!(budget > 0 && found == expected, "{name} in {budget} bytes"),
                Err(error) => assert!(error.to_string().contains("memory"), "{name}: {error}"),
            }
            assert!(device.memory().peak <= budget, "{name} in {budget} bytes");
            assert_eq!(device.held(), [], "{name} in {budget} bytes");
        }
        device.set_budget(None);
        assert_eq!(job(&backend).unwrap(), expected, "{name}");
    }
}
