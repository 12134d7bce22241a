//! The header and the static library, as C and C++ programs meet them.

use std::path::{Path, PathBuf};
use std::process::Command;

fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Builds the library as a user does, links `source` with it, and returns what the program prints.
fn build_and_run(compiler: &str, standard: &str, source: &str) -> String {
    let target = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("capi");
    let mut cargo = Command::new(env!("CARGO"));
    output_of(cargo.current_dir(package()).args(["build", "--offline", "--target-dir"]).arg(&target));

    let program = target.join(Path::new(source).file_stem().unwrap());
    let mut compile = Command::new(compiler);
    compile.current_dir(package()).args([standard, "-Wall", "-Wextra", "-Werror", "-pedantic", "-Iinclude", source]);
    compile.arg(target.join("debug/liblamplighter_capi.a")).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program);
    output_of(&mut compile);
    output_of(&mut Command::new(program))
}

#[test]
fn the_header_matches_the_source() {
    let config = cbindgen::Config::from_file(package().join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(package().join("src/lib.rs")).generate().unwrap();
    let path = package().join("include/lamplighter_significance.h");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        bindings.write_to_file(&path);
    }
    let mut generated = Vec::new();
    bindings.write(&mut generated);
    assert!(std::fs::read(path).unwrap() == generated, "run `UPDATE_DOCS=1 cargo test -p lamplighter-capi header`");
}

#[test]
fn the_cpp_example_switches_and_restores() {
    // Lamps stand 10 m apart. Shadows go beyond 222 m and come within 182 m: 22 behind, 18 ahead and one beside.
    let expected = "at the start: 23 shadows\nhalf way: 41 shadows\nrestored: 200 shadows\n";
    assert_eq!(build_and_run("c++", "-std=c++11", "examples/avenue.cpp"), expected);
}

#[test]
fn every_function_works_from_c_and_refuses_bad_arguments() {
    assert_eq!(build_and_run("cc", "-std=c99", "tests/interface.c"), "done\n");
}
