//! OTLP, Jaeger and Zipkin, whole, compressed and cut short.

use std::io::Write;

use serde_json::{Value, json};
use tracedebug::Reader;

use crate::inputs::{read, refusal, self_us};

const TRACE: &str = "5b8efff798038103d269b633813fc60c";
const ROOT: &str = "eee19b7ec3c1b174";
const CHILD: &str = "00f067aa0ba902b7";

/// What every format below spells: `web` calls `db`, which fails.
fn expected() -> tracedebug::Spans {
    read(&[format!(
        "trace_id,span_id,parent_id,service,operation,start_us,duration_us,error\n\
         {TRACE},{ROOT},,web,GET /,1700000000000001,50,0\n\
         {TRACE},{CHILD},{ROOT},db,query,1700000000000011,20,1\n"
    )])
}

fn request(service: &str, spans: Value) -> Value {
    let attributes = json!([
        {"key": "odd", "value": 5},
        {"value": {"stringValue": service}, "key": "service.name"},
    ]);
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}], "resource": {"attributes": attributes}}]})
}

fn otlp() -> [Value; 2] {
    let root = json!({
        "traceId": TRACE, "spanId": ROOT, "parentSpanId": "", "name": "GET /", "status": null,
        "startTimeUnixNano": "1700000000000001000", "endTimeUnixNano": "1700000000000051000",
        "kind": {"odd": [[]]}, "attributes": "none", "droppedEventsCount": -1.5,
    });
    let child = json!({
        "traceId": "W47/95gDgQPSabYzgT/GDA==", "spanId": "APBnqgupArc=", "parentSpanId": "7uGbfsPBsXQ=",
        "startTimeUnixNano": 1_700_000_000_000_011_000u64, "endTimeUnixNano": 1_700_000_000_000_031_000u64,
        "name": "query", "status": {"code": "STATUS_CODE_ERROR", "message": 7},
    });
    [request("web", json!([root])), request("db", json!([child]))]
}

fn jaeger(reference: &str) -> Value {
    let elsewhere = json!({"refType": "CHILD_OF", "traceID": "99", "spanID": "98"});
    json!({
        "spans": [
            {"traceID": TRACE, "spanID": ROOT, "operationName": "GET /", "references": null,
             "startTime": 1_700_000_000_000_001u64, "duration": 50, "processID": "p2",
             "tags": [{"key": "error", "value": false}, {"key": "odd", "value": {"a": []}}, 3]},
            {"traceID": TRACE, "spanID": "f067aa0ba902b7", "operationName": "query",
             "references": [elsewhere, {"refType": reference, "traceID": TRACE, "spanID": ROOT}],
             "startTime": 1_700_000_000_000_011u64, "duration": 20, "processID": "p1",
             "tags": [{"key": "error", "value": "true"}], "logs": 0},
        ],
        "processes": {"p1": {"serviceName": "db", "tags": 1}, "p2": {"serviceName": "web"}},
    })
}

fn zipkin_span(id: &str, service: &str, more: Value) -> Value {
    let mut span =
        json!({"traceId": TRACE, "id": id, "localEndpoint": {"serviceName": service, "port": "x"}});
    span.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    span
}

fn zipkin() -> Value {
    json!([
        zipkin_span(
            ROOT,
            "web",
            json!({"name": "GET /", "timestamp": 1_700_000_000_000_001u64, "duration": 50, "data": 1})
        ),
        zipkin_span(
            CHILD,
            "db",
            json!({"name": "query", "parentId": ROOT, "tags": {"error": ""},
            "timestamp": 1_700_000_000_000_011u64, "duration": 20, "annotations": "odd"})
        ),
    ])
}

/// A length-delimited protobuf field.
fn field(number: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&[number << 3 | 2, body.len() as u8 | 0x80, (body.len() >> 7) as u8], &body[..]].concat()
}

