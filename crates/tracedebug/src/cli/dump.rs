//! The stage tables as CSV. Every field is a number, so no name reaches a spreadsheet.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gpu_core::files::{self, Draft, FileError};
use tracedebug::{
    Consensus, Diagnosis, Event, Profile, Residual, Sign, SignalWindow, Tables, Window,
};

pub(super) const FILES: [&str; 3] = ["events.csv", "windows.csv", "candidates.csv"];

fn paths(dir: &Path) -> Result<[PathBuf; 3], FileError> {
    fs::create_dir_all(dir).map_err(|source| FileError::Write { path: dir.into(), source })?;
    Ok(FILES.map(|name| dir.join(name)))
}

pub(super) fn learned(dir: &Path, case: &Diagnosis) -> Result<Draft, FileError> {
    let [_, windows_csv, _] = paths(dir)?;
    files::draft(&windows_csv, |out| {
        writeln!(out, "window,service,callee,traces,slow,stalled,failed,odd")?;
        case.windows().try_for_each(|row| {
            let SignalWindow { window, service, traces, slow, stalled, failed, odd, .. } = row;
            let callee = row.callee().map_or(String::new(), |callee| callee.to_string());
            writeln!(out, "{window},{service},{callee},{traces},{slow},{stalled},{failed},{odd}")
        })
    })
}

pub(super) fn classic(
    dir: &Path,
    tables: &Tables,
    profile: Profile,
) -> Result<[Draft; 3], FileError> {
    let [events_csv, windows_csv, candidates_csv] = paths(dir)?;
    let events = files::draft(&events_csv, |out| events(out, tables))?;
    let windows = files::draft(&windows_csv, |out| windows(out, tables, profile.scales()))?;
    let candidates = files::draft(&candidates_csv, |out| {
        let mut writer = csv::Writer::from_writer(out);
        tables.candidates.iter().try_for_each(|candidate| writer.serialize(candidate))?;
        writer.flush()
    })?;
    Ok([events, windows, candidates])
}

fn events(out: &mut dyn Write, tables: &Tables) -> io::Result<()> {
    writeln!(out, "start_ns,latency_ns,span,parent,entity,trace,route,status")?;
    for Event { start_ns, latency_ns, span, parent, entity, trace, route, status } in &tables.events
    {
        writeln!(out, "{start_ns},{latency_ns},{span},{parent},{entity},{trace},{route},{status}")?;
    }
    Ok(())
}

fn windows(out: &mut dyn Write, tables: &Tables, scales: usize) -> io::Result<()> {
    write!(out, "window,latency_us,entity,count,errors,position,latency,error,norm,drift,slew,")?;
    (0..scales).try_for_each(|scale| write!(out, "mask_{scale},"))?;
    writeln!(out, "motifs,recent_votes")?;
    for (row, masks) in tables.masks.chunks(scales).enumerate() {
        let Window { window, latency_us, entity, count, errors, position } = tables.windows[row];
        let Residual { latency, error } = tables.residuals[row];
        let Sign { norm, drift, slew } = tables.signs[row];
        let Consensus { motifs, recent_votes } = tables.consensus[row];
        write!(out, "{window},{latency_us},{entity},{count},{errors},{position},")?;
        write!(out, "{latency},{error},{norm},{drift},{slew},")?;
        masks.iter().try_for_each(|mask| write!(out, "{mask},"))?;
        writeln!(out, "{motifs},{recent_votes}")?;
    }
    Ok(())
}
