//! Exact model counts, in integers of any size.

use std::mem;

use gpu_core::Backend;
use num_bigint::BigUint;
use num_traits::{One, Zero};

use crate::model::{Gate, variable_of};
use crate::{Circuit, Error, Node, Result};

/// What [`Circuit::count`] is asked.
#[derive(Clone, Copy, Debug, Default)]
pub struct CountOptions<'a> {
    /// Literals that every counted model has.
    pub evidence: &'a [i32],
    /// Whether to fill [`Counts::with_variable`].
    pub per_variable: bool,
    /// The most bytes of integers to hold.
    pub memory_limit: Option<u64>,
}

/// Exact counts over all the declared variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    /// The number of models.
    pub models: BigUint,
    /// For each variable, the models in which it is true. Empty unless asked for.
    pub with_variable: Vec<BigUint>,
}

/// The pass up the circuit, and what the pass down needs of it.
struct Counter<'a> {
    circuit: &'a Circuit,
    /// By variable: whether the evidence allows its positive and its negative literal.
    allowed: Vec<[bool; 2]>,
    /// By node: its models over the variables that it mentions.
    values: Vec<BigUint>,
    /// By gap: its variables that can take either value.
    widths: Vec<u32>,
    meter: Meter,
}

/// Keeps account of the digits held.
struct Meter {
    bits: u64,
    limit: Option<u64>,
}

impl Meter {
    fn add(&mut self, target: &mut BigUint, term: BigUint) -> Result<()> {
        self.bits -= target.bits();
        *target = term + &*target;
        self.bits += target.bits();
        match self.limit.filter(|&limit| self.bits / 8 > limit) {
            Some(limit) => Err(Error::MemoryLimit { job: "exact counting", limit }),
            None => Ok(()),
        }
    }

    fn take(&mut self, target: &mut BigUint) -> BigUint {
        self.bits -= target.bits();
        mem::take(target)
    }
}

impl Circuit {
    /// Counts the models of the circuit, which must have one root, on the CPU.
    pub fn count(&self, options: &CountOptions) -> Result<Counts> {
        let _stage = Backend::cpu().stage("count");
        let mut root = self.only_root()?;
        let mut allowed = vec![[true; 2]; self.variables as usize];
        for &literal in options.evidence {
            allowed[variable_of(literal, self.variables)? as usize][usize::from(literal > 0)] =
                false;
        }
        let uses = self.uses(true);
        let mut counter = Counter {
            circuit: self,
            allowed,
            values: vec![BigUint::ZERO; uses.len()],
            widths: vec![0; uses.len()],
            meter: Meter { bits: 0, limit: options.memory_limit },
        };
        counter.ascend(&uses, options.per_variable)?;
        if counter.allowed.contains(&[false; 2]) {
            root = Node::FALSE;
        }
        let free = self.free_variables(&uses);
        let width = free.iter().filter(|&&variable| counter.allowed[variable] == [true; 2]).count();
        let models = &counter.values[root.index()] << width;
        let mut with_variable = Vec::new();
        if options.per_variable {
            with_variable = counter.descend(&uses, root, BigUint::one() << width)?;
            for variable in free {
                let part = counter.positive_part(variable, models.clone());
                counter.meter.add(&mut with_variable[variable], part)?;
            }
        }
        Ok(Counts { models, with_variable })
    }
}

impl Counter<'_> {
    /// Unless `keep_all`, a value is dropped once its last parent has read it.
    fn ascend(&mut self, uses: &[u32], keep_all: bool) -> Result<()> {
        let mut unread = uses.to_vec();
        for (node, gate) in self.circuit.reached(uses) {
            let (value, width) =
                (|node: Node| &self.values[node.index()], |gap: Node| self.widths[gap.index()]);
            let (value, width) = match gate {
                Gate::Constant => (node.into(), 0),
                Gate::Literal { variable, negated } => {
                    (self.allowed[variable as usize][usize::from(negated)].into(), 0)
                }
                Gate::Either { variable } => {
                    (BigUint::ZERO, (self.allowed[variable as usize] == [true; 2]).into())
                }
                Gate::Gap([a, b]) => (BigUint::ZERO, width(a) + width(b)),
                Gate::And([a, b]) => (value(a) * value(b), 0),
                Gate::Or { branches: [a, b], gaps } => {
                    ((value(a) << width(gaps[0])) + (value(b) << width(gaps[1])), 0)
                }
            };
            self.widths[node] = width;
            self.meter.add(&mut self.values[node], value)?;
            gate.map(|child| {
                unread[child.index()] -= 1;
                if unread[child.index()] == 0 && !keep_all {
                    self.meter.take(&mut self.values[child.index()]);
                }
                child
            });
        }
        Ok(())
    }

    /// Sends down, to a node, the ways of extending one of its models to the whole; to a gap, the
    /// whole models that pass through it.
    fn descend(&mut self, uses: &[u32], root: Node, ways: BigUint) -> Result<Vec<BigUint>> {
        let mut counts = vec![BigUint::ZERO; self.allowed.len()];
        let mut sent = vec![BigUint::ZERO; uses.len()];
        self.meter.add(&mut sent[root.index()], ways)?;
        for (node, gate) in self.circuit.reached(uses).rev() {
            let own = self.meter.take(&mut sent[node]);
            let value = self.meter.take(&mut self.values[node]);
            match gate {
                _ if own.is_zero() => {}
                Gate::Literal { variable, negated: false } => {
                    self.meter.add(&mut counts[variable as usize], own * value)?;
                }
                Gate::Either { variable } => {
                    let part = self.positive_part(variable as usize, own);
                    self.meter.add(&mut counts[variable as usize], part)?;
                }
                Gate::Gap([a, b]) => {
                    self.meter.add(&mut sent[a.index()], own.clone())?;
                    self.meter.add(&mut sent[b.index()], own)?;
                }
                Gate::And([a, b]) => {
                    self.meter.add(&mut sent[a.index()], &own * &self.values[b.index()])?;
                    self.meter.add(&mut sent[b.index()], own * &self.values[a.index()])?;
                }
                Gate::Or { branches, gaps } => {
                    for (branch, gap) in branches.into_iter().zip(gaps) {
                        let ways = &own << self.widths[gap.index()];
                        if gap != Node::TRUE {
                            self.meter.add(
                                &mut sent[gap.index()],
                                &ways * &self.values[branch.index()],
                            )?;
                        }
                        self.meter.add(&mut sent[branch.index()], ways)?;
                    }
                }
                Gate::Literal { .. } | Gate::Constant => {}
            }
        }
        Ok(counts)
    }

    /// Of `models` that only the evidence constrains in `variable`, those in which it is true.
    fn positive_part(&self, variable: usize, models: BigUint) -> BigUint {
        match self.allowed[variable] {
            [true, true] => models >> 1,
            [true, false] => models,
            [false, _] => BigUint::ZERO,
        }
    }
}
