//! Reading CSV, linking spans, and self time.

use std::assert_matches;
use std::fmt::Write;

use gpu_core::Backend;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tracedebug::{Columns, Reader, Spans};

use crate::inputs::{self, analyze, refusal, self_us};

const HEADER: &str = "trace_id,span_id,parent_id,service,operation,start_us,duration_us\n";
const ROWS: &str = "a1,1,,web,GET /,100,50\na1,2,1,db,query,110,20\nb2,1,,web,GET /cart,300,7\n";

fn read(text: &str) -> Spans {
    inputs::read(&[text])
}

fn files(bodies: &[&str]) -> Spans {
    inputs::read(&bodies.iter().map(|rows| format!("{HEADER}{rows}")).collect::<Vec<_>>())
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
            format!("1,{id},{parent},s{id},o,{start},{length}\n")
        };
        let read = files(&[&spans.iter().map(line).collect::<String>()]);
        assert_eq!(read.stats().records, 8);
        for event in read.events() {
            let [id, _, start, length] = spans[event.entity as usize];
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
    assert!(refusal(format!("{HEADER}{rows}1,2\n")).starts_with("line 100003:"));
}

#[test]
fn order_split_and_duplicates_leave_the_case_file_alone() {
    let expected = analyze(&Backend::cpu(), files(&[ROWS])).to_json();
    let mut rows: Vec<&str> = ROWS.split_inclusive('\n').cycle().take(5).collect();
    for seed in 0..10 {
        rows.shuffle(&mut SmallRng::seed_from_u64(seed));
        let spans = files(&rows);
        assert_eq!((self_us(&spans), spans.stats().duplicates), (vec![30, 20, 7], 2));
        assert_eq!(analyze(&Backend::cpu(), &spans).to_json(), expected);
        assert_eq!(analyze(&Backend::cpu(), spans).to_json(), expected);
    }
}

#[test]
fn a_crowded_bucket_links_like_any_other() {
    let trace = |id: u64| format!("{id:x},1,,a,x,{id},9\n{id:x},2,1,b,x,{},4\n", id + 1);
    let rows = |last: u64| (1..=last).map(trace).collect::<String>();
    // Copies crowd the buckets of ten traces, and change nothing else.
    let (even, crowded) = (files(&[&rows(9000)]), files(&[&rows(9000), &rows(10).repeat(200)]));
    assert_eq!((crowded.stats().duplicates, crowded.stats().self_time_ns), (4000, 9000 * 9000));
    assert!(crowded == even && crowded.events() == even.events());
}

#[test]
fn a_large_trace_with_a_repeated_id_keeps_its_parents() {
    let children: String = (2..5002).map(|id| format!("1,{id:x},1,b,x,{},1\n", 2 * id)).collect();
    let stats = files(&["1,1,,a,x,0,20000\n1,2,1,c,x,15000,7\n", &children]).stats();
    assert_eq!((stats.repeated_ids, stats.orphans, stats.self_time_ns), (1, 0, 20_000_000));
}

#[test]
fn every_column_reaches_the_digest() {
    let digest = |rows: &str| analyze(&Backend::cpu(), files(&[rows])).digest();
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
    assert_eq!(Reader::new().read(text.as_bytes()).unwrap().unused_columns, ["host"]);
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
        format!("[export]\n{clean}"),
        format!("Export of 3 May\n\n# by service, operation\n{clean}"),
        format!("{}{ROWS}", HEADER.to_uppercase().replace('_', " ")),
    ] {
        assert_eq!(read(&text), read(&clean), "{text:?}");
    }
    let wide: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(inputs::read(&[wide]), read(&clean));
    assert_eq!(files(&["1,1,,a,\"x,\ny\",0,1\n"]).operations(), ["x,\ny"]);
}

#[test]
fn a_duration_may_have_an_exponent() {
    let spans = |duration: &str| inputs::read(&[format!("{HEADER}1,1,,a,x,5,{duration}\n")]);
    for (short, long) in [("1e+05", "100000"), ("2.5E3", "2500"), ("7e-03", "0.007")] {
        assert_eq!(spans(short), spans(long));
    }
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
        ("1,1,,a,x,5,-1e3", "`duration_us` is \"-1e3\""),
        ("1,1,,a,x,5,nan", "`duration_us` is \"nan\""),
        ("1,1,,a,x,5,99999999999999", "a span lasts"),
        ("1,0123456789abcde@,,a,x,5,5", "`span_id` is"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let refusal = refusal(format!("{HEADER}{ROWS}\n{row}\n").replace('\n', line_end));
            assert!(refusal.starts_with(&format!("line 6: {message}")), "{refusal}");
        }
    }
    assert_eq!(
        refusal(HEADER.replace("start_us", "start_ms")),
        "line 1: the header has no column `start_us`"
    );
    assert_eq!(
        refusal(format!("\nservice,{HEADER}")),
        "line 2: the header has two columns `service`"
    );
    assert!(refusal("").contains("empty") && refusal(ROWS).contains("no header"));
}

