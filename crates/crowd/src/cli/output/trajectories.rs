//! Version 2 of JuPedSim's SQLite trajectory format, which PedPy reads.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crowd::{Area, State};
use gpu_core::files::{self, FileError};
use rusqlite::{Connection, params};
use tempfile::NamedTempFile;

/// The database is a nameless draft until it is complete, so it needs no journal.
const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    BEGIN;
    CREATE TABLE trajectory_data (frame INTEGER NOT NULL, id INTEGER NOT NULL,
        pos_x REAL NOT NULL, pos_y REAL NOT NULL, ori_x REAL NOT NULL, ori_y REAL NOT NULL);
    CREATE INDEX frame_id_idx ON trajectory_data (frame, id);
    CREATE TABLE metadata (key TEXT NOT NULL UNIQUE PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE geometry (hash INTEGER NOT NULL, wkt TEXT NOT NULL);
    CREATE TABLE frame_data (frame INTEGER NOT NULL, geometry_hash INTEGER NOT NULL);";

/// Rows that one statement inserts, which spreads its fixed cost.
const BATCH: usize = 64;

pub(super) struct Trajectories {
    database: Connection,
    draft: File,
    path: PathBuf,
    frames: i64,
}

fn fault(path: &Path, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> FileError {
    FileError::Write { path: path.into(), source: io::Error::other(error) }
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
        Ok(Self { database, draft: file.into_file(), path, frames: 0 })
    }

    pub(super) fn add(&mut self, present: impl Iterator<Item = State>) -> Result<(), FileError> {
        let frame = self.frames;
        self.frames += 1;
        let present: Vec<State> = present.collect();
        let (batches, rest) = present.as_chunks::<BATCH>();
        let write = || {
            self.insert(frame, batches.as_flattened(), BATCH)?;
            self.insert(frame, rest, 1)?;
            self.database.execute("INSERT INTO frame_data VALUES (?, 0)", [frame])
        };
        write().map(drop).map_err(|error| fault(&self.path, error))
    }

    /// Inserts the states, `each` to a statement.
    fn insert(&self, frame: i64, states: &[State], each: usize) -> rusqlite::Result<()> {
        if states.is_empty() {
            return Ok(());
        }
        let rows = vec!["(?1, ?, ?, ?, ?, ?)"; each].join(", ");
        let mut insert =
            self.database.prepare(&format!("INSERT INTO trajectory_data VALUES {rows}"))?;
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
                for (value, index) in [id as f64, x, y, u.into(), v.into()].into_iter().zip(first..)
                {
                    insert.raw_bind_parameter::<usize, _>(index, value)?;
                }
            }
            insert.raw_execute()?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(), FileError> {
        let Self { database, mut draft, path, .. } = self;
        database.execute_batch("COMMIT").map_err(|error| fault(&path, error))?;
        drop(database);
        files::replace(&path, |out| io::copy(&mut draft, out).map(drop))
    }
}
