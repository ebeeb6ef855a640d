//! `fvm solve`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::cli::fvm;
use crate::foam::write_cubes;
use crate::gmsh::PLATE;

const WALL: &str = "mesh = 'plate.msh'\n[materials.default]\ndiffusivity = 2\n";
const INSULATED: &str = "[boundaries.default]\nflux = 0\n";

fn solve(folder: &Path, case: &str, options: &[&str]) -> (i32, Value) {
    fs::write(folder.join("plate.msh"), PLATE).unwrap();
    fs::write(folder.join("case.toml"), case).unwrap();
    fvm(folder, &[&["solve", "case.toml"], options].concat())
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    let error = found.as_f64().unwrap() - expected;
    assert!(error.abs() <= 1e-8 * expected.abs(), "{found} is not {expected}");
}

gpu_core::backend_tests! {
    fn the_example_gives_its_exact_answer(backend) {
        let (folder, backend) = (tempfile::tempdir().unwrap(), backend.to_string());
        assert_eq!(fvm(folder.path(), &["example", "demo"]).0, 0);
        let (status, report) =
            fvm(folder.path(), &["solve", "demo/case.toml", "--out", "out", "--backend", &backend]);
        assert_eq!(status, 0, "{report}");
        assert_near(&report["probes"]["joint"], 74.4);
        assert_near(&report["boundary_flux"]["cold"], 1280.0);
        assert_near(&report["boundary_flux"]["hot"], -1280.0);
        let rows = fs::read_to_string(folder.path().join("out/residuals.csv")).unwrap();
        assert_eq!(report["iterations"], rows.lines().count() - 1);
        // The last array of the file is the field, whose first cell is in the steel.
        let vtu = fs::read(folder.path().join("out/solution.vtu")).unwrap();
        let field = vtu.strip_suffix(b"\n</AppendedData>\n</VTKFile>\n").unwrap();
        let first = f64::from_ne_bytes(*field[field.len() - 48..].first_chunk().unwrap());
        assert_near(&first.into(), 100.0 - 25.6 * 7.0 / 15.0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_the_earlier_set_of_files() {
    let steady = format!("{WALL}[boundaries.default]\nvalue = 1\n");
    let transient = format!("initial = 0\n{steady}[time]\nstep = 1\nend = 2\n");
    for (case, set) in [
        (steady, &["solution.vtu", "monitor.csv", "residuals.csv"][..]),
        (
            transient,
            &[
                "solution_00000.vtu",
                "solution.pvd",
                "checkpoint.bin",
                "monitor.csv",
                "residuals.csv",
            ],
        ),
    ] {
        for full in set {
            let folder = tempfile::tempdir().unwrap();
            let others =
                || set.iter().filter(|name| *name != full).map(|name| folder.path().join(name));
            others().for_each(|path| fs::write(path, "old").unwrap());
            std::os::unix::fs::symlink("/dev/full", folder.path().join(full)).unwrap();
            let (status, report) = solve(folder.path(), &case, &["--out", "."]);
            assert!(status == 1 && report["error"].as_str().unwrap().contains(full), "{report}");
            assert!(others().all(|path| fs::read(path).unwrap() == b"old"), "{full}");
        }
    }
}

#[test]
fn a_restart_refuses_the_tables_of_another_run() {
    let folder = tempfile::tempdir().unwrap();
    let steady = format!("{WALL}[boundaries.default]\nvalue = 1\n");
    let transient = |end| format!("initial = 0\n{steady}[time]\nstep = 1\nend = {end}\n");
    let restart = |end| solve(folder.path(), &transient(end), &["--out", ".", "--restart"]);
    for case in [&transient(2), &steady] {
        assert_eq!(solve(folder.path(), case, &["--out", "."]).0, 0);
    }
    let (status, report) = restart(3);
    assert!(
        status == 2 && report["error"].as_str().unwrap().contains("monitor.csv: it has no row")
    );
    for table in ["monitor.csv", "residuals.csv"] {
        fs::remove_file(folder.path().join(table)).unwrap();
    }
    assert_eq!([restart(3).0, restart(4).0], [0, 0]);
}

#[test]
fn a_restart_continues_as_if_never_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let run = |end: f64, options: &[&str]| {
        let case = format!(
            "initial = 'x'\n{WALL}{INSULATED}[boundaries.hot]\nvalue = 'sin(3*t) * y'\n\
             [time]\nend = {end}\nstep = 0.05\nscheme = 'bdf2'\nwrite_every = 0.25"
        );
        solve(folder.path(), &case, options)
    };
    let whole = run(1.0, &["--out", "whole"]).1;
    assert_eq!(run(0.5, &["--out", "parts"]).0, 0);
    let resumed = run(1.0, &["--out", "parts", "--restart"]).1;
    assert_near(&resumed["max"], whole["max"].as_f64().unwrap());
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("parts/solution.pvd"), read("whole/solution.pvd"));
    assert_eq!(read("parts/monitor.csv").lines().count(), 6);
    assert_eq!(run(0.5, &["--out", "parts", "--restart"]).0, 2);
    fs::write(folder.path().join("parts/checkpoint.bin"), "fvm checkpoint 1\n1234").unwrap();
    assert_eq!(run(1.0, &["--out", "parts", "--restart"]).0, 2);
}

#[test]
fn a_run_that_fails_keeps_its_frames_and_can_go_on_from_them() {
    let folder = tempfile::tempdir().unwrap();
    let run = |value: &str, options: &[&str]| {
        let case = format!(
            "initial = 0\n{WALL}[boundaries.default]\nvalue = '{value}'\n\
             [time]\nend = 5\nstep = 1\nwrite_every = 1"
        );
        solve(folder.path(), &case, &[&["--out", "out"], options].concat()).0
    };
    let count = |name: &str, word: &str| {
        fs::read_to_string(folder.path().join("out").join(name)).unwrap().matches(word).count()
    };
    assert_eq!(run("sqrt(3.5 - t)", &[]), 2);
    assert_eq!((count("solution.pvd", ".vtu"), count("monitor.csv", "\n")), (4, 5));
    // This value is not finite at the first two steps.
    assert_eq!(run("1 / ((t - 1) * (t - 2))", &["--restart"]), 0);
    assert_eq!((count("solution.pvd", ".vtu"), count("monitor.csv", "\n")), (6, 7));
}

#[test]
fn components_override_what_they_share() {
    let case = format!(
        "\u{feff}{WALL}{INSULATED}[boundaries.hot]\nvalue = 1\n[probes]\nend = [2, 0.3]\n[components.a]\n\
         [components.b.materials.default]\nconductivity = 4\nsource = 0\n\
         [components.b.boundaries.cold]\nflux = -6"
    );
    let report = solve(tempfile::tempdir().unwrap().path(), &case.replace('\n', "\r\n"), &[]).1;
    assert_near(&report["probes"]["end"], 1.0);
    assert_near(&report["components"]["b"]["probes"]["end"], 4.0);
}

#[test]
fn a_flow_file_carries_a_source_out_of_a_polymesh() {
    let folder = tempfile::tempdir().unwrap();
    write_cubes(folder.path());
    let field = "FoamFile{class volVectorField;} internalField uniform (2 0 0); boundaryField\
                 {in{type fixedValue; value uniform (4 0 0);} out{type zeroGradient;}}";
    fs::write(folder.path().join("U"), field).unwrap();
    let case = "mesh = '.'\n[flow]\nfile = 'U'\n[materials.default]\ndiffusivity = 0\ncapacity = 3\n\
                [materials.heater]\ndiffusivity = 0\ncapacity = 3\nsource = 6\n\
                [boundaries.default]\ninlet_outlet = 1\n[solver]\nconvection = 'upwind'";
    let report = solve(folder.path(), case, &[]).1;
    assert_near(&report["max"], 1.5);
    assert_near(&report["boundary_flux"]["out"], 18.0);
}

#[test]
fn failures_name_the_item_and_have_the_right_status() {
    let folder = tempfile::tempdir().unwrap();
    let overlapping = String::from_utf8_lossy(PLATE.as_ref())
        .replace("$Elements\n10\n", "$Elements\n11\n11 1 2 2 1 1 4\n");
    fs::write(folder.path().join("twice.msh"), overlapping).unwrap();
    let held = format!("{WALL}[boundaries.default]\nvalue = 'x * y'\n");
    let both = format!("{held}[boundaries.hot]\nvalue = 1\n[boundaries.cold]\nvalue = 2");
    for (case, status, words) in [
        (format!("{held}[boundaries.Hot]\nvalue = 1"), 2, r#""Hot"; the mesh has ["hot", "cold"]"#),
        (format!("{WALL}[boundaries.hot]\nvalue = 1"), 2, "has no entry in [boundaries]"),
        (format!("{held}flux = 0"), 2, "one condition, not 2"),
        (both.replace("plate", "twice"), 2, "both boundaries.cold and boundaries.hot"),
        (format!("{WALL}source = 1\n{INSULATED}"), 2, "no solution"),
        (format!("{held}[materials.brass]\ndiffusivity = 1"), 2, "materials.brass"),
        (held.replace("= 2", "= '-x'"), 2, "materials.default.diffusivity is -"),
        (held.replace("x * y", "x * q"), 2, "character 5"),
        (held.replace("diffusivity", "difusivity"), 2, "difusivity"),
        (format!("{held}[probes]\nfar = [9, 9]"), 2, "probes.far"),
        (format!("{held}[time]\nend = 1\nstep = 0.1"), 2, "initial"),
        (format!("{held}[time]\nend = 1\nstep = 0"), 2, "time.step"),
        (held.replace("x * y", "x * t"), 2, "boundaries.default.value uses t"),
        (format!("initial = 't'\n{held}"), 2, "initial uses t"),
        (format!("{held}[flow]\nvelocity = [1, 't']"), 2, "flow.velocity uses t"),
        (
            format!("{held}[components.a.materials.default]\ndiffusivity = 1\nsource = 't'"),
            2,
            "components.a.materials.default.source uses t",
        ),
        (
            format!("{held}[boundaries.hot]\nflux = 0\n[flow]\nvelocity = [1]")
                .replace("= 2", "= 0"),
            2,
            r#"enters through the boundary ["hot"]"#,
        ),
        (format!("{held}[solver]\nmax_iterations = 1"), 1, "did not converge"),
    ] {
        let (found, report) = solve(folder.path(), &case, &[]);
        let error = report["error"].as_str().unwrap_or_else(|| panic!("{case}: {report}"));
        assert!(found == status && error.contains("case.toml") && error.contains(words), "{error}");
    }
}
