//! Random circuits, and their answers by enumerating every assignment.

use circuit::{Builder, Circuit, Cnf, Limits, Node};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

/// A formula that is decomposable and deterministic by construction, and far from smooth.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Constant(bool),
    Literal(i32),
    And(Vec<Formula>),
    Decision(i32, Box<[Formula; 2]>),
    /// Any CNF, which has no circuit until it is compiled.
    Clauses(Vec<Vec<i32>>),
}

impl Formula {
    /// Mentions some of `1..=variables`.
    pub(crate) fn random(rng: &mut SmallRng, variables: u32) -> Self {
        Self::over(rng, (1..=variables as i32).collect())
    }

    fn over(rng: &mut SmallRng, mut variables: Vec<i32>) -> Self {
        variables.shuffle(rng);
        let Some(first) = variables.pop() else {
            return Self::Constant(rng.random_bool(0.8));
        };
        match rng.random_range(0..12) {
            0 => Self::over(rng, variables),
            1 => Self::Literal(if rng.random() { first } else { -first }),
            2..6 => {
                let size = rng.random_range(1..=variables.len().max(1));
                let parts = variables.chunks(size).map(|part| Self::over(rng, part.to_vec()));
                Self::And(parts.chain([Self::Literal(-first)]).collect())
            }
            _ => {
                Self::Decision(first, Box::new([0; 2].map(|_| Self::over(rng, variables.clone()))))
            }
        }
    }

    /// A full decision tree, whose paths take the variables in different orders.
    pub(crate) fn tree(rng: &mut SmallRng, mut variables: Vec<i32>) -> Self {
        variables.shuffle(rng);
        match variables.pop() {
            Some(on) => {
                Self::Decision(on, Box::new([0; 2].map(|_| Self::tree(rng, variables.clone()))))
            }
            None => Self::Constant(rng.random()),
        }
    }

    pub(crate) fn holds(&self, assignment: u32) -> bool {
        let literal = |literal: i32| (assignment >> (literal.abs() - 1) & 1 == 1) == (literal > 0);
        match self {
            Self::Constant(value) => *value,
            Self::Clauses(clauses) => {
                clauses.iter().all(|clause| clause.iter().any(|&own| literal(own)))
            }
            Self::Literal(own) => literal(*own),
            Self::And(parts) => parts.iter().all(|part| part.holds(assignment)),
            Self::Decision(on, branches) => branches[usize::from(literal(*on))].holds(assignment),
        }
    }

    /// The models of weight above zero, with the logarithm of that weight.
    pub(crate) fn models(&self, weights: &[f64]) -> Vec<(u32, f64)> {
        (0..1 << (weights.len() / 2))
            .filter(|&model| self.holds(model))
            .map(|model| {
                (model, literals(model, weights).map(|literal| weights[literal].ln()).sum())
            })
            .filter(|&(_, ln_weight)| ln_weight > f64::NEG_INFINITY)
            .collect()
    }

    /// ln Z and each literal's probability for one row of weights. Zeros if Z is zero.
    pub(crate) fn enumerate(&self, weights: &[f64]) -> (f64, Vec<f64>) {
        let models = self.models(weights);
        let peak = models.iter().map(|model| model.1).fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = models.iter().map(|model| (model.1 - peak).exp()).sum();
        let mut marginals = vec![0.0; weights.len()];
        for (model, ln_weight) in models {
            literals(model, weights)
                .for_each(|literal| marginals[literal] += (ln_weight - peak).exp() / total);
        }
        (peak + total.ln(), marginals)
    }

    pub(crate) fn circuit(&self, variables: u32) -> Circuit {
        let mut builder = Builder::new(variables).unwrap();
        let root = self.build(&mut builder);
        builder.finish(root).unwrap()
    }

    fn build(&self, builder: &mut Builder) -> Node {
        match self {
            Self::Constant(value) => Ok(if *value { Node::TRUE } else { Node::FALSE }),
            Self::Clauses(clauses) => {
                let mut cnf =
                    Cnf::new(clauses.iter().flatten().fold(0, |n, l| n.max(l.unsigned_abs())))
                        .unwrap();
                clauses.iter().for_each(|clause| cnf.add_clause(clause).unwrap());
                builder
                    .import(&cnf.compile(&Limits::default(), |_| ()).unwrap())
                    .map(|roots| roots[0])
            }
            Self::Literal(literal) => builder.literal(*literal),
            Self::And(parts) => {
                let parts: Vec<Node> = parts.iter().map(|part| part.build(builder)).collect();
                builder.and(&parts)
            }
            Self::Decision(on, branches) => {
                let [low, high] = branches.each_ref().map(|branch| branch.build(builder));
                builder.decision(*on, low, high)
            }
        }
        .unwrap()
    }

