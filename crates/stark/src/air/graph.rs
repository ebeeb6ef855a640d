//! Expressions over M31, with constants folded and equal parts shared.
//!
//! A QM31 value is four expressions, so the coordinates of a base value that are zero vanish.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{M31, QM31, field};

/// A node's position in its graph. Operands come before their users.
pub(crate) type Id = u32;
/// The coordinates of a QM31 value.
pub(crate) type Ext = [Id; 4];

pub(crate) const ZERO: Id = 0;
pub(crate) const ONE: Id = 1;

/// The nodes that make a program worth its own kernel. Compile time grows faster than size.
const PART_NODES: usize = 2500;

/// A committed column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub(crate) tree: usize,
    pub(crate) column: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(M31),
    /// A column's value so many steps on, modulo 2³².
    Load(Input, u32),
    /// The first operand in the first half of the rows, and the second in the rest.
    Halves(Id, Id),
    Add(Id, Id),
    Sub(Id, Id),
    Mul(Id, Id),
}

impl Node {
    pub(crate) fn operands(self) -> Option<[Id; 2]> {
        match self {
            Self::Constant(_) | Self::Load(..) => None,
            Self::Halves(a, b) | Self::Add(a, b) | Self::Sub(a, b) | Self::Mul(a, b) => {
                Some([a, b])
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct Graph {
    nodes: Vec<(Node, u32)>,
    ids: FxHashMap<Node, Id>,
}

impl Default for Graph {
    fn default() -> Self {
        let mut graph = Self { nodes: Vec::new(), ids: FxHashMap::default() };
        graph.constant(M31(0));
        graph.constant(M31(1));
        graph
    }
}

impl Graph {
    pub(crate) fn node(&self, id: Id) -> Node {
        self.nodes[id as usize].0
    }

    /// The degree in the columns, without looking for terms that cancel.
    pub(crate) fn degree(&self, ids: &[Id]) -> u32 {
        ids.iter().map(|&id| self.nodes[id as usize].1).max().unwrap_or(0)
    }

    pub(crate) fn insert(&mut self, node: Node) -> Id {
        let degree = match node {
            Node::Load(..) => 1,
            Node::Mul(a, b) => self.degree(&[a]).saturating_add(self.degree(&[b])),
            _ => node.operands().map_or(0, |operands| self.degree(&operands)),
        };
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push((node, degree));
            self.nodes.len() as Id - 1
        })
    }

    pub(crate) fn constant(&mut self, value: M31) -> Id {
        self.insert(Node::Constant(M31::reduce(value.0.into())))
    }

    pub(crate) fn value(&self, id: Id) -> Option<M31> {
        if let Node::Constant(value) = self.node(id) { Some(value) } else { None }
    }

    pub(crate) fn load(&mut self, input: Input, offset: isize) -> Id {
        self.insert(Node::Load(input, offset as u32))
    }

    pub(crate) fn halves(&mut self, values: [M31; 2]) -> Id {
        let [first, second] = values.map(|value| self.constant(value));
        self.insert(Node::Halves(first, second))
    }

    pub(crate) fn add(&mut self, a: Id, b: Id) -> Id {
        match (a.min(b), a.max(b), self.value(a).zip(self.value(b))) {
            (.., Some((a, b))) => self.constant(a + b),
            (ZERO, other, _) => other,
            (a, b, _) => self.insert(Node::Add(a, b)),
        }
    }

    pub(crate) fn sub(&mut self, a: Id, b: Id) -> Id {
        match self.value(a).zip(self.value(b)) {
            Some((a, b)) => self.constant(a - b),
            _ if a == b => ZERO,
            _ if b == ZERO => a,
            _ => self.insert(Node::Sub(a, b)),
        }
    }

    pub(crate) fn mul(&mut self, a: Id, b: Id) -> Id {
        match (a.min(b), a.max(b), self.value(a).zip(self.value(b))) {
            (ZERO, ..) => ZERO,
            (ONE, other, _) => other,
            (.., Some((a, b))) => self.constant(a * b),
            (a, b, _) => self.insert(Node::Mul(a, b)),
        }
    }

    /// `start` plus the products of the pairs.
    fn dot(&mut self, start: Id, pairs: impl IntoIterator<Item = (Id, Id)>) -> Id {
        pairs.into_iter().fold(start, |sum, (a, b)| {
            let product = self.mul(a, b);
            self.add(sum, product)
        })
    }

    /// x^(p − 2), which is 0 for 0.
    fn inverse(&mut self, x: Id) -> Id {
        let mut powers = vec![x];
        for (squarings, factor) in field::INVERSION_CHAIN {
            let raised = (0..squarings).fold(powers[powers.len() - 1], |y, _| self.mul(y, y));
            powers.push(self.mul(raised, powers[factor]));
        }
        powers[powers.len() - 1]
    }

    pub(crate) fn ext_constant(&mut self, value: QM31) -> Ext {
        field::words(value).map(|word| self.constant(M31(word)))
    }

    pub(crate) fn ext_add(&mut self, a: Ext, b: Ext) -> Ext {
        std::array::from_fn(|k| self.add(a[k], b[k]))
    }

    pub(crate) fn ext_sub(&mut self, a: Ext, b: Ext) -> Ext {
        std::array::from_fn(|k| self.sub(a[k], b[k]))
    }

    pub(crate) fn ext_mul(&mut self, x: Ext, y: Ext) -> Ext {
        self.ext_mul_add([ZERO; 4], x, y)
    }

    /// `start + x y`.
    pub(crate) fn ext_mul_add(&mut self, start: Ext, x: Ext, y: Ext) -> Ext {
        // One factor is spread into a matrix, which is free for a base value or a constant.
        let cost = |value: Ext| (value[1..] != [ZERO; 3], self.degree(&value));
        let (x, [a, b, c, d]) = if cost(x) < cost(y) { (y, x) } else { (x, y) };
        // e + fi = (c + di)(2 + i).
        let (twice_c, twice_d) = (self.add(c, c), self.add(d, d));
        let (e, f) = (self.sub(twice_c, d), self.add(twice_d, c));
        let [nb, nd, nf] = [b, d, f].map(|id| self.sub(ZERO, id));
        let matrix = [[a, nb, e, nf], [b, a, f, e], [c, nd, a, nb], [d, c, b, a]];
        std::array::from_fn(|k| self.dot(start[k], x.into_iter().zip(matrix[k])))
    }

    /// The inverse of `x`, and a value that is zero unless `x` is.
    pub(crate) fn ext_inverse(&mut self, x: Ext) -> (Ext, Id) {
        // Multiplying by a conjugate goes down to CM31, and once more to M31.
        let conjugate = [x[0], x[1], self.sub(ZERO, x[2]), self.sub(ZERO, x[3])];
        let [re, im, ..] = self.ext_mul(x, conjugate);
        let norm = self.dot(ZERO, [(re, re), (im, im)]);
        let scale = self.inverse(norm);
        let negated = self.sub(ZERO, im);
        let factor = [self.mul(re, scale), self.mul(negated, scale), ZERO, ZERO];
        let one = self.mul(norm, scale);
        (self.ext_mul(conjugate, factor), self.sub(one, ONE))
    }

    /// Cuts `items` into consecutive parts of a size fit for one kernel, given the `extra` nodes
    /// that each item will need. A part recomputes what it shares with earlier ones, and is made
    /// large enough that this at most doubles its work.
    pub(crate) fn split<T: AsRef<[Id]>>(&self, items: &[T], extra: usize) -> Vec<Range<usize>> {
        let mut last_part = vec![None; self.nodes.len()];
        let (mut parts, mut start, mut fresh, mut repeated) = (Vec::new(), 0, 0, 0);
        for (index, item) in items.iter().enumerate() {
            let mut stack = item.as_ref().to_vec();
            while let Some(id) = stack.pop() {
                match last_part[id as usize].replace(parts.len()) {
                    Some(part) if part == parts.len() => continue,
                    Some(_) => repeated += 1,
                    None => fresh += 1,
                }
                stack.extend(self.node(id).operands().into_iter().flatten());
            }
            fresh += extra;
            if (fresh + repeated >= PART_NODES && fresh >= repeated) || index + 1 == items.len() {
                parts.push(start..index + 1);
                (start, fresh, repeated) = (index + 1, 0, 0);
            }
        }
        parts
    }
}
