use std::io::{self, Write};
use std::{fs, path::Path};

use gpu_core::files;

#[test]
fn gzip_and_byte_order_marks_are_transparent() {
    let folder = tempfile::tempdir().unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(b"hi").unwrap();
    let gzip = gzip.finish().unwrap();
    let path = folder.path().join("input");
    for bytes in [&b"hi"[..], b"\xef\xbb\xbfhi", b"\xff\xfeh\0i\0", &gzip] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(files::read_text(&path).unwrap(), "hi");
    }
    fs::write(&path, &gzip[..gzip.len() - 3]).unwrap();
    assert!(files::read(&path).unwrap_err().to_string().contains("input"));
    assert!(files::read(Path::new("absent.txt")).unwrap_err().to_string().contains("absent.txt"));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    files::replace(&path, |out| out.write_all(b"old")).unwrap();
    let full = |out: &mut dyn Write| {
        out.write_all(&[0; 100_000]).and(Err(io::ErrorKind::StorageFull.into()))
    };
    assert!(files::replace(&path, full).is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_path_that_names_a_folder_neither_makes_nor_replaces_a_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "old").unwrap();
    for name in ["new/", "new/.", "old/", "old/.", "old//", ".", "new/.."] {
        let refused = files::replace(&folder.path().join(name), |out| out.write_all(b"new"));
        assert!(refused.unwrap_err().to_string().contains(name));
    }
    assert_eq!(fs::read(folder.path().join("old")).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_killed_while_writing_would_leave_only_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    let look = |out: &mut dyn Write| {
        out.write_all(&[0; 100_000])?;
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        Ok(())
    };
    files::replace(&path, look).unwrap();
    assert_eq!(fs::read(&path).unwrap().len(), 100_000);
}

#[test]
#[cfg(unix)]
fn replacing_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    files::replace(&link, |out| out.write_all(b"new")).unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
#[cfg(target_os = "linux")]
fn a_link_to_nothing_is_followed_and_an_open_file_is_kept() {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    symlink(&file, &link).unwrap();
    files::replace(&link, |out| out.write_all(b"log")).unwrap();
    assert!(link.is_symlink() && fs::metadata(&file).unwrap().permissions().mode() & 0o111 == 0);
    let open = fs::File::open(&file).unwrap();
    let stream = format!("/dev/fd/{}", open.as_raw_fd());
    assert!(files::replace(Path::new(&stream), |out| out.write_all(b"new")).is_err());
    assert_eq!(fs::read(&file).unwrap(), b"log");
}

#[test]
fn an_example_never_overwrites_edits() {
    let folder = tempfile::tempdir().unwrap();
    let example: [(&str, &[u8]); 1] = [("case.toml", b"example")];
    files::write_example(folder.path(), &example).unwrap();
    files::write_example(folder.path(), &example).unwrap();
    fs::write(folder.path().join("case.toml"), "edited").unwrap();
    assert!(files::write_example(folder.path(), &example).is_err());
    assert_eq!(fs::read(folder.path().join("case.toml")).unwrap(), b"edited");
}
