//! Loads a circuit and its weights, and settles the variable count.

use std::path::{Path, PathBuf};

use circuit::{Circuit, Error, Format, Weights, vtree_variables};
use gpu_core::cli::Failure;
use gpu_core::files;

#[derive(clap::Args)]
pub(crate) struct Input {
    /// A d4, c2d, dsharp or SDD circuit, which may be gzipped
    file: PathBuf,
    /// Lines of `c p weight LITERAL WEIGHT 0`, or a weighted CNF [default: every weight is 1]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// The formula's variable count, which a d4 file lacks
    #[arg(long, value_name = "N")]
    vars: Option<u32>,
}

impl Input {
    /// The circuit and one row of weights.
    pub(crate) fn load(&self) -> Result<(Circuit, Vec<f64>), Failure> {
        let weights = match &self.weights {
            Some(path) => Weights::parse(&files::read_text(path)?).map_err(fault_in(path))?,
            None => Weights::default(),
        };
        let text = files::read_text(&self.file)?;
        let variables = match Format::detect(&text).map_err(fault_in(&self.file))? {
            Format::C2d => self.vars,
            Format::Sdd => self.vtree_variables()?.or(self.vars).or(weights.variables()),
            _ => self.vars.or(weights.variables()),
        };
        let circuit = Circuit::parse(&text, variables).map_err(fault_in(&self.file))?;
        let source = self.weights.as_ref().unwrap_or(&self.file);
        let row = weights.row(circuit.variables()).map_err(fault_in(source))?;
        Ok((circuit, row))
    }

    /// The variable count of the vtree beside the file, if there is one.
    fn vtree_variables(&self) -> Result<Option<u32>, Failure> {
        let is_gzipped = self.file.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        let plain = if is_gzipped { self.file.with_extension("") } else { self.file.clone() };
        let candidates = ["vtree", "vtree.gz"].map(|end| plain.with_extension(end));
        let Some(path) = candidates.iter().find(|path| path.exists()) else {
            return Ok(None);
        };
        let declared = vtree_variables(&files::read_text(path)?).map_err(fault_in(path))?;
        match self.vars {
            Some(expected) if expected != declared => {
                Err(fault_in(path)(Error::VariableCount { declared, expected }))
            }
            _ => Ok(Some(declared)),
        }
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
