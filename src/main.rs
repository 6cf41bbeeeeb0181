use std::process::ExitCode;

fn main() -> ExitCode {
    cachectl::run(std::env::args_os().collect())
}