#[test]
fn other_layouts_are_read_by_mapping() {
    let mapping = "trace=T,span=S,parent=P,operation=Op,start=At:s,end=Until:ms,error=Code";
    let reader = Reader::new().with_columns(Some(mapping.parse().unwrap()));
    let text = "T,S,P,Service,Op,At,Until,Code\n\
                a1,1,,web,GET /,1970-01-01T01:00:00.0001+01:00,0.150,200\n\
                00000000-0000-0000-0000-0000000000a1,2,1,db,query,1970-01-01 00:00:00.00011,0.13,OK\n";
    reader.read(text.as_bytes()).unwrap();
    reader.read(format!("{HEADER}b2,1,,web,GET /cart,300,7").as_bytes()).unwrap();
    assert_eq!(reader.finish().unwrap(), files(&[ROWS]));
    for wrong in ["start=At", "start=At:days", "colour=red", "trace", "trace="] {
        assert!(wrong.parse::<Columns>().is_err(), "{wrong}");
    }
}

#[test]
fn quoted_line_ends_survive_any_cut_into_blocks() {
    let row =
        |i: u64| format!("{i:x},1,,a,\"x\n\"\"{}\n\",{i},{}\n", "y".repeat(i as usize % 7), i % 9);
    let text = HEADER.to_owned() + &(1..=60_000).map(row).collect::<String>();
    let spans = read(&text);
    assert_eq!(self_us(&spans), (1..=60_000).map(|i| i % 9).collect::<Vec<_>>());
    assert!(refusal(format!("{text}1,2\n")).starts_with("line 180002:"));

    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, format!("\u{feff}{text}")).unwrap();
    let reader = Reader::new();
    reader.read_file(&path.reopen().unwrap()).unwrap();
    assert!(reader.finish().unwrap() == spans);
}

#[test]
fn a_million_names_with_ids_are_a_few_operations_in_any_order() {
    let row = |i: u64| {
        let id = i.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let name = match i % 3 {
            0 => format!("GET /v1/users/{i}/cart"),
            1 => format!("job {:08x}-{:04x}-4abc-beef-{:012x}", id >> 32, id as u16, id >> 16),
            _ => format!("load order{i:03}"),
        };
        format!("{:x},1,,a,{name},{i},1\n", i + 1)
    };
    let forward = files(&[&(0..1_000_000).map(row).collect::<String>()]);
    assert_eq!(forward.operations(), ["GET /v1/users/#/cart", "job #", "load #"]);
    let backward = files(&[&(0..1_000_000).rev().map(row).collect::<String>()]);
    assert_eq!(backward.digest(), forward.digest());
}

#[test]
fn too_many_names_without_digits_are_cut_alike_in_any_order() {
    let row = |i: u32| {
        let word: String =
            (0..5).map(|place| char::from(b'g' + (i >> (4 * place) & 15) as u8)).collect();
        format!("{:x},1,,a,GET /profiles/{word},{i},1\n", i + 1)
    };
    let forward = files(&[&(0..40_000).map(row).collect::<String>()]);
    assert!(forward.operations_were_shortened());
    assert_eq!(forward.operations().len(), 256);
    assert!(files(&[&(0..40_000).rev().map(row).collect::<String>()]) == forward);
}

#[test]
fn limits_stop_the_reading() {
    let rows = |service: fn(u32) -> u32| -> String {
        (1..40_000).map(|i| format!("{i:x},1,,s{},x,{i},1\n", service(i))).collect()
    };
    assert!(refusal(format!("{HEADER}{}", rows(|i| i))).contains("more services than the limit"));
    let reader = Reader::new().with_memory_limit(Some(1 << 20));
    let refused = reader.read(format!("{HEADER}{}", rows(|_| 0)).as_bytes());
    assert_matches!(refused, Err(tracedebug::Error::Backend(gpu_core::Error::OutOfMemory(_))));
    assert_matches!(reader.finish(), Err(tracedebug::Error::Incomplete));
}
