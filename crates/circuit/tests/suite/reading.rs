//! The readers: what they accept, and how they refuse the rest.

use std::assert_matches;

use circuit::{Circuit, Cnf, CountOptions, Error, Weights, vtree_variables};
use gpu_core::Backend;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::evaluate;
use crate::reference::{Formula, assert_close, assert_ln_close, random_weights};

/// Slashes stand for line ends.
fn parse(text: &str, variables: Option<u32>) -> Result<Circuit, Error> {
    Circuit::parse(&text.replace(" / ", "\n"), variables)
}

fn count(text: &str, variables: Option<u32>) -> f64 {
    let circuit = parse(text, variables).unwrap();
    let ones = vec![1.0; 2 * circuit.variables() as usize];
    evaluate(&Backend::cpu(), &circuit, 1, &ones).ln_z()[0].exp().round()
}

fn row(text: &str, variables: u32) -> Result<Vec<f64>, Error> {
    Weights::parse(&text.replace(" / ", "\n"))?.row(variables)
}

const D4: &str = "o 1 0 / o 2 0 / t 3 0 / 2 3 2 0 / 1 3 1 0 / 1 2 -1 0";
const C2D: &str = "nnf 5 4 3 / L 1 / L -1 / L 2 / A 2 1 2 / O 1 2 0 3";
const SDD: &str = "sdd 5 / L 7 0 1 / L 3 0 -1 / L 4 2 2 / T 5 / D 0 1 2 7 5 3 4";

#[test]
fn every_format_counts_free_and_unsmoothed_variables() {
    assert_eq!(count(D4, Some(3)), 6.0);
    assert_eq!(count(C2D, None), 6.0);
    assert_eq!(count(SDD, Some(3)), 6.0);
    assert_eq!(count("f 1 0", Some(4)), 0.0);
    assert_eq!(count("o 1 0 / t 2 0 / 1 2 0", Some(4)), 16.0);
    assert_eq!(count("nnf 1 0 0 / A 0", None), 1.0);
    assert_eq!(count("nnf 1 0 2 / O 0 0", None), 0.0);
    assert_eq!(vtree_variables("c tree\nvtree 3\nL 0 2\nL 2 1\nI 1 0 2\n").unwrap(), 2);
}

#[test]
fn case_spacing_comments_and_line_ends_do_not_matter() {
    for text in [D4, C2D, SDD] {
        for end in ["\r\n", "\r", " \n\n", "\nc a remark\n"] {
            let text = format!("c title{end}{}{end}", text.replace(" / ", end)).replace(' ', " \t");
            assert_eq!(count(&text.to_uppercase(), Some(3)), 6.0);
            assert_eq!(count(&text.to_lowercase(), Some(3)), 6.0);
        }
    }
}

#[test]
fn random_formulas_survive_both_formats_with_d4_lines_in_any_order() {
    let mut rng = SmallRng::seed_from_u64(1);
    for _ in 0..100 {
        let formula = Formula::random(&mut rng, 8);
        let (mut d4, mut c2d) = (Vec::new(), Vec::new());
        formula.d4(&mut d4);
        d4.shuffle(&mut rng);
        formula.c2d(&mut c2d);
        let weights = random_weights(&mut rng, 16, false);
        let (ln_z, marginals) = formula.enumerate(&weights);
        for text in [d4.join("\n"), format!("nnf {} 0 8\n{}", c2d.len(), c2d.join("\n"))] {
            let found = evaluate(&Backend::cpu(), &parse(&text, Some(8)).unwrap(), 1, &weights);
            assert_ln_close(found.ln_z()[0], ln_z);
            assert_close(found.literals(0), &marginals);
        }
    }
}

#[test]
fn a_missing_variable_count_is_never_guessed() {
    for text in [D4, SDD] {
        assert_matches!(parse(text, None), Err(Error::UnknownVariableCount { largest: 2 }));
    }
}

