//! The reader, on one small mesh in every encoding, and on damaged copies.

use fvm::gmsh::read;
use rand::RngExt;

use crate::support::*;

pub(crate) const PLATE: &str = include_str!("../../examples/plate.msh");

/// How numbers are written: as text, or as (big-endian, bytes of a size).
type Encoding = Option<(bool, usize)>;
const ENCODINGS: [Encoding; 4] = [None, Some((false, 8)), Some((true, 8)), Some((false, 4))];

/// Lines that start with a type hold data: `i` is an int, `z` a size, `d` a double.
fn encode(script: &str, encoding: Encoding) -> Vec<u8> {
    let mut file = Vec::new();
    for line in script.lines() {
        if !line.starts_with(['i', 'z', 'd']) {
            file.extend(
                format!("{}{line}\n", if line.starts_with("$End") { "\n" } else { "" }).bytes(),
            );
            continue;
        }
        let mut kind = "";
        for word in line.split(' ') {
            match (word.parse::<f64>(), encoding) {
                (Err(_), _) => kind = word,
                (Ok(_), None) => file.extend(format!("{word} ").bytes()),
                (Ok(number), Some((big, size))) => {
                    let mut bytes = match kind {
                        "i" => (number as i32).to_le_bytes().to_vec(),
                        "z" => (number as u64).to_le_bytes()[..size].to_vec(),
                        _ => number.to_le_bytes().to_vec(),
                    };
                    if big {
                        bytes.reverse();
                    }
                    file.extend(bytes);
                }
            }
        }
    }
    file
}

