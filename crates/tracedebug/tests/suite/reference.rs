//! The classic pipeline as the manual states it, written to be read rather than to be fast.

use std::collections::{BTreeMap, BTreeSet};

use bytemuck::Zeroable;
use sha2::{Digest, Sha256};
use tracedebug::{Candidate, Consensus, Event, Parameters, Residual, Sign, Tables, Window};

const SCALES: [f64; 13] =
    [1., 0.5, 1.5, 0.75, 0.25, 1.25, 2., 3., 0.375, 0.625, 0.875, 1.125, 1.75];

pub(crate) fn tables(events: &[Event], parameters: &Parameters) -> Tables {
    let key = |e: &Event| {
        (e.entity, e.start_ns, e.latency_ns, e.span, e.parent, e.trace, e.route, e.status)
    };
    let distinct: BTreeMap<_, Event> = events.iter().map(|event| (key(event), *event)).collect();
    let mut tables = Tables { events: distinct.into_values().collect(), ..Tables::default() };
    tables.windows = windows(&tables.events, parameters);
    for (row, window) in tables.windows.iter().enumerate() {
        let (count, errors) = (i64::from(window.count), i64::from(window.errors));
        let excess = window.latency_us as i64 / count - i64::from(parameters.baseline_us);
        let residual = Residual { latency: excess * 65536 / 1000, error: errors * 65536 / count };
        let norm = residual.latency.abs() + residual.error.abs();
        let before = match window.position {
            0 => Sign { norm, drift: 0, slew: 0 },
            _ => tables.signs[row - 1],
        };
        let step = ((norm - before.drift) as f64 / 8.).round_ties_even() as i64;
        tables.signs.push(Sign { norm, drift: before.drift + step, slew: norm - before.norm });
        tables.residuals.push(residual);

        let series = row - window.position as usize;
        let scales = parameters.profile.scales();
        let mut motifs = 0;
        for (variant, &scale) in SCALES[..scales].iter().enumerate() {
            let fired = motifs_at(&tables.signs[series..], residual, scale);
            let kept = |&m: &usize| {
                fired[m] && m * scales + variant < parameters.profile.detectors() as usize
            };
            let mask: u16 = (0..16).filter(kept).map(|motif| 1 << motif).sum();
            tables.masks.push(mask);
            motifs |= mask;
        }
        let earlier = tables.consensus[series..].iter().rev().take(4);
        let votes = motifs.count_ones() + earlier.map(|c| c.motifs.count_ones()).sum::<u32>();
        tables.consensus.push(Consensus { motifs, recent_votes: votes as u16 });
    }
    tables.candidates = candidates(&tables);
    tables
}

fn windows(events: &[Event], parameters: &Parameters) -> Vec<Window> {
    let mut cells = BTreeMap::new();
    for &Event { entity, start_ns, latency_ns, status, .. } in events {
        let window = start_ns / 1_000_000 / u64::from(parameters.window_ms);
        let cell =
            cells.entry((entity, window)).or_insert(Window { entity, window, ..Window::zeroed() });
        cell.count += 1;
        cell.errors += u32::from(status != 0);
        cell.latency_us += latency_ns / 1000;
    }
    let mut rows: Vec<Window> = cells.into_values().collect();
    for row in 1..rows.len() {
        let (before, here) = (rows[row - 1], rows[row]);
        if before.entity == here.entity
            && here.window <= before.window + 1 + u64::from(parameters.max_gap)
        {
            rows[row].position = before.position + 1;
        }
    }
    rows
}

/// Which motifs fire at the last row of `series`. Every value here is exact in an `f64`.
fn motifs_at(series: &[Sign], residual: Residual, scale: f64) -> [bool; 16] {
    let real = |q16: i64| q16 as f64 / 65536. / scale;
    let last = |k: f64| series.rchunks_exact((k * scale).round().max(1.) as usize).next();
    let now = series[series.len() - 1];
    let before = series.iter().rev().nth(1);
    let (n, d, s) = (real(now.norm), real(now.drift), real(now.slew).abs());
    let (l, r) = (real(residual.latency), real(residual.error));
    let sign_changes = |rows: &[Sign]| {
        let signs: Vec<i64> =
            rows.iter().map(|x| x.slew.signum()).filter(|&sign| sign != 0).collect();
        signs.windows(2).filter(|pair| pair[0] != pair[1]).count()
    };
    let range = |rows: &[Sign]| {
        let norms = || rows.iter().map(|x| x.norm);
        real(norms().max().unwrap() - norms().min().unwrap())
    };
    let mut fired = [
        n > 10.,
        d > 5.,
        last(4.).is_some_and(|rows| rows.is_sorted_by(|a, b| a.drift < b.drift)),
        s > 20.,
        last(3.).is_some_and(|rows| {
            rows.iter().all(|x| real(x.norm) >= 5. && real(x.slew).abs() <= 1.)
        }),
        last(6.).is_some_and(|rows| sign_changes(rows) >= 3),
        before.is_some_and(|b| real(b.norm) < 2.) && n > 4.,
        r > 0.25,
        l > 5. && r > 0.0625,
        d > 0. && now.norm as f64 > 4. * scale * now.drift as f64,
        n > 10. && r > 0.,
        d > 3. && r > 0.,
        last(5.).is_some_and(|rows| range(rows) > 30.),
        before.is_some_and(|b| now.drift < b.drift) && n > 5.,
        false,
        before.is_some_and(|b| real(b.norm) <= 1.) && n > 10.,
    ];
    fired[14] = !fired.contains(&true) && n <= 1. && d <= 1. && s <= 1.;
    fired
}

