//! `fvm solve`.

use std::collections::BTreeMap;
use std::path::Path;

use fvm::foam::Patch;
use fvm::{Convection, Error, Mesh, Plan, Probe, Scheme, Transport};
use gpu_core::cli::{Failure, Report, Session};
use gpu_core::files;

use super::case::{Case, CaseError, Component, Flow, Time};
use super::layout::{self, Layout};
use super::load;
use super::output::Output;
use super::summary::{self, Figures, Summary};
use super::terms::{self, FINITE, Motion, Terms};

/// Times that differ by less than this share of a step are the same.
const SLACK: f64 = 1e-6;
/// How many solves of conduction a solve with flow costs, roughly.
const FLOW_COST: usize = 4;

struct Equation<'a> {
    name: &'a str,
    terms: Terms<'a>,
    transport: Transport,
    iterations: usize,
}

impl<'a> Equation<'a> {
    fn new(
        case: &Case,
        (name, component): &'a (String, Component),
        mut terms: Terms<'a>,
    ) -> Result<Self, CaseError> {
        let convection =
            if case.flow.is_some() { case.solver.convection() } else { Convection::Upwind };
        let scheme = Scheme { convection, ..Scheme::default() };
        let mut transport = Transport::new(terms.plan, scheme, case.solver.tolerance())?;
        transport.set_capacity(terms.capacity()?)?;
        if let Some(initial) = &component.initial {
            let centres = terms.mesh.cell_centres();
            let at =
                |cell: usize| terms::evaluate(&["initial"], initial, (centres[cell], 0.0), FINITE);
            transport.set_field(&terms::tabulate(centres.len(), at)?)?;
        } else if case.time.is_some() {
            return Err(CaseError::item("initial", "is needed in a case with [time]"));
        }
        terms.apply(transport.operator(), 0.0)?;
        Ok(Self { name, terms, transport, iterations: 0 })
    }
}

struct Run<'a> {
    path: &'a Path,
    case: &'a Case,
    mesh: &'a Mesh,
    probes: Vec<Probe>,
    patches: BTreeMap<String, Vec<usize>>,
    equations: Vec<Equation<'a>>,
    output: Option<Output<'a>>,
}

fn in_case<E: Into<CaseError>>(path: &Path) -> impl Fn(E) -> Failure {
    move |error| Failure::from(error.into()).in_file(path)
}

impl Run<'_> {
    /// Gathers the figures and, if `write` is set and there is a folder, writes the files.
    fn report(&mut self, write: bool) -> Result<Summary, Failure> {
        let (mut fields, mut components) = (Vec::new(), BTreeMap::new());
        for Equation { name, transport, iterations, .. } in &mut self.equations {
            let snapshot =
                transport.snapshot(self.mesh, &self.probes).map_err(in_case(self.path))?;
            let figures =
                Figures::new(&snapshot, *iterations, self.case.probes.keys(), &self.patches);
            components.insert((*name).to_owned(), figures);
            fields.push(snapshot.values);
        }
        let (first, mut written) = (&self.equations[0], None);
        if let Some(output) = self.output.as_mut().filter(|_| write) {
            let _stage = fvm::Backend::cpu().stage("write");
            let states = || self.equations.iter().map(|one| one.transport.state()).collect();
            let states: Option<fvm::Result<Vec<_>>> = self.case.time.map(|_| states());
            let states = states.transpose().map_err(in_case(self.path))?;
            written = Some(output.write(&fields, &components, states)?.display().to_string());
        }
        Ok(Summary {
            cells: self.mesh.cells(),
            time: self.case.time.map(|time| time.end),
            first: components[first.name].clone(),
            components,
            output: written,
        })
    }

    fn steady(&mut self, session: &Session) -> Result<Summary, Failure> {
        let digits = -self.case.solver.tolerance().relative.log10();
        for (index, equation) in self.equations.iter_mut().enumerate() {
            let bar = session.progress(digits.round() as u64, "digits converged");
            let progress = |left: f64| bar.set_position((-left.log10()).min(digits) as u64);
            let outcome = equation.transport.solve_steady(self.mesh, progress);
            if let (Some(convergence), Some(output)) =
                (outcome.as_ref().map_or_else(Error::convergence, Some), &mut self.output)
            {
                for (iteration, &left) in convergence.history.iter().enumerate() {
                    output.note_residual(0.0, index, iteration + 1, left);
                }
                if outcome.is_err() {
                    output.draft_residuals()?.commit()?;
                }
            }
            let outcome = outcome.map_err(CaseError::within(equation.name));
            equation.iterations = outcome.map_err(in_case(self.path))?.iterations();
        }
        self.report(true)
    }

    fn resume(&mut self, end: f64) -> Result<(), Failure> {
        let Some(output) = &mut self.output else { return Ok(()) };
        for (equation, state) in self.equations.iter_mut().zip(output.resume(self.mesh.cells())?) {
            if state.time > end + SLACK * state.step {
                return Err(in_case(self.path)(CaseError::item(
                    "time.end",
                    "is before the checkpoint",
                )));
            }
            equation.transport.restore(self.mesh, &state).map_err(in_case(self.path))?;
            equation
                .terms
                .apply(equation.transport.operator(), state.time)
                .map_err(in_case(self.path))?;
        }
        Ok(())
    }

    fn transient(
        &mut self,
        session: &Session,
        time: Time,
        restart: bool,
    ) -> Result<Summary, Failure> {
        if restart {
            self.resume(time.end)?;
        } else if self.output.is_some() {
            self.report(true)?;
        }
        let (start, step) = (self.equations[0].transport.time(), time.step.min(time.end));
        let steps = ((time.end - start) / step - SLACK).ceil() as u64;
        let frame = |at: f64| time.write_every.map(|every| ((at + SLACK * step) / every).floor());
        let bar = session.progress(steps, "time steps");
        for count in 0..steps {
            let now = start + count as f64 * step;
            let length = if time.end - now < step * (1.0 - SLACK) { time.end - now } else { step };
            for (index, Equation { name, terms, transport, iterations }) in
                self.equations.iter_mut().enumerate()
            {
                let outcome = transport
                    .step(self.mesh, time.scheme, length, |operator, at| terms.apply(operator, at));
                let convergence = outcome.map_err(|error| match error {
                    CaseError::Library(error) => {
                        CaseError::In { item: format!("{name} after time {now}"), error }
                    }
                    other => other,
                });
                let convergence = convergence.map_err(in_case(self.path))?;
                *iterations += convergence.iterations();
                if let Some(output) = &mut self.output {
                    output.note_residual(
                        transport.time(),
                        index,
                        convergence.iterations(),
                        convergence.residual(),
                    );
                }
            }
            bar.inc(1);
            if self.output.is_some() && count + 1 < steps && frame(now + length) > frame(now) {
                self.report(true)?;
            }
            self.output.as_mut().map_or(Ok(()), Output::save_if_due)?;
        }
        self.report(steps > 0)
    }
}

