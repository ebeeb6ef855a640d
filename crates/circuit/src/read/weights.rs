//! Literal weights, in the model counting competition's syntax or in Cachet's.

use super::agree_on_variables;
use super::words::{Record, is, lines, unexpected};
use crate::model::variable_of;
use crate::{Error, Real, Result};

const A_WEIGHT: &str = "a weight: 0, or a decimal or fraction between 1e-307 and 1e308";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Syntax {
    Competition,
    Cachet,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    line: u32,
    literal: i32,
    weight: f64,
}

/// The weights in a weights file or a weighted CNF.
///
/// | Line | Meaning | Variables without a line |
/// |---|---|---|
/// | `c p weight LITERAL W 0` | `W`; a lone weight below 1 implies `1 - W` | 1 and 1 |
/// | `w VARIABLE P` | `P` and `1 - P`; `-1` means 1 and 1 | 0.5 and 0.5 |
#[derive(Clone, Debug, Default)]
pub struct Weights {
    variables: Option<u32>,
    syntax: Option<Syntax>,
    entries: Vec<Entry>,
}

impl Weights {
    /// Reads the weight lines. Under a `p cnf` header, clauses are passed over.
    pub fn parse(text: &str) -> Result<Self> {
        let mut weights = Self::default();
        lines(text)?.try_for_each(|record| record.read(|record| weights.add(record)))?;
        if weights.entries.is_empty() && weights.variables.is_none() {
            return Err(Error::Missing("a line of the form `c p weight LITERAL WEIGHT 0`"));
        }
        Ok(weights)
    }

    /// The variable count of the `p cnf` header, if there is one.
    pub fn variables(&self) -> Option<u32> {
        self.variables
    }

    /// One row of weights for an [`Evaluator`](crate::Evaluator). Of the default value, all ones.
    pub fn row(&self, variables: u32) -> Result<Vec<f64>> {
        if let Some(declared) = self.variables {
            agree_on_variables(declared, Some(variables))?;
        }
        let mut given = vec![[None::<&Entry>; 2]; variables as usize];
        for entry in &self.entries {
            let variable = variable_of(entry.literal, variables).map_err(|e| e.at(entry.line))?;
            let earlier = given[variable as usize][usize::from(entry.literal < 0)].replace(entry);
            if earlier.is_some_and(|earlier| earlier.weight != entry.weight) {
                return Err(Error::DuplicateWeight(entry.literal).at(entry.line));
            }
        }
        let unlisted = if self.syntax == Some(Syntax::Cachet) { 0.5 } else { 1.0 };
        let complement = |&Entry { line, literal, weight }| match weight {
            ..1.0 => Ok(1.0 - weight),
            _ => Err(Error::LoneWeight { literal, weight }.at(line)),
        };
        let mut row = Vec::with_capacity(2 * given.len());
        for pair in given {
            row.extend(match pair {
                [Some(yes), Some(no)] => [yes.weight, no.weight],
                [Some(yes), None] => [yes.weight, complement(yes)?],
                [None, Some(no)] => [complement(no)?, no.weight],
                [None, None] => [unlisted; 2],
            });
        }
        Ok(row)
    }

    fn add(&mut self, record: &mut Record) -> Result<()> {
        match record.letter() {
            _ if record.is_comment() => self.add_comment(record)?,
            Some(b'w') => self.add_cachet(record)?,
            Some(b'p') => {
                match record.word("`cnf`")? {
                    kind if is(kind, "cnf") || is(kind, "wcnf") => {}
                    kind => return Err(unexpected("`cnf`", kind)),
                }
                let declared = record.number("the variable count")?;
                self.variables = Some(agree_on_variables(declared, self.variables)?);
            }
            Some(b'%') => {}
            _ if self.variables.is_some() && record.head.parse::<i32>().is_ok() => {
                // A stray table of weights must not pass for clauses.
                if let Some(word) = record.rest.find(|word| word.parse::<i32>().is_err()) {
                    return Err(unexpected("a clause's literal", word));
                }
            }
            _ => return Err(unexpected("`c p weight LITERAL WEIGHT 0`", record.head)),
        }
        record.rest.by_ref().for_each(drop);
        Ok(())
    }

