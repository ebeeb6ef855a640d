//! Writes d4's format.

use std::io::Write;

use crate::model::{Gate, dimacs};
use crate::{Circuit, Node, Result};

const ROOT: u32 = 1;
const TRUE: u32 = 2;
/// Readers expect literals on arcs, so conjunctions are spelled out at each use. One that is shared
/// and has more factors than this gets a node instead, which bounds the file's growth.
const MAX_REPEATED_FACTORS: u32 = 1024;

struct Writer<'a, W> {
    gates: &'a [Gate],
    out: W,
    /// By node. Zero for what is spelled out on arcs.
    ids: Vec<u32>,
    last_id: u32,
}

impl Circuit {
    /// Writes the circuit, which must have one root, in d4's format. `out` should be buffered.
    ///
    /// Nodes are declared before they are used, and children's arcs come first. The format has no
    /// place for the variable count.
    pub fn write_d4(&self, mut out: impl Write) -> Result<()> {
        let root = self.only_root()?;
        if root == Node::FALSE {
            return Ok(writeln!(out, "f {ROOT} 0")?);
        }
        writeln!(out, "o {ROOT} 0\nt {TRUE} 0")?;
        let uses = self.uses(false);
        let mut writer =
            Writer { gates: &self.gates, out, ids: vec![0; uses.len()], last_id: TRUE };
        let mut factors = vec![1; uses.len()];
        for (node, gate) in self.reached(&uses) {
            match gate {
                Gate::Or { branches, .. } => writer.ids[node] = writer.gate(&branches)?,
                Gate::And([a, b]) => match factors[a.index()] + factors[b.index()] {
                    count if count > MAX_REPEATED_FACTORS && uses[node] > 1 => {
                        writer.ids[node] = writer.gate(&[Node(node as u32)])?;
                    }
                    count => factors[node] = count,
                },
                _ => {}
            }
        }
        writer.arc(ROOT, root)
    }
}

impl<W: Write> Writer<'_, W> {
    fn declare(&mut self, kind: char) -> Result<u32> {
        self.last_id += 1;
        writeln!(self.out, "{kind} {} 0", self.last_id)?;
        Ok(self.last_id)
    }

    /// An OR of `branches`.
    fn gate(&mut self, branches: &[Node]) -> Result<u32> {
        let id = self.declare('o')?;
        branches.iter().try_for_each(|&branch| self.arc(id, branch))?;
        Ok(id)
    }

    fn arc(&mut self, from: u32, to: Node) -> Result<()> {
        let (mut literals, mut targets, mut stack) = (Vec::new(), Vec::new(), vec![to]);
        while let Some(node) = stack.pop() {
            match (self.ids[node.index()], self.gates[node.index()]) {
                (0, Gate::Literal { variable, negated }) => {
                    literals.push(dimacs(variable, negated))
                }
                (0, Gate::And(children)) => stack.extend(children),
                (0, _) => {}
                (id, _) => targets.push(id),
            }
        }
        let target = match targets[..] {
            [] => TRUE,
            [only] => only,
            _ => {
                let and = self.declare('a')?;
                targets.iter().try_for_each(|target| writeln!(self.out, "{and} {target} 0"))?;
                and
            }
        };
        write!(self.out, "{from} {target}")?;
        literals.iter().try_for_each(|literal| write!(self.out, " {literal}"))?;
        Ok(writeln!(self.out, " 0")?)
    }
}
