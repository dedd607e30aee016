//! The `urus` command again. Cargo builds only a package's own executables for its tests.

fn main() -> std::process::ExitCode {
    urus::command::main()
}