#[test]
fn bad_circuits_are_refused_with_line_and_cause() {
    for (text, message) in [
        ("", "the circuit is missing"),
        ("p cnf 3 1 / 1 0", "this is a CNF formula"),
        ("./run -j 2nnf 1 0 3 / A 0", "line 1: expected a `p cnf`, `nnf` or `sdd` header"),
        ("o 1 0 / t 2 0 / 1 2 1 -1 0", "line 3: the circuit is not decomposable"),
        ("o 1 0 / t 2 0 / 1 2 2 2 0", "share variable 2"),
        ("a 1 0 / t 2 0 / 1 2 1 3 0 / 1 2 -3 0", "line 1: the circuit is not decomposable"),
        ("o 1 0 / t 2 0 / 1 2 1 0 / 1 2 2 0", "line 1: the circuit is not deterministic"),
        ("o 1 0 / t 2 0 / 1 2 0 / 1 2 0", "line 1: the circuit is not deterministic"),
        ("o 1 0 / t 2 0 / 1 2 1 2 0 / 1 2 1 3 0", "line 1: the circuit is not deterministic"),
        ("o 1 0 / 1 7 0", "line 2: node 7 is not declared"),
        ("t 2 0", "node 1 is not declared"),
        ("o 1 0 / o 2 0 / 1 2 0 / 2 1 0", "line 4: node 1 lies on a cycle"),
        ("o 1 0 / a 1 0", "line 2: node 1 is declared twice"),
        ("t 1 0 / t 2 0 / 1 2 0", "line 3: node 1 is a constant"),
        ("o 1 0 / t 2 0", "line 1: node 1 has no arcs"),
        ("o 1 0 / t 2 0 / 1 2 1", "line 3: a literal or the closing 0 is missing"),
        ("o 1 0 / t 2 0 / 1 2 1 0 2", "line 3: expected the end of the line, found `2`"),
        ("o 1 0 / t 2 0 / 1 2 4 0", "line 3: literal 4 names none of the 3 variables"),
        ("o 1 0 / t 2 0 / 1 2 -2147483648 0", "line 3: literal -2147483648 names none"),
        (
            "nnf 4000000000 0 3 / L 1",
            "line 1: the header declares 4000000000 nodes, but the file holds 1",
        ),
        ("nnf 1 0 4 / L 1", "line 1: the file declares 4 variables, but 3 were expected"),
        ("nnf 1 0 3 / L 0", "line 2: literal 0"),
        ("nnf 2 0 3 / L 1 / A 1 1", "line 3: node 1 is not declared"),
        ("nnf 2 0 3 / L 1 / A 4000000000 0", "line 3: a child's id is missing"),
        ("nnf 3 0 3 / L 1 / L -1 / A 2 0 1", "line 4: the circuit is not decomposable"),
        ("sdd 2 / T 1", "line 1: the header declares 2 nodes"),
        ("sdd 1 / D 0 0 1 1 2", "line 2: node 1 is not declared"),
    ] {
        let error = parse(text, Some(3)).unwrap_err().to_string();
        assert!(error.contains(message), "`{text}` gave: {error}");
    }
    let error = parse("nnf 1 0 4000000000 / A 0", None).unwrap_err();
    assert!(error.to_string().contains("exceed the limit"));
}

#[test]
fn a_text_that_threads_share_gives_its_value_or_its_first_fault() {
    const VARIABLES: u32 = 300_000;
    let mut lines = vec!["a 1 0".to_owned(), "t 2 0".to_owned()];
    lines.extend((1..=VARIABLES).map(|v| if v > 3 { format!("1 2 -{v} 0 ") } else { "c".into() }));
    for end in ["\n", "\r\n", "\r"] {
        let mut lines = lines.clone();
        let circuit = Circuit::parse(&lines.join(end), Some(VARIABLES)).unwrap();
        assert_eq!(circuit.count(&CountOptions::default()).unwrap().models, 8u8.into());
        for line in [299_999, 20_000, 10_000] {
            lines[line - 1] = "1 2 x 0".into();
            let error = Circuit::parse(&lines.join(end), Some(VARIABLES)).unwrap_err().to_string();
            assert!(error.starts_with(&format!("line {line}: expected a literal")), "{error}");
        }
    }
}

#[test]
fn a_file_cut_at_any_line_is_refused() {
    for text in [C2D, SDD, "o 1 0 / o 2 0 / t 3 0 / 2 3 1 0 / 2 3 -1 2 0 / 1 2 0"] {
        for (cut, _) in text.match_indices(" / ") {
            assert!(parse(&text[..cut], Some(3)).is_err(), "{}", &text[..cut]);
        }
    }
}

#[test]
fn damaged_text_gives_an_error_or_a_probability() {
    let mut rng = SmallRng::seed_from_u64(2);
    for text in [D4, C2D, SDD].into_iter().cycle().take(6000) {
        let mut bytes = text.replace(" / ", "\n").into_bytes();
        for _ in 0..rng.random_range(1..3) {
            let at = rng.random_range(0..bytes.len());
            bytes[at] = b"0123- \naot"[rng.random_range(0..10)];
        }
        if let Ok(circuit) = Circuit::parse(str::from_utf8(&bytes).unwrap(), Some(3)) {
            assert!(evaluate(&Backend::cpu(), &circuit, 1, &[0.5; 6]).ln_z()[0] <= 0.0);
        }
    }
}

