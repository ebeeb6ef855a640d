//! Reading inputs, which may be gzipped, and replacing outputs atomically.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// The most that [`read`] and [`read_text`] hold in memory, after decompression: 16 GiB.
pub const MAX_INPUT_BYTES: u64 = 16 << 30;

/// Names for what this process has open.
const STREAMS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant's fields")]
pub enum FileError {
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

/// Opens a file for reading, and decompresses it if it is gzipped.
pub fn open(path: &Path) -> Result<Box<dyn BufRead + Send>, FileError> {
    let open = || -> io::Result<Box<dyn BufRead + Send>> {
        let mut file = BufReader::new(File::open(path)?);
        Ok(match file.fill_buf()?.starts_with(&GZIP_MAGIC) {
            true => Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(file))),
            false => Box::new(file),
        })
    };
    open().map_err(|source| FileError::Read { path: path.into(), source })
}

/// All the bytes of a file, decompressed if it is gzipped.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut reader = open(path)?.take(MAX_INPUT_BYTES + 1);
    let within_limit = |len: u64| match len <= MAX_INPUT_BYTES {
        true => Ok(len as usize),
        false => Err(io::Error::new(io::ErrorKind::FileTooLarge, "it holds more than 16 GiB")),
    };
    let mut read = || {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(within_limit(fs::metadata(path)?.len())?)?;
        within_limit(reader.read_to_end(&mut bytes)? as u64)?;
        Ok(bytes)
    };
    read().map_err(|source| FileError::Read { path: path.into(), source })
}

/// All the text of a file: UTF-8, or what its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    Ok(encoding_rs::UTF_8.decode(&read(path)?).0.into_owned())
}

/// Replaces a file with what `write` produces. If anything fails, the old file is untouched.
///
/// On Linux the new file has no name until it is whole, so a killed process leaves nothing behind.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    draft(path, write)?.commit()
}

/// A whole file on disk, which has yet to take its place. Dropping it leaves the old file.
#[derive(Debug)]
#[must_use = "nothing is replaced until this is committed"]
pub struct Draft {
    path: PathBuf,
    /// `None` if the path was written to directly.
    file: Option<AtomicWriteFile>,
}

impl Draft {
    /// Replaces the file.
    pub fn commit(self) -> Result<(), FileError> {
        let committed = self.file.map_or(Ok(()), AtomicWriteFile::commit);
        committed.map_err(|source| FileError::Write { path: self.path, source })
    }
}

/// The first half of [`replace`]. Draft all files of a set before committing any, so that a full
/// disk leaves the old set.
pub fn draft(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Draft, FileError> {
    let write_to = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let file = || {
        if names_a_folder(path) {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it names a folder"));
        } else if !path.is_file() && (path.exists() || path.is_symlink()) {
            // A pipe, a device or a link to nothing must be written to, not renamed over.
            return write_to(&File::create(path)?).map(|()| None);
        } else if STREAMS.iter().any(|stream| path.starts_with(stream)) {
            let cause = "it is redirected to a file, which would be replaced; name a file instead";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, cause));
        }
        let new = AtomicWriteFile::open(fs::canonicalize(path).unwrap_or_else(|_| path.into()))?;
        write_to(new.as_file())?;
        new.as_file().sync_all()?;
        Ok(Some(new))
    };
    let file = file().map_err(|source| FileError::Write { path: path.into(), source })?;
    Ok(Draft { path: path.into(), file })
}

/// Whether `path` ends like `out/` or `out/.`, where [`Path::file_name`] still finds `out`.
fn names_a_folder(path: &Path) -> bool {
    let text = path.as_os_str().as_encoded_bytes();
    path.file_name().is_none_or(|name| !text.ends_with(name.as_encoded_bytes()))
}

/// Writes the files of a starting point into `folder`, which is made if need be.
///
/// A file there with other contents is somebody's work: then nothing is written.
pub fn write_example(folder: &Path, files: &[(&str, &[u8])]) -> Result<(), FileError> {
    for (name, contents) in files {
        let path = folder.join(name);
        if path.exists() && read(&path)? != *contents {
            let source = io::Error::new(
                io::ErrorKind::AlreadyExists,
                "it exists with other contents; choose another folder",
            );
            return Err(FileError::Write { path, source });
        }
    }
    fs::create_dir_all(folder)
        .map_err(|source| FileError::Write { path: folder.into(), source })?;
    files
        .iter()
        .try_for_each(|(name, contents)| replace(&folder.join(name), |out| out.write_all(contents)))
}