fn candidates(tables: &Tables) -> Vec<Candidate> {
    let Tables { windows, signs, consensus, .. } = tables;
    let share = |row: usize| u64::from(consensus[row].motifs.count_ones()) * 65536 / 16;
    let mut columns = BTreeMap::new();
    for (row, window) in windows.iter().enumerate() {
        *columns.entry(window.window).or_insert(0) += share(row);
    }
    let entities = windows.iter().map(|window| window.entity).collect::<BTreeSet<_>>().len() as u64;
    let suspicious: Vec<usize> = (0..windows.len())
        .filter(|&row| consensus[row].motifs.count_ones() >= 2 || signs[row].norm >= 3 * 65536)
        .collect();
    let runs = suspicious.chunk_by(|&a, &b| b == a + 1 && windows[b].position > 0);
    runs.map(|run| {
        let (rows, len) = (|| run.iter().copied(), run.len() as u64);
        let peak = |value: &dyn Fn(usize) -> i64| rows().map(value).max().unwrap();
        Candidate {
            start_window: windows[run[0]].window,
            end_window: windows[run[run.len() - 1]].window + 1,
            peak_norm: peak(&|row| signs[row].norm),
            peak_drift: peak(&|row| signs[row].drift),
            peak_slew: peak(&|row| signs[row].slew.abs()),
            entity: windows[run[0]].entity,
            first_row: run[0] as u32,
            rows: len as u32,
            motifs: rows().fold(0, |all, row| all | u32::from(consensus[row].motifs)),
            peak_temporal: peak(&|row| i64::from(consensus[row].recent_votes) * 65536 / 80) as u32,
            peak_consensus: peak(&|row| share(row) as i64) as u32,
            entity_mean: (rows().map(share).sum::<u64>() / len) as u32,
            grid_mean: (rows().map(|row| columns[&windows[row].window]).sum::<u64>()
                / (len * entities)) as u32,
        }
    })
    .collect()
}

/// The bank's name for a candidate.
pub(crate) fn episode(run: &Candidate, entities: u32) -> Option<&'static str> {
    let real = |q16: i64| q16 as f64 / 65536.;
    let (n, d, s) = (real(run.peak_norm), real(run.peak_drift), real(run.peak_slew));
    let (t, c) = (real(run.peak_temporal.into()), real(run.peak_consensus.into()));
    let (has, rows) = (|bit: u32| run.motifs >> bit & 1 == 1, run.rows);
    let norm = |usual: f64, with_transient: f64| n >= if has(15) { with_transient } else { usual };
    let ramp = has(0) && has(1) && has(2);
    let rules = [
        ("slew_shock_recovery", has(3) && rows <= 8 && s >= 20.),
        ("latency_ramp", ramp && rows >= 3 && norm(10., 15.) && d >= 5. && t.min(c) >= 0.125),
        ("error_burst", has(7) && rows >= 2 && norm(0., 0.125)),
        ("sustained_degradation", has(1) && rows >= 5 && norm(5., 10.) && d >= 5. && t >= 0.125),
        ("oscillation_instability", has(5) && rows >= 3 && t >= 0.0625),
        ("localized_route_fault", has(10) && rows >= 2 && n >= 5.),
        ("fanout_cascade_candidate", has(11) && rows >= 2 && d >= 3.),
        ("confuser_transient", has(15) && rows <= 2 && n >= 5.),
    ];
    let stands_out = entities == 1 || run.entity_mean > run.grid_mean;
    let mut eligible = rules.into_iter().skip(if stands_out { 0 } else { 7 });
    eligible.find(|&(_, matches)| matches && c >= 0.0625).map(|(name, _)| name)
}

pub(crate) fn sha256(parts: &[&[u8]]) -> [u8; 32] {
    Sha256::digest(parts.concat()).into()
}

pub(crate) fn table_digest<T: bytemuck::Pod>(rows: &[T]) -> [u8; 32] {
    let mut bytes = bytemuck::cast_slice(rows).to_vec();
    let length = bytes.len() as u64;
    for level in 0.. {
        let pieces: Vec<&[u8]> =
            if bytes.is_empty() { vec![&[]] } else { bytes.chunks(1024).collect() };
        bytes = pieces.into_iter().flat_map(|piece| sha256(&[piece, &[level]])).collect();
        if bytes.len() == 32 {
            break;
        }
    }
    sha256(&[&length.to_le_bytes(), &bytes])
}
