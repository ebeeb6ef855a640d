//! The stage tables as CSV. Every field is a number, so no name reaches a spreadsheet.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use gpu_core::files::{self, FileError};
use tracedebug::{Consensus, Event, Profile, Residual, Sign, Tables, Window};

pub(super) const FILES: [&str; 3] = ["events.csv", "windows.csv", "candidates.csv"];

pub(super) fn write(dir: &Path, tables: &Tables, profile: Profile) -> Result<(), FileError> {
    fs::create_dir_all(dir).map_err(|source| FileError::Write { path: dir.into(), source })?;
    let [events_csv, windows_csv, candidates_csv] = FILES.map(|name| dir.join(name));
    files::replace(&events_csv, |out| events(out, tables))?;
    files::replace(&windows_csv, |out| windows(out, tables, profile.scales()))?;
    files::replace(&candidates_csv, |out| {
        let mut writer = csv::Writer::from_writer(out);
        tables.candidates.iter().try_for_each(|candidate| writer.serialize(candidate))?;
        writer.flush()
    })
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
