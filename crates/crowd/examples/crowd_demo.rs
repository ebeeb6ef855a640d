//! Empties a hall through two doors.

use std::process::ExitCode;

use crowd::{Evacuation, Group, Model, Placement, Plan};

fn main() -> ExitCode {
    gpu_core::testing::demo(|backend| {
        let mut plan = Plan::new(include_str!("hall/plan.wkt").parse()?)?;
        plan.add_exit("west", &"POLYGON ((-4 3, -2.5 3, -2.5 9, -4 9))".parse()?)?;
        plan.add_exit("east", &"POLYGON ((22.5 3, 24 3, 24 9, 22.5 9))".parse()?)?;
        let area = Some("POLYGON ((1 0, 19 0, 19 12, 1 12))".parse()?);
        let audience = Group::new(Placement::Random { count: 300, area });
        let outcome =
            Evacuation::new(&plan, Model::default(), &[audience], None)?.run(backend, 0)?;
        let time = outcome.evacuation_time().ok_or("somebody stayed")?;
        Ok(format!("{} people leave a hall by two doors in {time:.1} s", outcome.exited()))
    })
}