/// A unit square of two triangles, one of second order, in groups "a" and 7. Its left side, "side",
/// has the same group number as "a", and is periodic with its right. Node tags are sparse.
fn square(version: &str, encoding: Encoding) -> Vec<u8> {
    let [on_side, on_square] = if version == "4.2" { [" z 0", " z 2 i 0 9 1 8"] } else { [""; 2] };
    let format = encoding.map_or("0 8".into(), |(_, size)| format!("1 {size}\ni 1"));
    let body = match (version, encoding) {
        ("4.1" | "4.2", _) => {
            format!("$Entities\nz 0 1 1 0\ni 1 d 0 0 0 0 1 0 z 1 i -1 z 0{on_side}\ni 1 d 0 0 0 1 1 0 z 2 i 1 7 z 1 i 1{on_square}\n$EndEntities
$Nodes\nz 2 5 1 900000\ni 1 1 1 z 2 1 900000 d 0 0 0 0 0 1 0 1\ni 2 1 0 z 3 2 3 5 d 1 0 0 1 1 0 9 9 0\n$EndNodes
$Elements\nz 3 3 1 3\ni 1 1 1 z 1 1 1 900000\ni 2 1 2 z 1 2 1 2 3\ni 2 1 9 z 1 3 1 3 900000 5 5 5\n$EndElements
$Periodic\nz 1\ni 1 2 1 z 0 2 2 1 3 900000\n$EndPeriodic")
        }
        (_, encoding) => {
            let elements = match encoding {
                None => {
                    "i 1 1 2 1 1 1 900000 2 2 2 1 1 1 2 3 3 2 2 7 1 1 2 3\ni 4 9 1 1 1 3 900000 5 5 5 5 9 1 7 1 3 900000 5 5 5"
                }
                _ => {
                    "i 1 1 2 1 1 1 1 900000 2 2 2 2 1 1 1 2 3 3 7 1 1 2 3\ni 9 2 1 4 1 1 3 900000 5 5 5 5 7 1 3 900000 5 5 5"
                }
            };
            format!(
                "$ParametricNodes\n5\ni 1 d 0 0 0 i 0 1 900000 d 0 1 0 i 1 1 d 1\ni 2 d 1 0 0 i 0 2 3 d 1 1 0 i 0 3 5 d 9 9 0 i 2 1 d 4 4
$EndParametricNodes\n$Elements\n5\n{elements}\n$EndElements\n$Periodic\n1\n1 2 1\n2\n2 1\n3 900000\n$EndPeriodic"
            )
        }
    };
    let names = "$PhysicalNames\n2\n1 1 \"left side\"\n2 1 \"a\"\n$EndPhysicalNames";
    let other = "$NodeData\nd 1 2\n$EndNodeData";
    encode(
        &format!("$MeshFormat\n{version} {format}\n$EndMeshFormat\n{names}\n{other}\n{body}"),
        encoding,
    )
}

fn squares() -> impl Iterator<Item = Vec<u8>> {
    let old = ENCODINGS[..3].iter().map(|&encoding| square("2.2", encoding));
    ENCODINGS
        .iter()
        .flat_map(|&encoding| ["4.1", "4.2"].map(|new| square(new, encoding)))
        .chain(old)
}

#[test]
fn every_encoding_gives_the_same_mesh() {
    for file in squares() {
        let mesh = read(&file).unwrap();
        assert_close(mesh.volumes(), &[0.5, 0.5], 1e-15, "areas");
        assert_eq!((mesh.internal_faces(), mesh.boundary_faces()), (1, 4));
        let groups: Vec<_> = mesh.cell_groups().iter().map(|g| (&*g.name, &*g.members)).collect();
        assert_eq!(groups, [("a", &[0, 1][..]), ("7", &[0, 1])]);
        let &[[left, right]] = mesh.periodic() else { panic!("expected one periodic pair") };
        assert_eq!(mesh.patch("left side").unwrap(), [left]);
        assert_eq!(mesh.face_centres()[right as usize], [1.0, 0.5, 0.0]);
    }
}

#[test]
fn line_ends_marks_and_blank_lines_change_nothing() {
    let plain = read(PLATE.as_bytes()).unwrap();
    let variants = [
        PLATE.replace('\n', "\r\n"),
        PLATE.replace('\n', "\r"),
        PLATE.replace('\n', " \n\n\t"),
        format!("\u{feff}{}", PLATE.trim_end()),
        format!("A title\n{PLATE}"),
    ];
    for variant in variants {
        let mesh = read(variant.as_bytes()).unwrap();
        assert_eq!((mesh.volumes(), mesh.face_groups()), (plain.volumes(), plain.face_groups()));
    }
}

#[test]
fn errors_name_place_and_cause() {
    for (from, to, message) in [
        ("2.2 0 8", "4 0 8", "line 8: MSH version 4 is not supported"),
        ("5 1 0.4 0", "5 1 0,4 0", r#"line 23: expected a coordinate, found "0,4""#),
        ("5 1 0.4 0", "5 1 nan 0", "line 23: expected a finite coordinate"),
        ("5 1 0.4 0", "4 1 0.4 0", "line 23: node 4 is defined twice"),
        (
            "$Nodes\n9",
            "$Nodes\n4000000000",
            "line 18: the number of nodes is 4000000000, more than",
        ),
        ("$Elements\n10", "$Elements\n9", "line 40: expected the end of the section"),
        ("5 9 8", "5 9 80", "line 40: node 80 is not in $Nodes"),
        ("10 2 2", "10 200 2", "line 40: element type 200 is not supported"),
        ("5 9 8", "5 9 9", "element 10: cell 5 near"),
        ("$EndComments", "", "section $Comments has no $EndComments"),
        ("MeshFormat", "Format", "not a Gmsh"),
    ] {
        let error = read(PLATE.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn truncated_files_are_errors() {
    for file in squares() {
        let text = file.windows(12).position(|window| window == b"$EndElements").unwrap();
        for len in 0..text + 12 {
            assert!(read(&file[..len]).is_err(), "cut at {len}");
        }
    }
}

#[test]
fn damaged_files_give_an_error_or_a_valid_mesh() {
    let mut rng = rng(1);
    for file in squares() {
        for _ in 0..500 {
            let mut damaged = file.clone();
            damaged[rng.random_range(0..file.len())] =
                b"0123459- \n\x00\x01\x02\xff"[rng.random_range(0..14)];
            if let Ok(mesh) = read(&damaged) {
                assert!(mesh.volumes().iter().all(|&volume| volume > 0.0 && volume.is_finite()));
            }
        }
    }
}
