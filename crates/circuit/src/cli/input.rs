//! Loads a circuit or compiles a formula, and settles the variable count and the weights.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use circuit::{
    Circuit, Cnf, Error, Format, Limits, Plan, Query, Weights, agree_on_variables, apply_evidence,
    vtree_variables,
};
use gpu_core::cli::{Failure, Session};
use gpu_core::files;

/// What compiling or exact counting may hold unless `--memory-limit` says otherwise.
const DEFAULT_MEMORY_LIMIT: u64 = 8_000_000_000;
const PROGRESS_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub(crate) struct Source {
    /// A DIMACS CNF, or a d4, c2d, dsharp or SDD circuit; it may be gzipped
    file: PathBuf,
    /// The formula's variable count, which a d4 file lacks
    #[arg(long, value_name = "N")]
    vars: Option<u32>,
    /// Give up compiling a CNF after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

#[derive(clap::Args)]
pub(crate) struct Evidence {
    /// Keep only the models that have these literals, such as 3,-7
    #[arg(
        long = "evidence",
        value_name = "LITERALS",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub(crate) literals: Vec<i32>,
}

#[derive(clap::Args)]
pub(crate) struct Weighted {
    #[command(flatten)]
    source: Source,
    /// Lines of `c p weight LITERAL WEIGHT 0`, or a weighted CNF [default: FILE's own, or all 1]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(clap::Args)]
pub(crate) struct Smoothing {
    /// Smooth over these variables only; others weigh only where the circuit mentions them
    #[arg(long, value_name = "VARIABLES", value_delimiter = ',', num_args = 0..=1)]
    smooth_only: Option<Vec<i32>>,
}

pub(crate) struct Loaded {
    pub(crate) circuit: Circuit,
    /// One for every variable, or none.
    names: Vec<String>,
}

/// What a file holds, before any compiling.
enum Contents {
    Formula(Cnf),
    Circuit(Circuit),
}

impl Contents {
    fn variables(&self) -> u32 {
        match self {
            Self::Formula(cnf) => cnf.variables(),
            Self::Circuit(circuit) => circuit.variables(),
        }
    }
}

/// Checks that the literals given to `option` name declared variables.
fn check_literals(option: &str, literals: &[i32], variables: u32) -> Result<(), Failure> {
    Cnf::new(variables)
        .and_then(|mut trial| trial.add_clause(literals))
        .map_err(|error| Failure::input(format!("{option}: {error}")))
}

fn seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub(crate) fn memory_limit(session: &Session) -> Option<u64> {
    session.memory_limit().or(Some(DEFAULT_MEMORY_LIMIT))
}

/// Refuses to write over an input.
pub(crate) fn check_output(out: &Path, input: &Path) -> Result<(), Failure> {
    match (out.canonicalize(), input.canonicalize()) {
        (Ok(a), Ok(b)) if a == b => {
            Err(Failure::input("--out would replace this input").in_file(input))
        }
        _ => Ok(()),
    }
}

impl Source {
    pub(crate) fn check_output(&self, out: &Path) -> Result<(), Failure> {
        self.vtree().iter().chain([&self.file]).try_for_each(|input| check_output(out, input))
    }

    /// Checks `evidence` first, since compiling may take long.
    pub(crate) fn load(&self, evidence: &[i32], session: &Session) -> Result<Loaded, Failure> {
        let contents = self.read(None)?;
        check_literals("--evidence", evidence, contents.variables())?;
        self.compile(contents, session)
    }

    /// `hint` is the variable count to use if nothing else gives one.
    fn read(&self, hint: Option<u32>) -> Result<Contents, Failure> {
        let (text, fault) = (files::read_text(&self.file)?, fault_in(&self.file));
        let variables = match Format::detect(&text).map_err(&fault)? {
            Format::Cnf => {
                let cnf = Cnf::parse(&text).map_err(&fault)?;
                agree_on_variables(cnf.variables(), self.vars).map_err(&fault)?;
                return Ok(Contents::Formula(cnf));
            }
            Format::C2d => self.vars,
            Format::Sdd => self.vtree_variables()?.or(self.vars).or(hint),
            _ => self.vars.or(hint),
        };
        Circuit::parse(&text, variables).map(Contents::Circuit).map_err(fault)
    }

    fn compile(&self, contents: Contents, session: &Session) -> Result<Loaded, Failure> {
        let cnf = match contents {
            Contents::Circuit(circuit) => return Ok(Loaded { circuit, names: Vec::new() }),
            Contents::Formula(cnf) => cnf,
        };
        let bar = session.progress(PROGRESS_STEPS, "compiling");
        let limits = Limits { time: self.time_limit, memory: memory_limit(session) };
        let circuit = cnf.compile(&limits, |progress| {
            bar.set_message(format!(
                "compiling: {} nodes, {} MB",
                progress.nodes,
                progress.bytes / 1_000_000
            ));
            bar.set_position((progress.fraction * PROGRESS_STEPS as f64) as u64);
        });
        let circuit = circuit.map_err(|error| failure(error).in_file(&self.file))?;
        Ok(Loaded { circuit, names: cnf.names().to_vec() })
    }

    /// The vtree beside the file, if there is one.
    fn vtree(&self) -> Option<PathBuf> {
        let is_gzipped = self.file.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        let plain = if is_gzipped { self.file.with_extension("") } else { self.file.clone() };
        let candidates = ["vtree", "vtree.gz"].map(|end| plain.with_extension(end));
        candidates.into_iter().find(|path| path.exists())
    }

    fn vtree_variables(&self) -> Result<Option<u32>, Failure> {
        let Some(path) = &self.vtree() else {
            return Ok(None);
        };
        let declared = vtree_variables(&files::read_text(path)?);
        let agreed = declared.and_then(|declared| agree_on_variables(declared, self.vars));
        agreed.map(Some).map_err(fault_in(path))
    }
}

impl Weighted {
    pub(crate) fn check_output(&self, out: &Path) -> Result<(), Failure> {
        self.source.check_output(out)?;
        self.weights.iter().try_for_each(|input| check_output(out, input))
    }

    /// The circuit, and one row of weights with the evidence in it.
    pub(crate) fn load(&self, session: &Session) -> Result<(Loaded, Vec<f64>), Failure> {
        let (loaded, mut row, ()) = self.load_after(session, |_| Ok(()))?;
        self.condition(&mut row)?;
        Ok((loaded, row))
    }

    /// Puts the evidence into `row`.
    pub(crate) fn condition(&self, row: &mut [f64]) -> Result<(), Failure> {
        apply_evidence(row, &self.evidence.literals).map_err(failure)
    }

    /// Like [`Weighted::load`] without the evidence, but first gives `check` the variable count.
    pub(crate) fn load_after<T>(
        &self,
        session: &Session,
        check: impl FnOnce(u32) -> Result<T, Failure>,
    ) -> Result<(Loaded, Vec<f64>, T), Failure> {
        let (contents, row) = self.read()?;
        check_literals("--evidence", &self.evidence.literals, contents.variables())?;
        let checked = check(contents.variables())?;
        Ok((self.source.compile(contents, session)?, row, checked))
    }

    fn read(&self) -> Result<(Contents, Vec<f64>), Failure> {
        let given = match &self.weights {
            Some(path) => Some(Weights::parse(&files::read_text(path)?).map_err(fault_in(path))?),
            None => None,
        };
        let contents = self.source.read(given.as_ref().and_then(Weights::variables))?;
        let row = match &contents {
            Contents::Formula(cnf) => given.as_ref().unwrap_or(cnf.weights()).row(cnf.variables()),
            Contents::Circuit(circuit) => given.unwrap_or_default().row(circuit.variables()),
        };
        Ok((contents, row.map_err(fault_in(self.weights.as_ref().unwrap_or(&self.source.file)))?))
    }
}

impl Smoothing {
    pub(crate) fn check(&self, variables: u32) -> Result<(), Failure> {
        check_literals("--smooth-only", self.smooth_only.as_deref().unwrap_or_default(), variables)
    }

    pub(crate) fn plan(&self, circuit: &Circuit, query: Query) -> Result<Plan, Failure> {
        match &self.smooth_only {
            Some(chosen) => Plan::smoothing(circuit, query, chosen).map_err(failure),
            None => Plan::new(circuit, query).map_err(failure),
        }
    }
}

impl Loaded {
    /// A line for each variable, with its name if it has one.
    pub(crate) fn table(&self, title: &str, values: impl Iterator<Item = impl Display>) -> String {
        let line = |(index, value): (usize, _)| match self.names.get(index) {
            Some(name) => format!("{:<10} {value:<22} {}\n", index + 1, name.escape_debug()),
            None => format!("{:<10} {value}\n", index + 1),
        };
        format!("\nvariable   {title}\n{}", values.enumerate().map(line).collect::<String>())
    }
}

/// The failure of a job whose input was sound.
pub(crate) fn failure(error: Error) -> Failure {
    match error {
        Error::MemoryLimit { .. } => Failure::job(format!("{error}; raise it with --memory-limit")),
        _ => Failure::job(error),
    }
}

fn fault_in(path: &Path) -> impl Fn(Error) -> Failure {
    move |error| match error {
        Error::UnknownVariableCount { .. } => {
            Failure::input(format!("{error}; give the formula's count with --vars N")).in_file(path)
        }
        _ => Failure::input(error).in_file(path),
    }
}
