//! The polyMesh reader.

use fvm::Mesh;
use fvm::foam::{self, Files, Patch};
use rand::RngExt;

use crate::support::{assert_close, rng};

/// Two unit cubes along x. The order is that of `Files`.
const CUBES: [(&str, &str); 6] = [
    (
        "points",
        "12((0 0 0)(0 1 0)(0 1 1)(0 0 1)(1 0 0)(1 1 0)(1 1 1)(1 0 1)(2 0 0)(2 1 0)(2 1 1)(2 0 1))",
    ),
    (
        "faces",
        "11 // faces\n(4(4 5 6 7) 4(0 3 2 1) 4(8 9 10 11) 4(0 1 5 4) 4(1 2 6 5) 4(2 3 7 6) \
         4(3 0 4 7) 4(4 5 9 8) 4(5 6 10 9) 4(6 7 11 10) 4(7 4 8 11))",
    ),
    ("owner", "11(0 0 1 0 0 0 0 1 1 1 1)"),
    ("neighbour", "1{1}"),
    (
        "boundary",
        "3(in{type patch; nFaces 1; startFace 1;} out{type patch; nFaces 1; startFace 2;} \
         /* four sides */ sides{type empty; inGroups List<word> 1(empty); nFaces 8; startFace 3;})",
    ),
    ("cellZones", "2(heater{type cellZone; cellLabels List<label> 1(1);} none{cellLabels 0;})"),
];

fn cubes() -> [Vec<u8>; 6] {
    CUBES.map(|file| format!("FoamFile\r\n{{ format ascii; }}\r\n{}", file.1).into_bytes())
}

#[cfg(feature = "cli")]
pub(crate) fn write_cubes(folder: &std::path::Path) {
    for (file, bytes) in CUBES.iter().zip(cubes()) {
        std::fs::write(folder.join(file.0), bytes).unwrap();
    }
}

fn read(files: &[Vec<u8>; 6]) -> Result<(Mesh, Vec<Patch>), foam::Error> {
    let [points, faces, owner, neighbour, boundary, zones] = files;
    let cell_zones = Some(&zones[..]);
    foam::read(Files { points, faces, owner, neighbour, boundary, cell_zones, face_zones: None })
}

#[test]
fn lists_read_alike_in_every_form() {
    let (mesh, patches) = read(&cubes()).unwrap();
    assert_close(mesh.volumes(), &[1.0, 1.0], 1e-15, "volumes");
    assert_eq!(patches.iter().map(Patch::is_mirror).collect::<Vec<_>>(), [false, false, true]);
    assert_eq!((mesh.cell_groups().len(), &*mesh.cell_groups()[0].members), (1, &[1][..]));
    let mut files = cubes();
    let header = br#"FoamFile{format binary; arch "MSB;label=64;scalar=64";} 11("#;
    let owners = mesh.owners().iter().flat_map(|&cell| u64::from(cell).to_be_bytes());
    files[2] = header.iter().copied().chain(owners).chain(*b")").collect();
    assert_eq!(read(&files).unwrap().0.owners(), mesh.owners());

    let phi = b"FoamFile{class surfaceScalarField;} dimensions [0 3 -1 0 0 0 0]; \
                internalField nonuniform List<scalar> 1(3); \
                boundaryField{in{value uniform -3;} out{value nonuniform List<scalar> 1{3};}}";
    assert_eq!(foam::volume_flux(&mesh, &patches, phi).unwrap()[..4], [3.0, -3.0, 3.0, 0.0]);
}

#[test]
fn damage_is_an_error_that_names_the_file() {
    for (index, from, to, words) in [
        (0, "12(", "4000000000(", "points, line 3: a list's length is 4000000000"),
        (1, "4(7 4 8 11))", "4(7 4", "faces, line 4"),
        (1, "4(7 4 8 11)", "4(7 4 8 99)", "point 99 does not exist"),
        (3, "1{1}", "999999999{1}", "neighbour"),
        (4, "nFaces 8", "nFaces 9", r#"boundary: "sides""#),
        (4, "in{type patch", "in{type cyclic", "neighbourPatch"),
        (5, "1(1)", "1(2)", "cell 2 does not exist"),
    ] {
        let mut files = cubes();
        files[index] = String::from_utf8_lossy(&files[index]).replace(from, to).into_bytes();
        let error = read(&files).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let (rng, mut refused) = (&mut rng(5), 0);
    for round in 0..3000 {
        let mut files = cubes();
        let file = &mut files[round % 6];
        let at = rng.random_range(0..file.len());
        match round % 5 {
            0 => file.truncate(at),
            _ => file[at] = b"(){};\"/ 09-#"[rng.random_range(0..12)],
        }
        refused += usize::from(read(&files).is_err());
    }
    assert!(refused > 2000, "{refused}");
}