fn protobuf() -> [Vec<u8>; 2] {
    let id = |hex: &str| {
        u128::from_str_radix(hex, 16).unwrap().to_be_bytes()[16 - hex.len() / 2..].to_vec()
    };
    let message = |service: &str, span: &str, name: &str, [start, end]: [u64; 2], more: &[u8]| {
        let time = |tag: u8, us: u64| {
            [&[tag][..], &(1000 * (1_700_000_000_000_000 + us)).to_le_bytes()].concat()
        };
        let ids = [field(1, &[&id(TRACE)]), field(2, &[&id(span)]), field(5, &[name.as_bytes()])]
            .concat();
        let span = field(
            2,
            &[&ids, &time(0x39, start), &time(0x41, end), &field(9, &[b"\xff\xff"]), more],
        );
        let value = field(2, &[&field(1, &[service.as_bytes()])]);
        let resource = field(1, &[&field(1, &[&field(1, &[b"service.name"]), &value])]);
        field(1, &[&field(2, &[&span]), &resource])
    };
    let failed_child = [field(4, &[&id(ROOT)]), field(15, &[&[0x18, 2]])].concat();
    [
        message("web", ROOT, "GET /", [1, 51], &[]),
        message("db", CHILD, "query", [11, 31], &failed_child),
    ]
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_and_compression_gives_the_same_spans() {
    let [web, db] = otlp();
    let older = db
        .to_string()
        .replace("resourceSpans", "batches")
        .replace("scopeSpans", "instrumentationLibrarySpans");
    let prefixed =
        protobuf().map(|message| [&(message.len() as u32).to_be_bytes()[..], &message].concat());
    let texts = [
        format!("{web}\n{{\"resourceLogs\":[1]}}\r\n\n{db}"),
        format!("\u{feff}\n{web:#}{older}"),
        json!([web, db]).to_string(),
        jaeger("CHILD_OF").to_string(),
        json!({"data": [jaeger("CHILD_OF")], "errors": null}).to_string(),
        format!("{:#}", json!({"data": jaeger("CHILD_OF")})),
        zipkin().to_string(),
        json!([zipkin(), []]).to_string(),
    ];
    for bytes in
        texts.map(String::into_bytes).into_iter().chain([protobuf().concat(), prefixed.concat()])
    {
        for input in [gzip(&bytes), zstd::encode_all(&*bytes, 1).unwrap(), bytes.clone()] {
            assert!(read(&[input]) == expected(), "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_base64_child_finds_its_hex_parent_in_another_file() {
    let [web, db] = otlp().map(|request| request.to_string());
    assert_eq!((self_us(&read(&[&db])), read(&[&db]).stats().orphans), (vec![20], 1));
    assert_eq!(
        (self_us(&read(&[&db, &web])), read(&[&db, &web]).stats().orphans),
        (vec![30, 20], 0)
    );
}

#[test]
fn quotes_after_a_space_are_no_part_of_a_csv_field() {
    let header = "trace_id,span_id,parent_id,service,operation,start_us,duration_us";
    let [clean, spaced] = ["1,2,,a,b,1000,5", r#""1", "2", "", "a", "b" , 1000, "5""#]
        .map(|row| read(&[format!("{header}\n{row}\n")]));
    assert_eq!(spaced, clean);
}

#[test]
fn a_follows_from_child_takes_nothing_from_its_parent() {
    let spans = read(&[jaeger("FOLLOWS_FROM").to_string()]);
    assert_eq!((self_us(&spans), spans.stats().orphans, spans.calls().len()), (vec![50, 20], 0, 1));
}

#[test]
fn zipkin_halves_nest_and_fragments_merge() {
    let spans = read(&[json!([
        zipkin_span("1", "web", json!({"timestamp": 100, "duration": 50})),
        zipkin_span(
            "2",
            "web",
            json!({"parentId": "1", "kind": "CLIENT", "timestamp": 110, "duration": 30})
        ),
        zipkin_span(
            "2",
            "db",
            json!({"parentId": "1", "kind": "SERVER", "shared": true, "timestamp": 115})
        ),
        zipkin_span("2", "db", json!({"shared": true, "duration": 20, "name": "query"})),
        zipkin_span("2", "db", json!({"tags": {"error": "late"}})),
        zipkin_span("3", "db", json!({"parentId": "2", "timestamp": 120, "duration": 5})),
        zipkin_span("4", "db", json!({"parentId": "3", "timestamp": 121})),
    ])
    .to_string()]);
    let s = spans.stats();
    assert_eq!(self_us(&spans), [20, 10, 15, 5, 0]);
    assert_eq!(
        [s.traces, s.duplicates, s.repeated_ids, s.errors, s.untimed, s.orphans],
        [1, 2, 1, 1, 1, 0]
    );
}

#[test]
fn large_inputs_read_alike_as_lines_long_lines_and_one_document() {
    let span = |i: u64| json!({"traceId": format!("{i:032x}"), "spanId": ROOT, "name": "x", "startTimeUnixNano": i, "endTimeUnixNano": 2 * i});
    let batch = |from: u64, len: u64| request("web", (from..from + len).map(span).collect());
    let lines = |len: u64| -> String {
        (0..20_000 / len).map(|n| format!("{}\n", batch(1 + n * len, len))).collect()
    };
    let spans = read(&[lines(10)]);
    assert_eq!((spans.len(), spans.stats().duration_ns), (20_000, 20_000 * 20_001 / 2));
    assert!(read(&[lines(10_000)]) == spans && read(&[format!("{:#}", batch(1, 20_000))]) == spans);
    assert!(
        refusal(lines(10) + "{\"resourceSpans\":[{")
            .starts_with("line 2001, column 19: the input ends")
    );
}

#[test]
fn an_input_cut_anywhere_is_a_located_error() {
    let [web, _] = otlp().map(|request| request.to_string().into_bytes());
    let [binary, _] = protobuf();
    let texts = [jaeger("CHILD_OF"), zipkin()].map(|value| format!("{value:#}").into_bytes());
    for whole in
        [gzip(&web), zstd::encode_all(&*web, 1).unwrap(), web, binary].into_iter().chain(texts)
    {
        for len in 0..whole.len() {
            let message = refusal(&whole[..len]);
            assert!(message.starts_with("line ") || message.starts_with("byte "), "{message}");
        }
        for place in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[place] ^= 0x55;
            let reader = Reader::new();
            assert_eq!(reader.read(&*damaged).is_ok(), reader.finish().is_ok());
        }
    }
}

#[test]
fn an_error_response_names_its_cause_unless_it_has_spans() {
    let errors = json!([{"code": 404, "msg": "trace not found"}]);
    for response in [
        json!({"data": null, "total": 0, "errors": errors}),
        json!({"errors": errors, "data": []}),
        json!({"error": {"httpCode": 404, "message": "trace not found"}}),
        json!({"status": "error", "error": "trace not found"}),
    ] {
        let message = refusal(response.to_string());
        assert!(message.ends_with("with no spans: \"trace not found\""), "{message}");
    }
    let partial = json!({"data": [jaeger("CHILD_OF")], "errors": errors});
    assert!(read(&[partial.to_string()]) == expected());
    assert!(read(&[r#"{"data": [], "errors": null}"#]).is_empty());
}

#[test]
fn escapes_and_odd_words_change_nothing() {
    let [web, db] = otlp();
    let deep = "[".repeat(1000) + &"]".repeat(1000);
    let text = format!("{web}{db}")
        .replace("GET /", r"G\u0045T \/")
        .replace("spanId", r"span\u0049d")
        .replace("none", r#"\"}\ud800\\"#)
        .replace("-1.5", "NaN")
        .replace("[[]]", &deep);
    assert!(read(&[text]) == expected());
}

/// A document is read 768 KiB at first. Each byte of a span is made the last of those in turn.
#[test]
fn a_streamed_document_reads_alike_wherever_its_window_ends() {
    let [web, db] = otlp();
    let body = format!("{web},\n{db}]").replace("none", &r#"\\ \" long "#.repeat(9));
    let body = body.replace("-1.5", &"1".repeat(90)).replace("GET /", r"GET \/");
    let (filler, expected) = ("x".repeat(3 << 18), expected());
    for inside in 0..body.find('\n').unwrap() {
        let start = format!("[\n{{\"resourceLogs\":\"{}\"}},", &filler[inside + 22..]);
        assert!(read(&[start + &body]) == expected, "{inside}");
    }
    let cut = format!("[\n{{\"resourceLogs\":\n[\"{filler}\",\"{filler}\"");
    let place = format!("line 3, column {}: the input ends", 2 * filler.len() + 6);
    assert!(refusal(cut).starts_with(&place));
}

#[test]
fn wrong_json_names_its_cause() {
    let [web, _] = otlp().map(|request| request.to_string());
    for (text, cause) in [
        (web.replace(ROOT, "not an id"), "`spanId` is \"not an id\""),
        (web.replace("\"1700000000000001000\"", "1.7e18"), "`startTimeUnixNano` is \"1.7e18\""),
        (r#"{"name": "package", "version": 1}"#.into(), "not OTLP, Jaeger or Zipkin"),
        (r#"[{"traceId": "1", "id": "1", "binaryAnnotations": []}]"#.into(), "Zipkin v1"),
        ("[".repeat(100_000), "at most 128 levels"),
        (web.replace(r#""name":"#, r#""name" "#), "expected `:`"),
        (web.replace("[[]]", "[[}]"), "expected a value"),
        (web.replace("[[]]", "[[1}]"), "expected `,` or `]`"),
        (web.replace("none", "no\nne"), "closing quote"),
        (web.replace("service.name", r"\ervice.name"), "valid escapes"),
        (format!("{web} nothing {web}"), "expected an object"),
    ] {
        let message = refusal(text);
        assert!(message.starts_with("line 1, column ") && message.contains(cause), "{message}");
    }
}
