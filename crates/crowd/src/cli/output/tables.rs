//! The CSV files. They hold only numbers; `summary.json` has the names.

use std::io::{Result, Write};

use crowd::{Outcome, Plan, RunSummary};

use super::density::Cell;

pub(super) fn people(file: &mut dyn Write, plan: &Plan, outcome: &Outcome) -> Result<()> {
    writeln!(
        file,
        "id,group,radius,desired_speed,pre_movement_s,entry_time_s,floor,start_x,start_y,exit,exit_time_s"
    )?;
    for (id, (person, departure)) in outcome.people.iter().zip(&outcome.departures).enumerate() {
        let entry = person.entry.map_or(",,,".into(), |(time, at)| {
            let (floor, [x, y]) = plan.locate(at);
            format!("{time},{floor},{x:.4},{y:.4}")
        });
        let left = departure.map_or(",".into(), |left| format!("{},{}", left.exit, left.time));
        let (group, radius, speed, wait) =
            (person.group + 1, person.radius, person.desired_speed, person.pre_movement);
        writeln!(file, "{id},{group},{radius},{speed},{wait:.2},{entry},{left}")?;
    }
    Ok(())
}

/// For each whole second, how many have left by each exit.
pub(super) fn egress_curve(plan: &Plan, outcome: &Outcome) -> Vec<Vec<usize>> {
    let exits = outcome.exit_times(plan.exit_names().count());
    let counts = |second: u32| {
        exits.iter().map(|times| times.partition_point(|&time| time <= second.into())).collect()
    };
    (0..=outcome.end_time.ceil() as u32).map(counts).collect()
}

pub(super) fn egress(file: &mut dyn Write, plan: &Plan, outcome: &Outcome) -> Result<()> {
    let exits: String =
        (0..plan.exit_names().count()).map(|index| format!(",exit_{index}")).collect();
    writeln!(file, "time_s,exited{exits}")?;
    for (second, counts) in egress_curve(plan, outcome).iter().enumerate() {
        let exits: String = counts.iter().map(|count| format!(",{count}")).collect();
        writeln!(file, "{second},{}{exits}", counts.iter().sum::<usize>())?;
    }
    Ok(())
}

pub(super) fn density(file: &mut dyn Write, plan: &Plan, cells: &[Cell]) -> Result<()> {
    writeln!(file, "floor,x,y,mean_per_m2,peak_per_m2")?;
    cells.iter().try_for_each(|&Cell { centre, mean, peak }| {
        let (floor, [x, y]) = plan.locate(centre);
        writeln!(file, "{floor},{x},{y},{mean},{peak}")
    })
}

pub(super) fn runs(file: &mut dyn Write, runs: &[RunSummary]) -> Result<()> {
    writeln!(file, "seed,evacuation_time_s,stuck")?;
    runs.iter().try_for_each(|run| {
        let time = run.evacuation_time.map_or(String::new(), |time| time.to_string());
        writeln!(file, "{},{time},{}", run.seed, run.stuck.points.len())
    })
}