    fn add_comment(&mut self, record: &mut Record) -> Result<()> {
        match record.rest.next().unwrap_or_default() {
            word if is(word, "p") => {}
            // Other tools' weight lines must not pass for remarks.
            word if (is(word, "weight") || is(word, "weights"))
                && record.rest.next().is_some_and(|word| word.parse::<f64>().is_ok()) =>
            {
                return Err(unexpected("`c p weight LITERAL WEIGHT 0`", word));
            }
            _ => return Ok(()),
        }
        match record.word("`weight`")? {
            word if is(word, "weight") => {
                let literal = record.number("a literal")?;
                let weight = parse_weight(record.word("the weight")?)?;
                self.finish_line(record, Syntax::Competition, &[(literal, weight)])
            }
            word if is(word, "show") => {
                Err(Error::Unsupported("projected counting (`c p show`) is not supported"))
            }
            // A header that was commented out.
            word if is(word, "cnf") => Ok(()),
            word => Err(unexpected("`weight`", word)),
        }
    }

    fn add_cachet(&mut self, record: &mut Record) -> Result<()> {
        let literal: i32 = record.number("a variable")?;
        if literal < 0 {
            return Err(Error::Unsupported(
                "`w` lines take variables; weigh literals with `c p weight LITERAL WEIGHT 0`",
            ));
        }
        let [yes, no] = match record.word("the probability")? {
            word if word.parse() == Ok(-1.0) => [1.0; 2],
            word => match parse_weight(word)? {
                p @ ..=1.0 => [p, 1.0 - p],
                _ => return Err(unexpected("a probability or -1", word)),
            },
        };
        self.finish_line(record, Syntax::Cachet, &[(literal, yes), (-literal, no)])
    }

    fn finish_line(
        &mut self,
        record: &mut Record,
        syntax: Syntax,
        new: &[(i32, f64)],
    ) -> Result<()> {
        if *self.syntax.get_or_insert(syntax) != syntax {
            return Err(Error::Unsupported(
                "`w` and `c p weight` lines are mixed, and they differ on unlisted variables",
            ));
        }
        let line = record.line;
        self.entries.extend(new.iter().map(|&(literal, weight)| Entry { line, literal, weight }));
        record.close()?;
        record.end()
    }
}

/// Conditions one row of weights on `literals`, by giving their negations weight 0.
pub fn apply_evidence<T: Real>(row: &mut [T], literals: &[i32]) -> Result<()> {
    for &literal in literals {
        let variable = variable_of(literal, (row.len() / 2) as u32)? as usize;
        row[2 * variable + usize::from(literal > 0)] = T::zero();
    }
    Ok(())
}

/// Reads a decimal or a fraction. One that is negative, or that `f64` would round to zero or
/// infinity, is refused.
pub fn parse_weight(word: &str) -> Result<f64> {
    let (top, bottom) = word.split_once('/').unwrap_or((word, "1"));
    let is_zero = top.split(['e', 'E']).next().is_some_and(|digits| {
        !digits.contains(|digit: char| digit.is_ascii_digit() && digit != '0')
    });
    let in_range = |value: f64| value.is_normal() && value > 0.0;
    match (top.parse::<f64>(), bottom.parse::<f64>()) {
        (Ok(0.0), Ok(bottom)) if is_zero && in_range(bottom) => Ok(0.0),
        (Ok(top), Ok(bottom)) if [top, bottom, top / bottom].into_iter().all(in_range) => {
            Ok(top / bottom)
        }
        _ => Err(unexpected(A_WEIGHT, word)),
    }
}
