//! Lowers part of a graph to a straight-line program that both backends run on each row.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, Input, Node, ZERO};

/// The result of the operation at this position.
pub(crate) type Value = u32;

/// Values are reduced words, except those called *wide*, which are 64-bit sums.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// One of the program's constants.
    Constant(u32),
    /// One of the program's inputs, so many rows on in the order of steps.
    Load {
        input: u32,
        offset: u32,
    },
    /// The first operand in the first half of the rows, and the second in the rest.
    Halves(Value, Value),
    Add(Value, Value),
    Sub(Value, Value),
    Mul(Value, Value),
    /// A word as a wide value.
    Widen(Value),
    /// A wide value, or zero, plus a product.
    MulAdd(Option<Value>, Value, Value),
    /// A congruent wide value below 3 · 2³², which leaves room for four more products.
    Shrink(Value),
    /// A wide value as a word.
    Reduce(Value),
    Store {
        output: u32,
        value: Value,
    },
    /// Raises the flag for `item` in the rows where the value is not zero.
    Check {
        item: u32,
        value: Value,
    },
}

impl Op {
    pub(crate) fn operands(self) -> impl Iterator<Item = Value> {
        let operands = match self {
            Self::Constant(_) | Self::Load { .. } => [None; 3],
            Self::Halves(a, b) | Self::Add(a, b) | Self::Sub(a, b) | Self::Mul(a, b) => {
                [Some(a), Some(b), None]
            }
            Self::MulAdd(sum, a, b) => [sum, Some(a), Some(b)],
            Self::Widen(value)
            | Self::Shrink(value)
            | Self::Reduce(value)
            | Self::Store { value, .. }
            | Self::Check { value, .. } => [Some(value), None, None],
        };
        operands.into_iter().flatten()
    }
}

/// The operations do not depend on the constants' values, so that one compiled kernel serves every
/// proof of an AIR, whatever its challenges.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) ops: Vec<Op>,
    pub(crate) constants: Vec<u32>,
    pub(crate) inputs: Vec<Input>,
}

/// What a program is to do, in order.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Task {
    /// Computes a value now that a later task needs, so that its operands need not be kept.
    Compute(Id),
    Store(Id, usize),
    Check(Id, usize),
}

/// How far a node has been computed. A node with one user is not reduced if that user adds it.
#[derive(Debug, Clone, Copy)]
enum Form {
    Word(Value),
    Product(Value, Value),
    /// A wide value, and the products added since it was last small.
    Sum(Value, u8),
}

struct Lowering<'a> {
    graph: &'a Graph,
    offset_scale: u32,
    program: Program,
    users: FxHashMap<Id, u32>,
    forms: FxHashMap<Id, Form>,
    inputs: FxHashMap<Input, u32>,
}

impl Graph {
    /// The program for `tasks`, on a domain with `offset_scale` points per step of the trace.
    pub(crate) fn lower(&self, tasks: &[Task], offset_scale: u32) -> Program {
        let mut users = FxHashMap::default();
        let results = tasks.iter().filter_map(|task| match *task {
            Task::Compute(_) => None,
            Task::Store(id, _) | Task::Check(id, _) => Some(id),
        });
        let mut stack: Vec<Id> = results.collect();
        while let Some(id) = stack.pop() {
            let count = users.entry(id).or_insert(0);
            *count += 1;
            stack.extend(self.node(id).operands().filter(|_| *count == 1).into_iter().flatten());
        }
        let (program, forms, inputs) = Default::default();
        let mut lowering = Lowering { graph: self, offset_scale, program, users, forms, inputs };
        tasks.iter().for_each(|&task| lowering.task(task));
        lowering.program
    }
}

impl Lowering<'_> {
    fn task(&mut self, task: Task) {
        let (Task::Compute(id) | Task::Store(id, _) | Task::Check(id, _)) = task;
        if !self.users.contains_key(&id) || matches!(task, Task::Check(ZERO, _)) {
            return;
        }
        self.compute(id);
        let op = match task {
            Task::Compute(_) => return,
            Task::Store(_, output) => Op::Store { output: output as u32, value: self.word(id) },
            Task::Check(_, item) => Op::Check { item: item as u32, value: self.word(id) },
        };
        self.emit(op);
    }

    /// Emits what `root` needs, depth first and without recursion.
    fn compute(&mut self, root: Id) {
        let mut stack = vec![root];
        while let Some(&id) = stack.last() {
            let mut operands = self.graph.node(id).operands().into_iter().flatten();
            if let Some(missing) = operands.find(|operand| !self.forms.contains_key(operand)) {
                stack.push(missing);
                continue;
            }
            stack.pop();
            if !self.forms.contains_key(&id) {
                let form = self.form(self.graph.node(id));
                self.forms.insert(id, form);
                if self.users[&id] > 1 {
                    self.word(id);
                }
            }
        }
    }

    fn form(&mut self, node: Node) -> Form {
        let op = match node {
            Node::Constant(value) => {
                self.program.constants.push(value.0);
                Op::Constant(self.program.constants.len() as u32 - 1)
            }
            Node::Load(input, offset) => {
                let input = *self.inputs.entry(input).or_insert_with(|| {
                    self.program.inputs.push(input);
                    self.program.inputs.len() as u32 - 1
                });
                Op::Load { input, offset: offset.wrapping_mul(self.offset_scale) }
            }
            Node::Halves(a, b) => Op::Halves(self.word(a), self.word(b)),
            Node::Sub(a, b) => Op::Sub(self.word(a), self.word(b)),
            Node::Mul(a, b) => return Form::Product(self.word(a), self.word(b)),
            Node::Add(a, b) => match (self.forms[&a], self.forms[&b]) {
                (sum, Form::Product(x, y)) | (Form::Product(x, y), sum) => {
                    return self.mul_add(sum, x, y);
                }
                _ => Op::Add(self.word(a), self.word(b)),
            },
        };
        Form::Word(self.emit(op))
    }

    fn mul_add(&mut self, sum: Form, x: Value, y: Value) -> Form {
        let (sum, products) = match sum {
            Form::Word(word) => (self.emit(Op::Widen(word)), 0),
            Form::Product(a, b) => (self.emit(Op::MulAdd(None, a, b)), 1),
            Form::Sum(sum, 4) => (self.emit(Op::Shrink(sum)), 0),
            Form::Sum(sum, products) => (sum, products),
        };
        Form::Sum(self.emit(Op::MulAdd(Some(sum), x, y)), products + 1)
    }

    /// Finishes a computed node.
    fn word(&mut self, id: Id) -> Value {
        let word = match self.forms[&id] {
            Form::Word(word) => word,
            Form::Product(a, b) => self.emit(Op::Mul(a, b)),
            Form::Sum(sum, _) => self.emit(Op::Reduce(sum)),
        };
        self.forms.insert(id, Form::Word(word));
        word
    }

    fn emit(&mut self, op: Op) -> Value {
        self.program.ops.push(op);
        self.program.ops.len() as Value - 1
    }
}
