//! `crowd run`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use crowd::{Backend, Error, Evacuation, Outcome, State};
use gpu_core::cli::{Failure, Report, Session};

use super::output::Recorder;
use super::scenario::Scenario;
use super::summary::Summary;
use super::{failure, make_folder};

/// Seconds between updates of the progress bar, when no frames are recorded.
const PROGRESS_INTERVAL: f64 = 3.0;

/// Set by Ctrl-C and by a request to terminate.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scenario file; `crowd example` writes one
    scenario: PathBuf,
    /// Write the report, the trajectories and the tables into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Seeds the start positions, speeds and so on; further runs take the next seeds
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..1 << 63))]
    seed: u64,
    /// How many runs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    runs: u64,
    /// Frames per second in the trajectories, rounded to whole steps; 0 writes none
    #[arg(long, value_name = "N", default_value_t = 10, requires = "out")]
    fps: u16,
}

fn carry_on() -> ControlFlow<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    let scenario = Scenario::read(&args.scenario)?;
    let Scenario { plan, model, groups, .. } = &scenario;
    let failure = |error| failure(error).in_file(&args.scenario);
    let evacuation =
        Evacuation::new(plan, *model, groups, session.memory_limit()).map_err(failure)?;
    args.out.as_deref().map(make_folder).transpose()?;
    let backend = session.backend(evacuation.job(args.runs as usize))?;
    // A second signal does not wait for the results to be written.
    let stop = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    };
    ctrlc::set_handler(stop).map_err(Failure::job)?;

    let mut recorder =
        args.out.as_deref().map(|out| Recorder::new(out, &scenario, args.fps)).transpose()?;
    let first = first_run(session, &backend, &evacuation, &scenario, args.seed, &mut recorder)?;
    let (outcome, mut status, mut error): (Outcome, _, _) = match first {
        Ok(outcome) => (outcome, "complete", None),
        Err(Error::Stalled(outcome)) => {
            (*outcome.clone(), "stalled", Some(failure(Error::Stalled(outcome))))
        }
        Err(Error::Interrupted(outcome)) => {
            (*outcome.clone(), "interrupted", Some(failure(Error::Interrupted(outcome))))
        }
        Err(error) => return Err(failure(error)),
    };
    let mut runs = vec![evacuation.summarise(args.seed, &outcome)];
    warn_of_open_exits(plan, &runs[0]);
    let mut summary = Summary::new(plan, groups, &outcome, &runs[0]);
    if args.runs > 1 && status != "interrupted" {
        let bar = session.progress(args.runs, "runs");
        let progress = |finished: usize| {
            bar.set_position(finished as u64 + 1);
            carry_on()
        };
        let seeds = args.seed + 1..args.seed + args.runs;
        runs.extend(evacuation.ensemble(&backend, seeds, progress).map_err(failure)?);
        summary.add_ensemble(plan, &outcome, &runs);
        if let Some(run) = runs.iter().find(|run| run.evacuation_time.is_none()) {
            let cause = format!("the run with seed {} stalled, with {}", run.seed, run.stuck);
            (status, error) = ("stalled", Some(Failure::job(cause).in_file(&args.scenario)));
        }
        if runs.len() < args.runs as usize {
            let cause = format!("interrupted after {} of {} runs", runs.len(), args.runs);
            (status, error) = ("interrupted", Some(Failure::job(cause)));
        }
    }
    summary.status = status;
    recorder.map(|recorder| recorder.finish(&summary, &outcome, &runs)).transpose()?;
    let report = Report::new(&summary, &summary);
    match error {
        None => Ok(report),
        Some(error) => Err(error.with_report(report)),
    }
}

/// An exit drawn in the open is entered from several sides, and passes more than a door of its size.
fn warn_of_open_exits(plan: &crowd::Plan, run: &crowd::RunSummary) {
    /// People per metre and second that no door passes, and enough people to tell.
    const IMPLAUSIBLE: (f64, usize) = (2.6, 30);
    for ((name, area), &(count, flow)) in plan.exit_names().zip(plan.exit_areas()).zip(&run.exits) {
        let [[x0, y0], [x1, y1]] = area.corners();
        let (width, flow) = ((x1 - x0).hypot(y1 - y0), flow.unwrap_or(0.0));
        if count >= IMPLAUSIBLE.1 && flow > IMPLAUSIBLE.0 * width {
            tracing::warn!(
                "exit {name:?} passed {flow:.1} people per second, more than a door of {width:.1} m can; \
                 it is as wide as its whole open outline, so put it in a doorway or behind one"
            );
        }
    }
}

/// The run that is recorded. The outer error is the recorder's.
fn first_run(
    session: &Session,
    backend: &Backend,
    evacuation: &Evacuation,
    scenario: &Scenario,
    seed: u64,
    recorder: &mut Option<Recorder>,
) -> Result<crowd::Result<Outcome>, Failure> {
    let total: usize = scenario.groups.iter().map(crowd::Group::count).sum();
    let bar = session.progress(total as u64, "people out");
    let (mut seen, mut entered, mut recorded) = (vec![false; total], 0, Ok(()));
    let period = recorder
        .as_ref()
        .map_or((PROGRESS_INTERVAL / scenario.model.time_step()) as u32, Recorder::period);
    let result = evacuation.watch(backend, seed, period, |time, present: &[State]| {
        entered +=
            present.iter().filter(|state| !std::mem::replace(&mut seen[state.id], true)).count();
        bar.set_position((entered - present.len()) as u64);
        recorded = recorder.as_mut().map_or(Ok(()), |recorder| recorder.add(time, present));
        if recorded.is_ok() { carry_on() } else { ControlFlow::Break(()) }
    });
    recorded?;
    Ok(result)
}
