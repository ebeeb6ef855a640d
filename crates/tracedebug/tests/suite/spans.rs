//! Reading CSV, linking spans, and self time.

use std::fmt::Write;

use gpu_core::Backend;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tracedebug::{Records, Spans};

use crate::inputs::analyze;

const HEADER: &str = "trace_id,span_id,parent_id,service,operation,start_us,duration_us\n";
const ROWS: &str = "a1,1,,web,GET /,100,50\na1,2,1,db,query,110,20\nb2,1,,web,GET /cart,300,7\n";

fn read(text: &str) -> Spans {
    Spans::new([Records::from_csv(text).unwrap()]).unwrap()
}

fn files(bodies: &[&str]) -> Spans {
    Spans::new(bodies.iter().map(|rows| Records::from_csv(&format!("{HEADER}{rows}")).unwrap()))
        .unwrap()
}

fn self_us(spans: &Spans) -> Vec<u64> {
    spans.events().iter().map(|event| event.latency_ns / 1000).collect()
}

fn refusal(text: &str) -> String {
    Records::from_csv(text).unwrap_err().to_string()
}

#[test]
fn overlapping_children_count_once() {
    let children: String = (2..7).map(|id| format!("1,{id},1,b,x,2,6\n")).collect();
    assert_eq!(self_us(&files(&["1,1,,a,x,0,10\n", &children])), [4, 6, 6, 6, 6, 6]);
}

#[test]
fn self_time_is_the_time_that_no_child_covers() {
    let mut rng = SmallRng::seed_from_u64(1);
    for _ in 0..200 {
        // Parents may be missing, later than their children, or in a cycle.
        let spans: Vec<[u64; 4]> = (1..=8)
            .map(|id| {
                [id, rng.random_range(0..10), rng.random_range(0..40), rng.random_range(0..30)]
            })
            .collect();
        let line = |[id, parent, start, length]: &[u64; 4]| {
            format!("1,{id},{parent},s,o,{start},{length}\n")
        };
        let read = files(&[&spans.iter().map(line).collect::<String>()]);
        assert_eq!(read.stats().records, 8);
        for event in read.events() {
            let [id, _, start, length] = spans[event.span as usize - 1];
            let covers =
                |c: &[u64; 4], t| c[1] == id && c[0] != id && (c[2]..c[2] + c[3]).contains(&t);
            let free = (start..start + length).filter(|&t| !spans.iter().any(|c| covers(c, t)));
            assert_eq!(event.latency_ns, 1000 * free.count() as u64);
        }
        let orphans = spans.iter().filter(|span| span[1] == 9 || span[1] == span[0]).count();
        assert_eq!(read.stats().orphans, orphans as u64);
    }
}

#[test]
fn one_parent_takes_100_000_children_across_chunks() {
    let mut rows = "1,1,,a,x,0,300000\n".to_owned();
    (0..100_000)
        .for_each(|i| writeln!(rows, "1,{:x},1,b{},x,{},2", i + 2, i / 30_000, 3 * i).unwrap());
    let spans = files(&[&rows]);
    assert_eq!(
        (self_us(&spans)[0], spans.stats().records, spans.stats().services),
        (100_000, 100_001, 5)
    );
    assert!(refusal(&format!("{HEADER}{rows}1,2\n")).starts_with("line 100003:"));
}

#[test]
fn order_split_and_duplicates_leave_the_case_file_alone() {
    let expected = analyze(&Backend::cpu(), &files(&[ROWS])).to_json();
    let mut rows: Vec<&str> = ROWS.split_inclusive('\n').cycle().take(5).collect();
    for seed in 0..10 {
        rows.shuffle(&mut SmallRng::seed_from_u64(seed));
        let spans = files(&rows);
        assert_eq!((self_us(&spans), spans.stats().duplicates), (vec![30, 20, 7], 2));
        assert_eq!(analyze(&Backend::cpu(), &spans).to_json(), expected);
    }
}

