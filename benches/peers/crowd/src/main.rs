//! Times rustsim-crowd on the case named by the first argument, with its input in cell order.
//! The building goes to JuPedSim, which `python3` must find: see `requirements.txt`.

#[path = "../../../crowd/workload.rs"]
mod workload;

use std::time::Instant;

use rustsim_crowd::cuda::social_force::{CudaResident, GridConfig};
use rustsim_crowd::social_force::{self, Params};
use rustsim_crowd::{Pedestrian, Scratch, WallSegment};
use workload::{CASES, PILLAR, STEPS, WARM_UP, Workload};

const CUTOFF: f64 = 1.64;
const TIME_STEP: f64 = 0.01;

fn main() -> Result<(), String> {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    if wanted == "crowd/cpu/building" {
        let mut python = std::process::Command::new("python3");
        let status = python.args(["-c", include_str!("building.py")]).status();
        return status
            .is_ok_and(|status| status.success())
            .then_some(())
            .ok_or("JuPedSim failed".into());
    }
    let Some((name, count, density, pillars)) = CASES.into_iter().find(|case| case.0 == wanted)
    else {
        return Ok(());
    };
    let Workload { side, pillars, mut people } = Workload::new(count, density, pillars);
    people.sort_by_key(|[[x, y], _]| ((y / CUTOFF) as u32, (x / CUTOFF) as u32));
    let mut people: Vec<_> =
        people.iter().map(|&[at, goal]| Pedestrian::new(at, [0.0; 2], 0.2, 1.34, goal)).collect();
    let squares = pillars.iter().map(|&corner| (corner, PILLAR)).chain([([0.0; 2], side)]);
    let walls: Vec<_> = squares.flat_map(|(corner, width)| outline(corner, width)).collect();
    let params = Params::default();

    let ms = if name.contains("/cpu/") {
        let mut scratch = Scratch::with_capacity(count, CUTOFF);
        median_ms(|| {
            social_force::step_scratch_par(&mut people, &walls, &params, TIME_STEP, &mut scratch);
            Ok(())
        })?
    } else {
        let mut resident = CudaResident::upload(&people, &walls)?;
        let cells = (side / CUTOFF).ceil() as u32;
        resident.enable_grid(GridConfig {
            origin: [0.0; 2],
            cell_size: CUTOFF,
            dims: (cells, cells),
            cutoff_sq: CUTOFF * CUTOFF,
        })?;
        median_ms(|| resident.step_grid(&params, TIME_STEP).map(drop))?
    };
    println!(r#"{{"peer": "rustsim-crowd 0.0.1", "ms": {ms}}}"#);
    Ok(())
}

fn outline([x, y]: [f64; 2], width: f64) -> [WallSegment; 4] {
    let corners = [[x, y], [x + width, y], [x + width, y + width], [x, y + width]];
    [0, 1, 2, 3].map(|i| WallSegment { a: corners[i], b: corners[(i + 1) % 4] })
}

/// Each of the peer's steps waits for the device.
fn median_ms(mut step: impl FnMut() -> Result<(), String>) -> Result<f64, String> {
    (0..WARM_UP).try_for_each(|_| step())?;
    let mut timed = |_| {
        let start = Instant::now();
        step().map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let mut times = (0..STEPS).map(&mut timed).collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}
