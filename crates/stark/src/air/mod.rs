//! Turns a user's `FrameworkEval` into straight-line programs over M31.

mod graph;
mod program;
mod recorder;
mod symbols;

pub(crate) use graph::{Input, ZERO};
pub(crate) use program::{Op, Program, Task};
pub(crate) use recorder::Recording;
use stwo_constraint_framework::{FrameworkComponent, FrameworkEval};

use crate::layout::check_log_rows;
use crate::{Error, Result};

/// The highest degree of a constraint whose quotient fits the composition polynomial.
const MAX_DEGREE: u32 = 3;

/// A component that can be proved: any `FrameworkComponent`.
pub trait Component: stwo::core::air::Component + sealed::Recordable {}

impl<E: FrameworkEval> Component for FrameworkComponent<E> {}

mod sealed {
    pub trait Recordable {
        /// The log size, unless the component is disabled.
        fn log_rows(&self) -> Option<u32>;
        fn locations(&self) -> &[stwo::core::pcs::TreeSubspan];
        fn record(&self) -> super::Recording;
    }
}

impl<E: FrameworkEval> sealed::Recordable for FrameworkComponent<E> {
    fn log_rows(&self) -> Option<u32> {
        (!self.is_disabled()).then(|| self.log_size())
    }

    fn locations(&self) -> &[stwo::core::pcs::TreeSubspan] {
        self.trace_locations()
    }

    fn record(&self) -> Recording {
        let name = std::any::type_name::<E>();
        Recording { name, log_rows: self.log_rows(), ..recorder::record(self) }
    }
}

/// Records each component, and checks that the protocol can prove it.
pub(crate) fn record_all(components: &[&dyn Component]) -> Result<Vec<Recording>> {
    components.iter().enumerate().map(|(index, &component)| record(index, component)).collect()
}

fn record(component: usize, source: &dyn Component) -> Result<Recording> {
    let recording = source.record();
    let name = recording.name;
    if let Some(problem) = recording.problem {
        return Err(Error::Unsupported { component, name, problem });
    }
    let Some(log_rows) = recording.log_rows else { return Ok(recording) };
    check_log_rows(log_rows)?;
    for (constraint, value) in recording.constraints.iter().enumerate() {
        let degree = recording.graph.degree(value);
        if degree > MAX_DEGREE {
            return Err(Error::Degree { component, name, constraint, degree });
        }
    }
    let (declared, needed) = (source.max_constraint_log_degree_bound(), log_rows + 1);
    if declared != needed {
        return Err(Error::DegreeBound { component, name, declared, needed });
    }
    Ok(recording)
}
