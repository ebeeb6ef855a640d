//! `crowd run`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crowd::{Error, Evacuation, Outcome, Person, Plan};
use gpu_core::cli::{Failure, Report, Session};
use gpu_core::files::{self, FileError};

use super::scenario::Scenario;
use super::summary::Summary;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scenario file; `crowd example` writes one
    scenario: PathBuf,
    /// Write summary.json and people.csv into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Seeds the start positions, speeds and radii
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many runs; only 1 is supported
    #[arg(long, value_name = "N", default_value_t = 1)]
    runs: u32,
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    if args.runs != 1 {
        return Err(Failure::input("--runs must be 1; for more, repeat the command with --seed"));
    }
    let Scenario { plan, model, groups } = Scenario::read(&args.scenario)?;
    let failure = |error| failure(error, &plan, args.seed).in_file(&args.scenario);
    let people = crowd::populate(&plan, &model, &groups, args.seed).map_err(failure)?;
    let evacuation = Evacuation::new(&plan, &model, people).map_err(failure)?;
    if let Some(out) = &args.out {
        // A folder that cannot be made should not cost a whole run.
        std::fs::create_dir_all(out)
            .map_err(|source| FileError::Write { path: out.into(), source })?;
    }

    let backend = session.backend(evacuation.job())?;
    let entered = evacuation.people().len();
    let bar = session.progress(entered as u64, "people out");
    let outcome = evacuation
        .run(&backend, |_, present| bar.set_position((entered - present.len()) as u64))
        .map_err(failure)?;

    let summary = Summary::new(&plan, &outcome, args.seed);
    if let Some(out) = &args.out {
        write_results(out, &summary, evacuation.people(), &outcome)?;
    }
    Ok(Report::new(&summary, &summary))
}

fn failure(error: Error, plan: &Plan, seed: u64) -> Failure {
    match &error {
        Error::Stalled { stuck, outcome, .. } => {
            let summary = Summary::new(plan, outcome, seed).stuck_at(&stuck.0);
            Failure::job(error).with_report(Report::new(summary, ""))
        }
        Error::Device(_) => Failure::job(error),
        _ => Failure::input(error),
    }
}

fn write_results(
    out: &Path,
    summary: &Summary,
    people: &[Person],
    outcome: &Outcome,
) -> Result<(), FileError> {
    files::replace(&out.join("people.csv"), |file| write_people(file, people, outcome))?;
    files::replace(&out.join("summary.json"), |file| {
        serde_json::to_writer_pretty(&mut *file, summary)?;
        writeln!(file)
    })
}

fn write_people(file: &mut dyn Write, people: &[Person], outcome: &Outcome) -> io::Result<()> {
    writeln!(file, "id,start_x,start_y,radius,desired_speed,exit,exit_time_s")?;
    for (id, (person, departure)) in people.iter().zip(&outcome.departures).enumerate() {
        let Person { position: [x, y], radius, desired_speed, .. } = person;
        let left = departure.map_or(",".into(), |left| format!("{},{}", left.exit, left.time));
        writeln!(file, "{id},{x:.4},{y:.4},{radius},{desired_speed},{left}")?;
    }
    Ok(())
}
