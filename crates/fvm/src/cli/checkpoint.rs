//! The file that a transient run restarts from: a line that names the format, then little-endian
//! doubles.

use std::io::{self, Write};

use fvm::{Mesh, State};

const FORMAT: &[u8] = b"fvm checkpoint 1\n";

#[derive(Debug, thiserror::Error)]
pub(super) enum CheckpointError {
    #[error("this is not a checkpoint of version 1")]
    Format,
    #[error("the checkpoint is cut short or damaged")]
    Damaged,
    #[error("the checkpoint is of another mesh, or has other components")]
    Foreign,
}

/// A hash (FNV-1a) of the cells' order and sizes and of the components' names.
pub(super) fn fingerprint<'a>(mesh: &Mesh, names: impl Iterator<Item = &'a str>) -> u32 {
    let sizes = mesh.volumes().iter().map(|&volume| (volume as f32).to_bits());
    let names = names.flat_map(|name| name.bytes().chain([0])).map(u32::from);
    let words = mesh.owners().iter().copied().chain(sizes).chain(names);
    words.fold(0x811c_9dc5, |hash: u32, word| (hash ^ word).wrapping_mul(0x0100_0193))
}

/// `frames` are the times of the files written so far.
pub(super) fn write(
    out: &mut dyn Write,
    fingerprint: u32,
    frames: &[f64],
    states: &[State],
) -> io::Result<()> {
    out.write_all(FORMAT)?;
    let mut numbers = |all: &[f64]| {
        out.write_all(all.iter().map(|x| x.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    };
    numbers(&[fingerprint.into(), frames.len() as f64])?;
    numbers(frames)?;
    for State { time, step, values, change } in states {
        [&[*time, *step], &values[..], change].into_iter().try_for_each(&mut numbers)?;
    }
    Ok(())
}

/// The times of the frames, and the state of each of `components`.
pub(super) fn read(
    bytes: &[u8],
    fingerprint: u32,
    cells: usize,
    components: usize,
) -> Result<(Vec<f64>, Vec<State>), CheckpointError> {
    let mut rest = bytes.strip_prefix(FORMAT).ok_or(CheckpointError::Format)?.as_chunks().0;
    let mut numbers = |count: usize| -> Result<Vec<f64>, CheckpointError> {
        let taken = rest.split_off(..count).ok_or(CheckpointError::Damaged)?;
        Ok(taken.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
    };
    let head = numbers(2)?;
    if head[0] != f64::from(fingerprint) {
        return Err(CheckpointError::Foreign);
    }
    let frames = numbers(head[1] as usize)?;
    let state = |_| {
        let clock = numbers(2)?;
        Ok(State {
            time: clock[0],
            step: clock[1],
            values: numbers(cells)?,
            change: numbers(cells)?,
        })
    };
    Ok((frames, (0..components).map(state).collect::<Result<_, _>>()?))
}
