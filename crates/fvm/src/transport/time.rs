//! Time steps.

use gpu_core::Array;

use super::Transport;
use crate::error::{check_finite, check_length, check_limit, check_values};
use crate::linear::{Loops, loops};
use crate::{Convergence, Error, Matrix, Mesh, Operator, Result};

/// An explicit step is at most this share of the time in which a cell exchanges its contents. That
/// keeps Barth-Jespersen in bounds on tetrahedra, where a face can overshoot by three others.
const EXPLICIT_SHARE: f64 = 0.25;
/// The most explicit steps that one step is divided into.
const MAX_SUBSTEPS: usize = 100_000_000;

/// How a time step is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stepping {
    /// Backward Euler: first order, and within bounds at any step.
    #[default]
    Euler,
    /// Second-order backward differences, for steps of any lengths. The first step is Euler's.
    Bdf2,
    /// Explicit, second order and strong-stability preserving. A step beyond the limit is divided.
    SspRk2,
    /// The same, of third order.
    SspRk3,
}

/// All that a transient solution needs to go on from where it was.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// The time reached.
    pub time: f64,
    /// The length of the last step; zero before the first.
    pub step: f64,
    /// The value in each of the mesh's cells.
    pub values: Vec<f64>,
    /// What the last step added to those.
    pub change: Vec<f64>,
}

#[derive(Debug)]
pub(super) struct Clock {
    time: f64,
    step: f64,
    /// Capacity times volume.
    pub mass: Array<f64>,
    /// The field at the start of this step, and what the step before added.
    start: Array<f64>,
    change: Array<f64>,
    /// `∂φ/∂t = factors[0] (φ − start) + factors[1] change`, if the last step was implicit.
    pub rate: Array<f64>,
    pub factors: [f64; 2],
    pub has_rate: bool,
    /// The largest throughput found at the end of a step.
    pub throughput: f64,
    explicit: Option<Explicit>,
}

#[derive(Debug)]
struct Explicit {
    inverse_mass: Array<f64>,
    matrix: Matrix,
    /// The longest stable step, and the operator's revision that it is for.
    limit: Option<(u64, f64)>,
}

impl Clock {
    pub(super) fn add_storage(
        &mut self,
        loops: &dyn Loops,
        values: &Array<f64>,
        remainder: Option<&Array<f64>>,
        residual: &mut Array<f64>,
    ) -> Result<()> {
        self.rate.copy_from(values)?;
        self.rate.axpy(-1.0, &self.start)?;
        remainder.map_or(Ok(()), |remainder| self.rate.axpy(1.0, remainder))?;
        loops.combine(self.factors[1], &self.change, None, self.factors[0], &mut self.rate)?;
        Ok(loops.combine(1.0, &self.rate, Some(&self.mass), 1.0, residual)?)
    }

    /// The sum of the sizes of the cells' storage terms.
    pub(super) fn turnover(&self) -> Result<f64> {
        let (mass, rate) = (self.mass.on_host()?, self.rate.on_host()?);
        Ok(mass.iter().zip(&*rate).map(|(mass, rate)| (mass * rate).abs()).sum())
    }
}

impl Transport {
    /// The time that the steps have reached.
    pub fn time(&self) -> f64 {
        self.clock.as_ref().map_or(0.0, |clock| clock.time)
    }

    fn clock(&mut self, mesh: &Mesh) -> Result<Clock> {
        if let Some(clock) = self.clock.take() {
            return Ok(clock);
        }
        let backend = self.plan.backend();
        let vector = || backend.zeros("time levels", self.plan.cells());
        let mass = self.plan.arrange(1, |_, cell| self.capacity.at(cell) * mesh.volumes()[cell]);
        Ok(Clock {
            time: 0.0,
            step: 0.0,
            mass: backend.array_from("capacity", &mass)?,
            start: vector()?,
            change: vector()?,
            rate: vector()?,
            factors: [0.0; 2],
            has_rate: false,
            throughput: 0.0,
            explicit: None,
        })
    }

    /// Advances the field by `step`.
    ///
    /// `update(operator, time)` is called for each time at which the operator is needed, to set
    /// the terms that vary. The multigrid is set up once, and refreshed when the matrix changes.
    pub fn step<E: From<Error>>(
        &mut self,
        mesh: &Mesh,
        stepping: Stepping,
        step: f64,
        mut update: impl FnMut(&mut Operator<f64>, f64) -> Result<(), E>,
    ) -> Result<Convergence, E> {
        check_values("the time step", &[step], "positive", |dt| dt > 0.0 && dt.is_finite())?;
        let now = self.time();
        let mut prepare = |this: &mut Self, time: f64| -> Result<(), E> {
            update(&mut this.operator, time)?;
            Ok(this.check(mesh)?)
        };
        // Each stage's share of the step's first value, and its time as a share of the step.
        let stages: &[(f64, f64)] = match stepping {
            Stepping::Euler | Stepping::Bdf2 => &[],
            Stepping::SspRk2 => &[(0.0, 0.0), (0.5, 1.0)],
            Stepping::SspRk3 => &[(0.0, 0.0), (0.75, 1.0), (1.0 / 3.0, 0.5)],
        };
        prepare(self, now + step)?;
        self.begin(mesh, stepping, step)?;
        let mut convergence = Convergence::default();
        if stages.is_empty() {
            convergence = self.solve(mesh, 0, &mut |_| ())?;
        } else {
            // The limit must hold at both ends of the step, and wherever a part of it starts.
            let (at_end, mut done) = (self.explicit_limit(mesh)?, 0.0);
            while done < step {
                prepare(self, now + done)?;
                let parts =
                    ((step - done) / self.explicit_limit(mesh)?.min(at_end)).ceil().max(1.0);
                check_limit("explicit steps within one step", parts as usize, MAX_SUBSTEPS)?;
                let part = (step - done) / parts;
                for (index, &(kept, at)) in stages.iter().enumerate() {
                    if index > 0 {
                        prepare(self, now + done + at * part)?;
                    }
                    self.stage(mesh, index == 0, kept, part)?;
                }
                done = if parts == 1.0 { step } else { done + part };
            }
            prepare(self, now + step)?;
        }
        self.end(mesh, step, stages.is_empty())?;
        Ok(convergence)
    }

