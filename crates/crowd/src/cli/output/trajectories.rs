//! Version 2 of JuPedSim's SQLite trajectory format, which PedPy reads.

use std::fs::File;
use std::io;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use crowd::{Area, State};
use gpu_core::cli::Failure;
use gpu_core::files::{self, Draft, FileError};
use rusqlite::{Connection, params};
use tempfile::NamedTempFile;

/// The database is a nameless draft until it is complete, so it needs no journal. The rows lie in
/// their index by frame and id, which saves writing a second tree.
const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA page_size = 16384;
    BEGIN;
    CREATE TABLE trajectory_data (frame INTEGER NOT NULL, id INTEGER NOT NULL,
        pos_x REAL NOT NULL, pos_y REAL NOT NULL, ori_x REAL NOT NULL, ori_y REAL NOT NULL,
        PRIMARY KEY (frame, id)) WITHOUT ROWID;
    CREATE TABLE metadata (key TEXT NOT NULL UNIQUE PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE geometry (hash INTEGER NOT NULL, wkt TEXT NOT NULL);
    CREATE TABLE frame_data (frame INTEGER NOT NULL, geometry_hash INTEGER NOT NULL);";

/// Rows that one statement inserts, which spreads its fixed cost.
const BATCH: usize = 64;

/// Frames that may wait for the writer.
const BACKLOG: usize = 4;

/// A database that a thread of its own fills, while the run goes on.
pub(super) struct Trajectories {
    frames: SyncSender<Vec<State>>,
    /// Gone once its failure has been reported.
    writer: Option<JoinHandle<rusqlite::Result<()>>>,
    draft: File,
    path: PathBuf,
}

fn fault(path: &Path, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> FileError {
    FileError::Write { path: path.into(), source: io::Error::other(error) }
}

/// The file of each floor.
pub(super) fn names(floors: usize) -> Vec<String> {
    match floors {
        1 => vec!["trajectories.sqlite".into()],
        _ => (0..floors).map(|floor| format!("trajectories-{floor}.sqlite")).collect(),
    }
}

/// Refuses a folder where an earlier run's file would outlast these, and pass for part of this run.
pub(super) fn check_replaced(folder: &Path, written: &[String]) -> Result<(), Failure> {
    let others = names(1).into_iter().chain(names(written.len() + 2));
    let mut stale = others.filter(|name| !written.contains(name)).map(|name| folder.join(name));
    let cause = "it is from an earlier run, and this one would not replace it; remove it or choose \
                 another folder";
    stale
        .find(|path| path.exists())
        .map_or(Ok(()), |path| Err(Failure::input(cause).in_file(&path)))
}

impl Trajectories {
    pub(super) fn new(path: PathBuf, walkable: &Area, fps: f64) -> Result<Self, FileError> {
        let file =
            NamedTempFile::new_in(path.with_file_name(".")).map_err(|error| fault(&path, error))?;
        let open = || -> rusqlite::Result<_> {
            let database = Connection::open(file.path())?;
            database.execute_batch(SCHEMA)?;
            let [[xmin, ymin], [xmax, ymax]] = walkable.corners();
            for (key, value) in [
                ("version", 2.0),
                ("fps", fps),
                ("xmin", xmin),
                ("xmax", xmax),
                ("ymin", ymin),
                ("ymax", ymax),
            ] {
                database.execute(
                    "INSERT INTO metadata VALUES (?, ?)",
                    params![key, value.to_string()],
                )?;
            }
            database.execute("INSERT INTO geometry VALUES (0, ?)", [walkable.wkt()])?;
            Ok(database)
        };
        let database = open().map_err(|error| fault(&path, error))?;
        let (frames, received) = mpsc::sync_channel(BACKLOG);
        let writer = thread::Builder::new().spawn(move || write(&database, received));
        let writer = Some(writer.map_err(|error| fault(&path, error))?);
        Ok(Self { frames, writer, draft: file.into_file(), path })
    }

    pub(super) fn add(&mut self, present: Vec<State>) -> Result<(), FileError> {
        self.frames.send(present).or_else(|_| join(self.writer.take(), &self.path))
    }

    pub(super) fn finish(self) -> Result<Draft, FileError> {
        let Self { frames, writer, mut draft, path } = self;
        drop(frames);
        join(writer, &path)?;
        files::draft(&path, |out| io::copy(&mut draft, out).map(drop))
    }
}

fn join(writer: Option<JoinHandle<rusqlite::Result<()>>>, path: &Path) -> Result<(), FileError> {
    let writer = writer.ok_or_else(|| fault(path, "an earlier frame could not be written"))?;
    writer.join().unwrap_or_else(|panic| resume_unwind(panic)).map_err(|error| fault(path, error))
}

fn write(database: &Connection, frames: Receiver<Vec<State>>) -> rusqlite::Result<()> {
    for (frame, present) in (0..).zip(frames) {
        let (batches, rest) = present.as_chunks::<BATCH>();
        insert(database, frame, batches.as_flattened(), BATCH)?;
        insert(database, frame, rest, 1)?;
        database.execute("INSERT INTO frame_data VALUES (?, 0)", [frame])?;
    }
    database.execute_batch("COMMIT")
}

/// Inserts the states, `each` to a statement.
fn insert(
    database: &Connection,
    frame: i64,
    states: &[State],
    each: usize,
) -> rusqlite::Result<()> {
    if states.is_empty() {
        return Ok(());
    }
    let rows = vec!["(?1, ?, ?, ?, ?, ?)"; each].join(", ");
    let mut insert = database.prepare(&format!("INSERT INTO trajectory_data VALUES {rows}"))?;
    insert.raw_bind_parameter(1, frame)?;
    for states in states.chunks(each) {
        for (&State { id, position: [x, y], velocity: [u, v] }, first) in
            states.iter().zip((2..).step_by(5))
        {
            let [u, v] = if u == 0.0 && v == 0.0 {
                [1.0, 0.0]
            } else {
                [u, v].map(|part| part / u.hypot(v))
            };
            // The columns' types turn the id back into an integer.
            for (value, index) in [id as f64, x, y, u.into(), v.into()].into_iter().zip(first..) {
                insert.raw_bind_parameter::<usize, _>(index, value)?;
            }
        }
        insert.raw_execute()?;
    }
    Ok(())
}