#[test]
fn weights_follow_each_syntax() {
    let competition = "p cnf 4 1 / c p weight 1 2 0 / c p weight -1 3e0 0 / 1 0 / \
                       c p weight -2 1/4 0 / C P WEIGHT 3 0.0e5";
    assert_eq!(row(competition, 4).unwrap(), [2.0, 3.0, 0.75, 0.25, 0.0, 1.0, 1.0, 1.0]);
    assert_eq!(row("w 1 0.25 / w\t2\t-1", 3).unwrap(), [0.25, 0.75, 1.0, 1.0, 0.5, 0.5]);
    assert_eq!(Weights::parse("p cnf 7 0").unwrap().variables(), Some(7));
}

#[test]
fn bad_weights_are_refused_with_line_and_cause() {
    for (text, message) in [
        ("c only a remark", "`c p weight LITERAL WEIGHT 0` is missing"),
        ("1 0.5", "line 1: expected `c p weight"),
        ("p cnf 2 0 / 1 0.5", "line 2: expected a clause's literal"),
        ("c p weight 3 0.5 0", "line 1: literal 3 names none of the 2 variables"),
        ("c p weight 1 2 0", "line 1: literal 1 has weight 2 but its negation has none"),
        ("c p weight 1 0.5 0 / c p weight 1 0.6 0", "line 2: literal 1 already has"),
        ("c p weight 1 0.5 0.5", "line 1: expected the closing 0"),
        ("c p weigth 1 0.5 0", "line 1: expected `weight`"),
        ("p cnf 2 0 / c weights 0.3 0.7 1 1", "line 2: expected `c p weight"),
        ("c p show 1 0", "line 1: projected counting"),
        ("w 1 0.5 / c p weight 2 0.5 0", "line 2: `w` and `c p weight` lines are mixed"),
        ("w 1 1.5", "line 1: expected a probability"),
        ("w -1 0.5", "line 1: `w` lines take variables"),
        ("p cnf 3 0", "the file declares 3 variables, but 2 were expected"),
    ] {
        let error = row(text, 2).unwrap_err().to_string();
        assert!(error.contains(message), "`{text}` gave: {error}");
    }
    for weight in ["-0.5", "nan", "inf", "1e-400", "1e400", "1/0", "0/0", "0,5", "1e-320/1e-320"] {
        let error = row(&format!("c p weight 1 {weight} 0"), 2).unwrap_err().to_string();
        assert!(error.starts_with("line 1: expected a weight"), "{weight} gave: {error}");
    }
}

#[test]
fn dimacs_is_read_as_people_write_it() {
    for text in [
        "p cnf 4 2 / 1 -2 0 / 3 0",
        "c---- / c p cnf 9 9 / P\tCNF\t4\t2\r / 1\t-2\t0\r /  / 3\t0\r",
        "p cnf 4 2 / 1 / c between / -2 0 3 / 0",
        "p cnf 4 720 / w 1 0.5 / 1 -2 0 3 0",
        "p cnf 4 2 / c ind 1 0 / 1 -2 0 / 3",
        "p cnf 4 2 / 1 -2 0 / 3 0 / % / 0",
    ] {
        let cnf = Cnf::parse(&text.replace(" / ", "\n")).unwrap();
        assert_eq!(
            (cnf.variables(), cnf.clauses().collect()),
            (4, vec![&[1, -2][..], &[3]]),
            "{text}"
        );
    }
    assert_eq!(Cnf::parse("c 2$ b c\nc 1 a\np cnf 2 0").unwrap().names(), ["a", "b c"]);
    assert!(Cnf::parse("c 2 clauses follow\np cnf 2 0").unwrap().names().is_empty());
}

#[test]
fn bad_dimacs_is_refused_with_line_and_cause() {
    for (text, message) in [
        ("c nothing", "the `p cnf` header is missing"),
        ("1 2 0", "line 1: expected the `p cnf` header"),
        ("p wcnf 2 1 / 5 1 2 0", "line 1: expected `cnf`"),
        ("p cnf 4000000000 0", "line 1: 4000000000 variables exceed"),
        ("p cnf 2 1 / p cnf 2 1", "line 2: the file has a second"),
        ("p cnf 2 1 / 1 3 0", "line 2: literal 3 names none"),
        ("p cnf 2 1 / x 1 2 0", "line 2: expected a clause's literal"),
        ("p cnf 2 5 / 1 0 / 1 2", "line 3: the last clause's closing 0 is missing"),
        ("p cnf 2 1 / 1 0 / c p show 1 0", "line 3: projected counting"),
        ("p cnf 2 1 / c p weight 1 -0.5 0 / 1 0", "line 2: expected a weight"),
        ("p cnf 2 1 / c p weight 1 NaN 0 / 1 0", "line 2: expected a weight"),
    ] {
        let error = Cnf::parse(&text.replace(" / ", "\n")).unwrap_err().to_string();
        assert!(error.contains(message), "`{text}` gave: {error}");
    }
}