fn probes(case: &Case, mesh: &Mesh) -> Result<Vec<Probe>, CaseError> {
    let locate = |(name, given): (&String, &Vec<f64>)| {
        let item = format!("probes.{name}");
        // A flat mesh, or one that is one cell thick, has the same value at any depth.
        let mut point = mesh.cell_centres()[0];
        let flat = |axis: usize| {
            let reach = mesh.volumes()[0].powf(1.0 / mesh.dimension() as f64);
            mesh.cell_centres()
                .iter()
                .all(|centre| (centre[axis] - point[axis]).abs() < 1e-3 * reach)
        };
        if given.len() > 3 || !(given.len()..3).all(flat) {
            return Err(CaseError::item(item, "needs a coordinate for each direction of the mesh"));
        }
        point[..given.len()].copy_from_slice(given);
        mesh.probe(point).map_err(CaseError::within(item))
    };
    case.probes.iter().map(locate).collect()
}

fn motion<'a>(
    path: &Path,
    flow: &'a Flow,
    mesh: &Mesh,
    patches: &[Patch],
) -> Result<Motion<'a>, Failure> {
    let refuse = |item, problem| Err(in_case(path)(CaseError::item(item, problem)));
    match flow {
        Flow::Velocity(velocity) if (1..=3).contains(&velocity.len()) => {
            Ok(Motion::Velocity(velocity))
        }
        Flow::Velocity(_) => refuse("flow.velocity", "needs one to three entries"),
        Flow::File(_) if patches.is_empty() => refuse("flow.file", "needs a polyMesh"),
        Flow::File(file) => {
            let file = load::plain_or_gzipped(&path.with_file_name("").join(file));
            let flux = fvm::foam::volume_flux(mesh, patches, &files::read(&file)?);
            Ok(Motion::Flux(flux.map_err(|error| Failure::input(error).in_file(&file))?))
        }
    }
}

pub(crate) fn run(
    session: &Session,
    path: &Path,
    out: Option<&Path>,
    restart: bool,
) -> Result<Report, Failure> {
    let case = toml::from_str(&files::read_text(path)?);
    let case: Case = case.map_err(|error| Failure::input(error).in_file(path))?;
    case.check().map_err(in_case(path))?;
    if restart && case.time.is_none() {
        return Err(in_case(path)(CaseError::item("--restart", "is for a case with [time]")));
    }
    let (mut mesh, patches) = load::mesh(&path.with_file_name("").join(&case.mesh))?;
    if let Some(scale) = case.scale {
        let points = mesh.points().iter().map(|point| point.map(|x| x * scale)).collect();
        mesh.move_points(points).map_err(in_case(path))?;
    }
    let components = case.components();
    layout::join_periodic(&mut mesh, &patches, &components).map_err(in_case(path))?;
    let layouts = components.iter().map(|component| Layout::new(&mesh, &patches, &component.1));
    let layouts = layouts.collect::<Result<Vec<_>, _>>().map_err(in_case(path))?;
    let probes = probes(&case, &mesh).map_err(in_case(path))?;
    let motion = case.flow.as_ref().map(|flow| motion(path, flow, &mesh, &patches)).transpose()?;

    let steps = case.time.map_or(1, |time| (time.end / time.step).ceil() as usize);
    let job = Transport::job(
        &mesh,
        components.len(),
        steps * if motion.is_some() { FLOW_COST } else { 1 },
    );
    let backend = session.backend(job)?;
    if backend.stream().is_none() {
        backend.check_memory("the solver", job.device_bytes)?;
    }
    let plan = Plan::new(&backend, &mesh).map_err(in_case(path))?;
    let equation = |(component, layout)| {
        let terms =
            Terms { plan: &plan, mesh: &mesh, layout, motion: motion.as_ref(), applied: None };
        Equation::new(&case, component, terms)
    };
    let equations = components.iter().zip(layouts).map(equation).collect::<Result<_, _>>();
    let names = components.iter().map(|component| &*component.0).collect();
    let mut run = Run {
        path,
        case: &case,
        mesh: &mesh,
        probes,
        patches: summary::patches(&mesh),
        equations: equations.map_err(in_case(path))?,
        output: out.map(|folder| Output::new(folder, &mesh, names)).transpose()?,
    };
    let outcome = match case.time {
        Some(time) => run.transient(session, time, restart),
        None => run.steady(session),
    };
    // A run that failed keeps its frames too.
    let saved = run.output.as_mut().map_or(Ok(()), Output::save);
    let summary = outcome?;
    saved?;
    Ok(Report::new(&summary, &summary))
}
