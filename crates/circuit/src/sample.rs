//! Draws models in proportion to their weight.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::evaluator::check_weights;
use crate::model::Gate;
use crate::{Circuit, Error, Node, Result};

/// Draws independent models, each with a probability of its weight over Z, on the CPU.
///
/// Preparing takes one pass over the circuit. A draw then takes time in proportion to the number
/// of variables, however large the circuit.
#[derive(Clone, Debug)]
pub struct Sampler<'a> {
    gates: &'a [Gate],
    root: Node,
    /// By variable: its chance of being true where the circuit leaves it free.
    priors: Vec<f64>,
    /// By node: an OR's chance of taking its first branch.
    chances: Vec<f64>,
}

/// ln(e^a + e^b).
fn ln_sum(a: f64, b: f64) -> f64 {
    if a == f64::NEG_INFINITY { b } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

impl<'a> Sampler<'a> {
    /// For a circuit with one root, and one row of weights under which Z is not 0.
    pub fn new(circuit: &'a Circuit, weights: &[f64]) -> Result<Self> {
        let root = circuit.only_root()?;
        check_weights(weights, 1, 2 * circuit.variables as usize)?;
        let pairs: &[[f64; 2]] = weights.as_chunks().0;
        if root == Node::FALSE || pairs.contains(&[0.0; 2]) {
            return Err(Error::NoModel);
        }
        // With each variable's weights summing to 1, gaps are worth 1.
        let normalise = |pair: [f64; 2]| pair.map(|own| own - ln_sum(pair[0], pair[1]));
        let leaves: Vec<_> = pairs.iter().map(|pair| normalise(pair.map(f64::ln))).collect();
        let mut values = vec![0.0; circuit.gates.len()];
        let mut chances = values.clone();
        for (node, gate) in circuit.reached(&circuit.uses(false)) {
            values[node] = match gate {
                Gate::Literal { variable, negated } => {
                    leaves[variable as usize][usize::from(negated)]
                }
                Gate::And([a, b]) => values[a.index()] + values[b.index()],
                Gate::Or { branches: [a, b], .. } => {
                    let total = ln_sum(values[a.index()], values[b.index()]);
                    chances[node] = (values[a.index()] - total).exp();
                    total
                }
                _ => 0.0,
            };
        }
        if values[root.index()] == f64::NEG_INFINITY {
            return Err(Error::NoModel);
        }
        let priors = leaves.iter().map(|leaf| leaf[0].exp()).collect();
        Ok(Self { gates: &circuit.gates, root, priors, chances })
    }

    /// Each variable's value in draw number `index` of the sequence that `seed` names. Draws may be
    /// made in any order and on any thread.
    pub fn draw(&self, seed: u64, index: u64) -> Vec<bool> {
        let sequence: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(sequence ^ index);
        let mut model: Vec<bool> = self.priors.iter().map(|&p| rng.random::<f64>() < p).collect();
        let mut stack = vec![self.root];
        while let Some(node) = stack.pop() {
            match self.gates[node.index()] {
                Gate::Literal { variable, negated } => model[variable as usize] = !negated,
                Gate::And(children) => stack.extend(children),
                Gate::Or { branches, .. } => {
                    stack.push(
                        branches[usize::from(rng.random::<f64>() >= self.chances[node.index()])],
                    );
                }
                _ => {}
            }
        }
        model
    }
}
