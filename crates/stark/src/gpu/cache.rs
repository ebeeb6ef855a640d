//! Compiled kernels on disk.
//!
//! An entry is named by a hash of the format version, the card, the driver and the source. It holds
//! a hash of that name and the code, then the code. Entries appear by renaming, so a reader never
//! sees half of one, and any entry that fails its hash is compiled again. Each new entry
//! pushes out the oldest ones beyond a total size.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use stwo::core::vcs::blake2_hash::Blake2sHasher;

const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug)]
pub(super) struct Cache {
    folder: Option<PathBuf>,
    max_bytes: u64,
}

impl Cache {
    /// The folder `STARK_CACHE_DIR`, none if that is empty, and by default the user's cache.
    pub(super) fn new() -> Self {
        let folder = match env::var_os("STARK_CACHE_DIR") {
            Some(folder) => (!folder.is_empty()).then(|| folder.into()),
            None => dirs::cache_dir().map(|cache| cache.join("stark")),
        };
        Self { folder, max_bytes: MAX_BYTES }
    }

    /// The code for `source`, from disk or from `compile`. `target` names the card and driver.
    pub(super) fn get<E>(
        &self,
        target: &str,
        source: &str,
        compile: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let Some(folder) = &self.folder else { return compile() };
        let name = Blake2sHasher::hash(format!("{FORMAT_VERSION}\n{target}\n{source}").as_bytes());
        let seal =
            |code: &[u8]| Blake2sHasher::concat_and_hash(&name, &Blake2sHasher::hash(code)).0;
        let path = folder.join(format!("{name}.kernel"));
        if let Some((stored, code)) = fs::read(&path).unwrap_or_default().split_first_chunk()
            && *stored == seal(code)
        {
            return Ok(code.to_vec());
        }
        let code = compile()?;
        let save = || -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&[&seal(&code), &code[..]].concat())?;
            file.persist(&path)?;
            self.evict(folder)
        };
        if let Err(error) = save() {
            tracing::debug!("cannot keep a compiled kernel in {}: {error}", folder.display());
        }
        Ok(code)
    }

    /// Leaves alone what is not an entry. Another process may be removing the same ones.
    fn evict(&self, folder: &Path) -> io::Result<()> {
        let describe = |file: fs::DirEntry| {
            let is_hash =
                |name: &&str| name.len() == 64 && name.bytes().all(|b| b.is_ascii_hexdigit());
            file.file_name().to_str()?.strip_suffix(".kernel").filter(is_hash)?;
            let facts = file.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), file.path()))
        };
        let mut entries = Vec::from_iter(fs::read_dir(folder)?.flatten().filter_map(describe));
        entries.sort_unstable();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache_in(folder: PathBuf) -> Cache {
        Cache { folder: Some(folder), max_bytes: MAX_BYTES }
    }

    fn get(cache: &Cache, target: &str, fresh: &[u8]) -> Vec<u8> {
        cache.get(target, "source", || Ok::<_, ()>(fresh.to_vec())).unwrap()
    }

    #[test]
    fn entries_are_reused_unless_damaged_or_for_another_card() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path().join("kernels"));
        assert_eq!(get(&cache, "a", b"first"), b"first");
        assert_eq!(get(&cache, "a", b"second"), b"first");
        let entry =
            fs::read_dir(folder.path().join("kernels")).unwrap().next().unwrap().unwrap().path();
        let intact = fs::read(&entry).unwrap();
        for damaged in [&[][..], &intact[..34], &[&intact[..], b"!"].concat()] {
            fs::write(&entry, damaged).unwrap();
            assert_eq!(get(&cache, "a", b"again"), b"again");
            assert_eq!(get(&cache, "a", b"unused"), b"again");
        }
        assert_eq!(get(&cache, "b", b"other"), b"other");
        assert_eq!(get(&cache_in(entry), "a", b"unwritable"), b"unwritable");
    }

    #[test]
    fn only_the_oldest_entries_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { max_bytes: 2500, ..cache_in(folder.path().into()) };
        let foreign = folder.path().join("notes.kernel");
        fs::write(&foreign, [0; 5000]).unwrap();
        for target in ["a", "b", "c"] {
            get(&cache, target, &[1; 1000]);
            for file in fs::read_dir(&folder).unwrap() {
                let file = fs::File::options().write(true).open(file.unwrap().path()).unwrap();
                let written = file.metadata().unwrap().modified().unwrap();
                file.set_modified(written - Duration::from_secs(60)).unwrap();
            }
        }
        assert_eq!(["c", "b", "a"].map(|target| get(&cache, target, &[2])[0]), [1, 1, 2]);
        assert!(foreign.exists());
    }

    #[test]
    fn writers_may_race() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, code) = (cache_in(folder.path().into()), vec![7; 100_000]);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    (0..20).for_each(|key| assert!(get(&cache, &key.to_string(), &code) == code))
                });
            }
        });
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 20);
    }
}
