//! `crowd route`.

use std::path::PathBuf;

use crowd::{Person, Plan, Point};
use gpu_core::cli::{Failure, Report, Session, json};
use gpu_core::{Job, files};

/// Of a field, its terrain and its scratch space, per square metre.
const BYTES_PER_SQUARE_METRE: f64 = 64.0 * 22.0;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The walkable area, as WKT
    plan: PathBuf,
    /// Where the way starts
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    from: Point,
    /// Where it ends
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    to: Point,
    /// The radius of the body, in metres
    #[arg(long, value_name = "R", default_value_t = Person::RADIUS)]
    radius: f32,
}

fn point(text: &str) -> Result<Point, &'static str> {
    let parts: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parts.and_then(|parts| parts.try_into().ok()).ok_or("expected two numbers, X,Y")
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    let text = files::read_text(&args.plan)?;
    let fault = |error| super::failure(error).in_file(&args.plan);
    let plan = text.parse().and_then(Plan::new).map_err(fault)?;
    let bytes = (plan.walkable().size() * BYTES_PER_SQUARE_METRE) as u64;
    session.backend(Job::default())?.check_memory("the route", bytes)?;
    let route = crowd::route(&plan, args.from, args.to, args.radius.into()).map_err(fault)?;
    let fields = json!({ "length_m": route.length, "points": route.points });
    Ok(Report::new(fields, format!("{:.2} m", route.length)))
}
