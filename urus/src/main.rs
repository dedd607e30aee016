//! The `urus` command.

fn main() -> std::process::ExitCode {
    urus::command::main()
}