    /// Appends d4 lines and returns the node's id. The first id is 1.
    pub(crate) fn d4(&self, lines: &mut Vec<String>) -> usize {
        let id = lines.len() + 1;
        let top = Self::Constant(true);
        let (kind, arcs) = match self {
            Self::Constant(value) => (if *value { 't' } else { 'f' }, vec![]),
            Self::Clauses(_) => unreachable!("only circuits are written"),
            Self::Literal(literal) => ('o', vec![(&top, format!("{literal} 0"))]),
            Self::And(parts) => ('a', parts.iter().map(|part| (part, "0".into())).collect()),
            Self::Decision(on, to) => {
                ('o', vec![(&to[0], format!("-{on} 0")), (&to[1], format!("{on} 0"))])
            }
        };
        lines.push(format!("{kind} {id} 0"));
        for (target, literals) in arcs {
            let target = target.d4(lines);
            lines.push(format!("{id} {target} {literals}"));
        }
        id
    }

    /// Appends c2d node lines and returns the node's id.
    pub(crate) fn c2d(&self, lines: &mut Vec<String>) -> usize {
        let line = match self {
            Self::Constant(value) => if *value { "A 0" } else { "O 0 0" }.to_owned(),
            Self::Clauses(_) => unreachable!("only circuits are written"),
            Self::Literal(literal) => format!("L {literal}"),
            Self::And(parts) => {
                let ids: Vec<String> =
                    parts.iter().map(|part| part.c2d(lines).to_string()).collect();
                format!("A {} {}", ids.len(), ids.join(" "))
            }
            Self::Decision(on, to) => {
                let [low, high] = [(-on, &to[0]), (*on, &to[1])].map(|(literal, to)| {
                    Self::And(vec![Self::Literal(literal), to.clone()]).c2d(lines)
                });
                format!("O {on} 2 {low} {high}")
            }
        };
        lines.push(line);
        lines.len() - 1
    }
}

/// Where a model's literals are in a row of weights.
fn literals(model: u32, weights: &[f64]) -> impl Iterator<Item = usize> {
    (0..weights.len() / 2).map(move |v| 2 * v + (!model >> v & 1) as usize)
}

/// "Exactly `count` of the first `length` variables are true".
pub(crate) fn exactly(count: usize, length: i32, variables: u32) -> Circuit {
    let mut builder = Builder::new(variables).unwrap();
    // Entry `k + 1` says that `k` of the variables so far are true.
    let mut layer = vec![Node::FALSE; count + 2];
    layer[1] = Node::TRUE;
    for variable in 1..=length {
        for k in (1..layer.len()).rev() {
            layer[k] = builder.decision(variable, layer[k], layer[k - 1]).unwrap();
        }
    }
    builder.finish(layer[count + 1]).unwrap()
}

/// Ordinary weights, with some zeros and some near the ends of `f64` if `extreme`.
pub(crate) fn random_weights(rng: &mut SmallRng, count: usize, extreme: bool) -> Vec<f64> {
    let weight = |_| match rng.random_range(0..12) {
        0 if extreme => 0.0,
        1..5 if extreme => 10f64.powf(rng.random_range(-320.0..308.0)),
        _ => rng.random_range(0.01..3.0),
    };
    (0..count).map(weight).collect()
}

/// Relative agreement, however small the values, down to the end of `f64`.
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= 1e-10 * b.abs() + 1e-305, "[{index}] is {a:e}, not {b:e}");
    }
}

/// Agreement of logarithms, to ten digits of Z or thirteen of its logarithm.
#[track_caller]
pub(crate) fn assert_ln_close(found: f64, expected: f64) {
    let tolerance = 1e-10 + 1e-13 * expected.abs();
    assert!(
        found == expected || expected.is_finite() && (found - expected).abs() <= tolerance,
        "{found}, not {expected}"
    );
}
