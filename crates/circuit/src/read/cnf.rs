//! DIMACS CNF, with its weights and variable names.

use super::Weights;
use super::words::{Record, is, lines, number, unexpected};
use crate::model::{check_variables, variable_of};
use crate::{Error, Result};

/// A formula in conjunctive normal form. [`Cnf::compile`] turns it into a circuit.
#[derive(Clone, Debug, Default)]
pub struct Cnf {
    variables: u32,
    /// Each clause ends with 0.
    literals: Vec<i32>,
    weights: Weights,
    /// One for every variable, or none.
    names: Vec<String>,
}

#[derive(Default)]
struct Reader {
    cnf: Cnf,
    declared_clauses: Option<usize>,
    names: Vec<(u32, String)>,
    has_support: bool,
}

impl Cnf {
    /// A formula without clauses over the variables `1..=variables`.
    pub fn new(variables: u32) -> Result<Self> {
        check_variables(variables)?;
        Ok(Self { variables, ..Self::default() })
    }

    /// Requires that one of `literals` holds. They are DIMACS numbers.
    pub fn add_clause(&mut self, literals: &[i32]) -> Result<()> {
        literals.iter().try_for_each(|&literal| variable_of(literal, self.variables).map(drop))?;
        self.literals.extend(literals.iter().chain(&[0]));
        Ok(())
    }

    /// Reads DIMACS text. A wrong clause count in its header is common, and only draws a warning.
    pub fn parse(text: &str) -> Result<Self> {
        let mut reader = Reader::default();
        let mut records = lines(text)?;
        // SATLIB's files end with a `%` line and a stray 0.
        let mut body = records.by_ref().take_while(|record| record.head != "%");
        let last_line = body.try_fold(0, |_, record| {
            let line = record.line;
            record.read(|record| reader.add(record)).map(|()| line)
        })?;
        for record in records.filter(|record| !record.is_comment()) {
            if let Some(word) = [record.head].into_iter().chain(record.rest).find(|&w| w != "0") {
                return Err(unexpected("the end of the file after `%`", word).at(record.line));
            }
        }
        let Reader { mut cnf, declared_clauses, mut names, has_support } = reader;
        let declared = declared_clauses.ok_or(Error::Missing("the `p cnf` header"))?;
        cnf.weights = Weights::parse(text)?;
        let found = cnf.clauses().count();
        if cnf.literals.last().is_some_and(|&last| last != 0) {
            if found != declared {
                return Err(Error::Missing("the last clause's closing 0").at(last_line));
            }
            cnf.literals.push(0);
        }
        if found != declared {
            tracing::warn!("the header declares {declared} clauses, but the file holds {found}");
        }
        if has_support {
            tracing::warn!("`c ind` lines are comments here: models are over all the variables");
        }
        names.sort_unstable();
        if names.iter().map(|name| name.0).eq(1..=cnf.variables) {
            cnf.names = names.into_iter().map(|name| name.1).collect();
        }
        Ok(cnf)
    }

    /// The number of declared variables, whether a clause mentions them or not.
    pub fn variables(&self) -> u32 {
        self.variables
    }

    /// Each clause's literals.
    pub fn clauses(&self) -> impl Iterator<Item = &[i32]> {
        let clauses = self.literals.split_inclusive(|&literal| literal == 0);
        clauses.map(|clause| clause.strip_suffix(&[0]).unwrap_or(clause))
    }

    /// The weights that the text gave.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The names from `c VARIABLE NAME` lines, if every variable has one. Otherwise none.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

impl Reader {
    fn add(&mut self, record: &mut Record) -> Result<()> {
        if record.is_comment() {
            let first = record.rest.next().unwrap_or_default();
            self.has_support |= is(first, "ind");
            // Feature models mark auxiliary variables with `$`.
            if let Ok(variable) = first.trim_end_matches('$').parse() {
                self.names.push((variable, record.rest.by_ref().collect::<Vec<_>>().join(" ")));
            }
        } else if record.letter() == Some(b'p') {
            return self.add_header(record);
        } else if record.letter() != Some(b'w') {
            self.declared_clauses.ok_or_else(|| unexpected("the `p cnf` header", record.head))?;
            for word in [record.head].into_iter().chain(&mut record.rest) {
                let literal = number(word, "a clause's literal")?;
                if literal != 0 {
                    variable_of(literal, self.cnf.variables)?;
                }
                self.cnf.literals.push(literal);
            }
        }
        record.rest.by_ref().for_each(drop);
        Ok(())
    }

    fn add_header(&mut self, record: &mut Record) -> Result<()> {
        if self.declared_clauses.is_some() {
            return Err(Error::Unsupported("the file has a second `p` header"));
        }
        match record.word("`cnf`")? {
            kind if is(kind, "cnf") => {}
            kind => return Err(unexpected("`cnf`", kind)),
        }
        self.cnf = Cnf::new(record.number("the variable count")?)?;
        self.declared_clauses = Some(record.number("the clause count")?);
        Ok(())
    }
}