    fn begin(&mut self, mesh: &Mesh, stepping: Stepping, step: f64) -> Result<()> {
        let clock = self.clock(mesh)?;
        let clock = self.clock.insert(clock);
        let ratio =
            if stepping == Stepping::Bdf2 && clock.step > 0.0 { step / clock.step } else { 0.0 };
        clock.factors = [1.0 + 2.0 * ratio, -ratio * ratio].map(|a| a / ((1.0 + ratio) * step));
        (self.initialised, self.remainder) = (true, None);
        Ok(clock.start.copy_from(self.field.array())?)
    }

    fn end(&mut self, mesh: &Mesh, step: f64, implicit: bool) -> Result<()> {
        let clock = self.clock(mesh)?;
        let clock = self.clock.insert(clock);
        clock.change.copy_from(self.field.array())?;
        clock.change.axpy(-1.0, &clock.start)?;
        (clock.time, clock.step, clock.has_rate) = (clock.time + step, step, implicit);
        Ok(())
    }

    fn explicit_limit(&mut self, mesh: &Mesh) -> Result<f64> {
        let clock = self.clock(mesh)?;
        let (clock, backend) = (self.clock.insert(clock), self.plan.backend());
        let explicit = match clock.explicit.take() {
            Some(explicit) => explicit,
            None => {
                let inverse: Vec<f64> = clock.mass.on_host()?.iter().map(|m| m.recip()).collect();
                let inverse_mass = backend.array_from("capacity", &inverse)?;
                Explicit { inverse_mass, matrix: self.operator.matrix(mesh, 0)?, limit: None }
            }
        };
        let Explicit { matrix, limit, .. } = clock.explicit.insert(explicit);
        if let Some((_, limit)) = limit.filter(|limit| limit.0 == self.operator.revision()) {
            return Ok(limit);
        }
        self.operator.update_matrix(mesh, 0, matrix)?;
        loops(backend).diagonal_f64(&matrix.rows, &mut clock.rate)?;
        loops(backend).combine(1.0, &clock.rate, Some(&clock.mass), 0.0, &mut self.residual)?;
        let times = self.residual.on_host()?;
        let times = times.iter().copied().filter(|&time| time > 0.0);
        let longest = EXPLICIT_SHARE * times.fold(f64::INFINITY, f64::min);
        Ok(limit.insert((self.operator.revision(), longest)).1)
    }

    /// A forward Euler step, averaged with `kept` of the value that the `first` stage began with.
    fn stage(&mut self, mesh: &Mesh, first: bool, kept: f64, step: f64) -> Result<()> {
        let Some(Clock { rate: begun, explicit: Some(explicit), .. }) = &mut self.clock else {
            unreachable!("the step limit comes first");
        };
        let (loops, values) = (loops(self.plan.backend()), self.field.array_mut());
        if first {
            begun.copy_from(values)?;
        }
        self.operator.tightened_residual(mesh, values, None, &mut self.residual)?;
        loops.combine(-step, &self.residual, Some(&explicit.inverse_mass), 1.0, values)?;
        if !first {
            loops.combine(kept, begun, None, 1.0 - kept, values)?;
        }
        Ok(())
    }

    /// A checkpoint.
    pub fn state(&self) -> Result<State> {
        let values = self.field.to_vec()?;
        Ok(match &self.clock {
            Some(Clock { time, step, change, .. }) => State {
                time: *time,
                step: *step,
                values,
                change: self.plan.restore(&change.on_host()?),
            },
            None => State { time: 0.0, step: 0.0, change: vec![0.0; values.len()], values },
        })
    }

    /// Goes back to a checkpoint, which may come from another backend.
    pub fn restore(&mut self, mesh: &Mesh, state: &State) -> Result<()> {
        self.plan.check(mesh)?;
        check_length("the checkpoint", self.plan.cells(), state.change.len())?;
        check_finite("a number in the checkpoint", &state.change)?;
        check_finite("a number in the checkpoint", &[state.time, state.step])?;
        self.set_field(&state.values)?;
        let mut clock = self.clock(mesh)?;
        clock.change.write(&self.plan.arrange(1, |_, cell| state.change[cell]))?;
        self.clock = Some(Clock { time: state.time, step: state.step, ..clock });
        Ok(())
    }
}