#[test]
fn every_column_reaches_the_digest() {
    let digest = |rows: &str| analyze(&Backend::cpu(), &files(&[rows])).digest();
    for (from, to) in
        [("b2,", "b3,"), ("a1,2", "a1,3"), ("db", "dc"), ("cart", "cars"), ("300", "301")]
    {
        assert_ne!(digest(&ROWS.replace(from, to)), digest(ROWS), "{from}");
    }
    // The parent's self time is 5 in both.
    assert_ne!(
        digest("1,1,,a,x,0,10\n1,2,1,b,x,5,20\n"),
        digest("1,1,,a,x,0,11\n1,2,1,b,x,5,20\n")
    );
}

#[test]
fn reused_ids_start_a_new_trace_but_late_children_do_not() {
    let spans = files(&[
        "1,1,,a,x,0,10\n1,2,1,b,x,2,3\n1,3,1,b,x,500,1\n",
        "1,1,,a,x,900,10\n1,2,1,b,x,901,8\n",
    ]);
    assert_eq!((self_us(&spans), spans.stats().traces), (vec![7, 3, 1, 2, 8], 2));
}

#[test]
fn pods_become_services() {
    let spans = read(
        "TraceID,SpanID,ParentID,PodName,OperationName,StartTimeUnixNano,EndTimeUnixNano,Duration\n\
         0123456789abcdef0123456789abcdef,a,root,order-api-7d9f8-x2x,/,1700000000000000001,1700000000000000900,0\n\
         0123456789ABCDEF0123456789ABCDEF,b,A,db,get,1700000000000000100,1700000000000000200,0\n",
    );
    assert_eq!(spans.services(), ["db", "order-api"]);
    assert_eq!((spans.stats().duration_ns, spans.stats().self_time_ns), (999, 899));
}

#[test]
fn errors_are_read_and_other_columns_reported() {
    let text = format!("{},host,Error\n1,1,,a,x,0,1,h,TRUE\n2,1,,a,x,0,1,h,\n", HEADER.trim());
    assert_eq!(Records::from_csv(&text).unwrap().unused_columns(), ["host"]);
    assert_eq!(read(&text).stats().errors, 1);
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = format!("{HEADER}{ROWS}");
    let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', "\",\""));
    for text in [
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', ", "),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",\n\n,,,,,,\n"),
        clean.lines().map(quoted).collect(),
        clean.trim().to_owned(),
        format!("\u{feff}{clean}"),
        format!("Export of 3 May\n\n# by service, operation\n{clean}"),
        format!("{}{ROWS}", HEADER.to_uppercase().replace('_', " ")),
    ] {
        assert_eq!(read(&text), read(&clean), "{text:?}");
    }
    assert_eq!(files(&["1,1,,a,\"x,\ny\",0,1\n"]).operations(), ["x,\ny"]);
}

#[test]
fn faults_name_line_column_and_value() {
    for (row, message) in [
        ("1,1,,a,x,5", "the row has 6 fields, but the header has 7"),
        ("1,1,,a,x,y,5,5", "the row has 8 fields"),
        ("g,1,,a,x,5,5", "`trace_id` is \"g\""),
        ("1,0,,a,x,5,5", "`span_id` is \"0\""),
        ("1,1,,,x,5,5", "`service` is \"\""),
        ("1,1,,a,x,1.7e15,5", "`start_us` is \"1.7e15\""),
        ("1,1,,a,x,1700000000000000000,5", "`start_us` is \"1700000000000000000\""),
        ("1,1,,a,x,5,-5", "`duration_us` is \"-5\""),
        ("1,1,,a,x,18446744073709551,5", "`duration_us` is \"5\""),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let refusal = refusal(&format!("{HEADER}{ROWS}\n{row}\n").replace('\n', line_end));
            assert!(refusal.starts_with(&format!("line 6: {message}")), "{refusal}");
        }
    }
    assert_eq!(
        refusal(&HEADER.replace("start_us", "start_ms")),
        "line 1: the header has no column `start_us`"
    );
    assert_eq!(
        refusal(&format!("\nservice,{HEADER}")),
        "line 2: the header has two columns `service`"
    );
    assert!(refusal("").contains("no header") && refusal(ROWS).contains("no header"));
}
