//! Services against time, shaded by the share of traces with a symptom.

use std::io::{self, Write};

use super::{Picture, Rows, label};
use crate::cli::report::moment;

const MOST_COLUMNS: u64 = 90;
/// A stretch with no traces is drawn at most this many windows wide.
const LONGEST_GAP: u64 = 10;
const LEFT: f64 = 200.;
const WIDTH: f64 = 890.;
const TOP: usize = 24;
const ROW: usize = 16;
/// The room that an incident's number takes. Of two that are closer, only the first is numbered.
const NUMBER_WIDTH: f64 = 18.;
const TIME_LABELS: u64 = 4;

/// The windows that have traces, each with its position on an axis from which long gaps are cut.
struct Axis(Vec<(u64, u64)>);

impl Axis {
    fn new(rows: Rows) -> Self {
        let mut places: Vec<(u64, u64)> = rows.map(|row| (row.window, 0)).collect();
        places.sort_unstable();
        places.dedup();
        for next in 1..places.len() {
            let (window, position) = places[next - 1];
            places[next].1 = position + (places[next].0 - window).min(LONGEST_GAP);
        }
        Self(places)
    }

    /// The position of the last window with traces that is not after this one.
    fn position(&self, window: u64) -> u64 {
        self.0[self.0.partition_point(|place| place.0 <= window).saturating_sub(1)].1
    }
}

pub(super) fn write(out: &mut dyn Write, picture: &Picture, services: &[u16]) -> io::Result<()> {
    let (axis, window_ms) = (Axis::new((picture.rows)()), picture.window_ms);
    let Some(length) = axis.0.last().map(|last| last.1 + 1) else { return Ok(()) };
    let step = length.div_ceil(MOST_COLUMNS);
    let columns = length.div_ceil(step);
    let x = |position: u64| LEFT + WIDTH * position as f64 / (columns * step) as f64;
    let mut rows = vec![None; picture.services.len()];
    services.iter().enumerate().for_each(|(row, &service)| rows[usize::from(service)] = Some(row));
    // For each cell, traces and marked traces in the service, and on the links into it.
    let mut cells = vec![vec![[(0, 0); 2]; columns as usize]; services.len()];
    for window in (picture.rows)() {
        let Some(row) = rows[usize::from(window.service)] else {
            continue;
        };
        let cell = &mut cells[row][(axis.position(window.window) / step) as usize];
        let (traces, marked) = &mut cell[usize::from(window.link)];
        *traces += u64::from(window.observed);
        *marked += u64::from(window.marked);
    }

    let bottom = TOP + ROW * services.len();
    writeln!(
        out,
        "<h2>Timeline</h2><svg role=\"img\" aria-label=\"Timeline\" viewBox=\"0 0 1100 {}\">",
        bottom + 20
    )?;
    for (row, (&service, cells)) in services.iter().zip(cells).enumerate() {
        let (y, name) = (TOP + ROW * row, label(&picture.services[usize::from(service)]));
        writeln!(
            out,
            "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{name}</text>",
            LEFT - 8.,
            y + ROW - 5
        )?;
        for (column, sides) in (0..).zip(cells).filter(|(_, sides)| sides[0].0 + sides[1].0 > 0) {
            let size = format!(
                "x=\"{:.1}\" y=\"{y}\" width=\"{:.1}\" height=\"{}\"",
                x(column * step),
                x(step) - LEFT - 1.,
                ROW - 2
            );
            write!(out, "<rect class=\"calm\" {size}/>")?;
            // One more trace in the divisor keeps a lone slow one from looking like an outage.
            let [own, links] = sides.map(|(traces, marked)| marked as f64 / (traces + 1) as f64);
            if own.max(links) > 0. {
                write!(out, "<rect class=\"marked\" {size} opacity=\"{:.2}\"/>", own.max(links))?;
            }
        }
    }
    let mut numbered: Vec<f64> = Vec::new();
    for ((windows, _), number) in picture.incidents.iter().zip(1..) {
        let start = x(axis.position(windows.start));
        let width = x(axis.position(windows.end - 1) + 1) - start;
        write!(
            out,
            "<a href=\"#incident-{number}\">\
             <rect class=\"band\" x=\"{start:.1}\" y=\"16\" width=\"{width:.1}\" height=\"4\"/>",
        )?;
        if numbered.iter().all(|other| (other - start).abs() >= NUMBER_WIDTH) {
            numbered.push(start);
            write!(
                out,
                "<text x=\"{start:.1}\" y=\"12\">{number}</text>\
                 <path class=\"onset\" d=\"M{start:.1} 16V{bottom}\"/>",
            )?;
        }
        writeln!(out, "</a>")?;
    }
    for part in 0..TIME_LABELS.min(length) {
        let wanted = length * part / TIME_LABELS.min(length);
        let (window, position) = axis.0[axis.0.partition_point(|place| place.1 < wanted)];
        let time = moment(window * window_ms);
        writeln!(out, "<text x=\"{:.1}\" y=\"{}\">▏{time}</text>", x(position), bottom + 14)?;
    }
    writeln!(
        out,
        "</svg><p class=\"note\">{} Blank is no traffic; long gaps are shortened.</p>",
        picture.legends[0]
    )
}
