//! A polyMesh and a flow field, as one input with `====` lines between the files.
#![no_main]

use fvm::{Backend, Plan, foam};

const SEPARATOR: &[u8] = b"\n====\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut rest = bytes;
    let mut next = || {
        let end = rest.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        let (file, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.strip_prefix(SEPARATOR).unwrap_or_default();
        file
    };
    let [points, faces, owner, neighbour, boundary, flow] = [(); 6].map(|()| next());
    let [cell_zones, face_zones] = [(); 2].map(|()| Some(next()).filter(|file| !file.is_empty()));
    let files = foam::Files { points, faces, owner, neighbour, boundary, cell_zones, face_zones };
    if let Ok((mesh, patches)) = foam::read(files) {
        _ = foam::volume_flux(&mesh, &patches, flow);
        _ = Plan::<f64>::new(&Backend::cpu(), &mesh);
    }
});
