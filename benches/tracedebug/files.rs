//! From a cached file of 4.16 million real spans to the bytes of a case file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use benches::Case;
use gpu_core::{Backend, Options, files};
use rayon::prelude::*;
use tracedebug::{Analyzer, Reader, Settings, Stats};

/// The fault files are repeated this often, two days apart.
const COPIES: u64 = 7;
const COPY_GAP_US: u64 = 2 * 86_400 * 1_000_000;
/// Spans in one line of OTLP, as in a collector's batch.
const BATCH: usize = 512;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Csv,
    Otlp,
}

/// Where the peer finds the input too.
pub(crate) fn folder() -> PathBuf {
    std::env::temp_dir().join("tracedebug-bench")
}

struct Row<'a> {
    start_us: u64,
    duration_us: u64,
    /// The file's number and the trace's.
    trace: u64,
    span: u64,
    parent: u64,
    service: &'a str,
    operation: &'a str,
}

impl<'a> Row<'a> {
    fn parse(file: u64, line: &'a str) -> Self {
        let fields: Vec<&str> = line.split(',').collect();
        let hex = |place: usize| u64::from_str_radix(fields[place], 16).unwrap_or(0);
        Self {
            start_us: fields[5].parse().unwrap(),
            duration_us: fields[6].parse().unwrap(),
            trace: file << 20 | hex(0),
            span: hex(1),
            parent: hex(2),
            service: fields[3],
            operation: fields[4],
        }
    }

    /// Trace, span and parent id of one copy, at full width.
    fn ids(&self, copy: u64) -> [String; 3] {
        const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        let trace = self.trace * COPIES + copy;
        let span = |id: u64| match id {
            0 => String::new(),
            _ => format!("{:016x}", (trace << 16 | id).wrapping_mul(ODD as u64)),
        };
        [
            format!("{:032x}", u128::from(trace).wrapping_mul(ODD)),
            span(self.span),
            span(self.parent),
        ]
    }

    fn csv(&self, copy: u64) -> String {
        let (Self { service, operation, duration_us, .. }, [trace, span, parent]) =
            (self, self.ids(copy));
        let start_us = self.start_us + copy * COPY_GAP_US;
        format!("{trace},{span},{parent},{service},{operation},{start_us},{duration_us}\n")
    }

    fn otlp(&self, copy: u64) -> String {
        let ([trace, span, parent], name) = (self.ids(copy), self.operation);
        let start = 1000 * (self.start_us + copy * COPY_GAP_US);
        let end = start + 1000 * self.duration_us;
        format!(
            r#"{{"traceId":"{trace}","spanId":"{span}","parentSpanId":"{parent}","name":"{name}","kind":1,"startTimeUnixNano":"{start}","endTimeUnixNano":"{end}","status":{{}}}}"#
        )
    }
}

fn otlp_line(rows: &[Row], copy: u64) -> String {
    let mut services: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    rows.iter().for_each(|row| services.entry(row.service).or_default().push(row.otlp(copy)));
    let resource = |(service, spans): (&str, Vec<String>)| {
        format!(
            r#"{{"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"{service}"}}}}]}},"scopeSpans":[{{"spans":[{}]}}]}}"#,
            spans.join(",")
        )
    };
    let resources: Vec<String> = services.into_iter().map(resource).collect();
    format!("{{\"resourceSpans\":[{}]}}\n", resources.join(","))
}

fn write(data: &Path, format: Format) -> io::Result<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(data.join("faults"))?.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "gz"));
    paths.sort();
    let texts: Vec<String> = paths.par_iter().map(|path| files::read_text(path).unwrap()).collect();
    let rows = (1..)
        .zip(&texts)
        .flat_map(|(file, text)| text.lines().skip(1).map(move |line| Row::parse(file, line)));
    let mut rows: Vec<Row> = rows.collect();
    rows.sort_by_key(|row| row.start_us);

    let (name, header) = match format {
        Format::Csv => {
            ("spans.csv", "trace_id,span_id,parent_id,service,operation,start_us,duration_us\n")
        }
        Format::Otlp => ("spans.jsonl", ""),
    };
    fs::create_dir_all(folder())?;
    let path = folder().join(name);
    let mut out = BufWriter::new(File::create(&path)?);
    out.write_all(header.as_bytes())?;
    for (copy, rows) in
        (0..COPIES).flat_map(|copy| rows.chunks(64 * BATCH).map(move |rows| (copy, rows)))
    {
        let text = |rows: &[Row]| match format {
            Format::Csv => rows.iter().map(|row| row.csv(copy)).collect(),
            Format::Otlp => otlp_line(rows, copy),
        };
        let batches: Vec<String> = rows.par_chunks(BATCH).map(text).collect();
        batches.iter().try_for_each(|batch| out.write_all(batch.as_bytes()))?;
    }
    out.flush()?;
    Ok(path)
}

/// What `tracedebug analyze FILE --out CASE.json` does.
fn analyze(path: &Path) -> (Stats, usize, Vec<u8>) {
    let reader = Reader::new();
    reader.read_file(&File::open(path).unwrap()).unwrap();
    let spans = reader.finish().unwrap();
    let backend =
        Backend::select(&Options::default(), Analyzer::diagnosis_job(spans.len())).unwrap();
    let case =
        Analyzer::new(&backend).unwrap().diagnose(&spans, None, &Settings::default()).unwrap();
    (spans.stats(), case.incidents().len(), case.to_json())
}

pub(crate) fn time(case: &mut Case<'_>, data: &Path, format: Format) {
    let path = write(data, format).unwrap();
    let (stats, incidents, _) = analyze(&path);
    assert_eq!(stats.records, COPIES * 594_610);
    assert_eq!(stats.self_time_ns, u128::from(COPIES) * 7_434_062_716_000);
    assert!(incidents > 0);
    case.time(|| analyze(&path));
}

/// The part that a GPU can take over: from linked spans to the case file.
pub(crate) fn time_diagnosis(case: &mut Case<'_>, data: &Path) {
    let reader = Reader::new();
    reader.read_file(&File::open(write(data, Format::Csv).unwrap()).unwrap()).unwrap();
    let spans = reader.finish().unwrap();
    let diagnose = |analyzer: &mut Analyzer| {
        analyzer.diagnose(&spans, None, &Settings::default()).unwrap().to_json()
    };
    let mut analyzer = Analyzer::new(&case.backend()).unwrap();
    assert!(diagnose(&mut analyzer) == diagnose(&mut Analyzer::new(&Backend::cpu()).unwrap()));
    case.time(|| diagnose(&mut analyzer));
}
