//! Child processes that end with their test, and waiting for things without guessing how long.

use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

/// Only a hang ever waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Below the ports that the kernel hands to clients, with room for a cluster's bus 10,000 above.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| AtomicU32::new(fastrand::u32(..10_000)));
    let is_free = |port: u16| TcpListener::bind(("127.0.0.1", port)).is_ok();
    let ports =
        std::iter::repeat_with(|| 11_000 + (NEXT.fetch_add(1, Ordering::Relaxed) % 10_000) as u16);
    ports
        .take(10_000)
        .find(|port| is_free(*port) && is_free(port + 10_000))
        .expect("a free port")
}

/// Also looks where Debian keeps servers. A missing one fails the test.
pub fn program(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let postgres = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten();
    let folders = postgres
        .map(|version| version.path().join("bin"))
        .chain(std::env::split_paths(&path));
    let found = folders
        .chain(["/usr/sbin".into()])
        .map(|folder| folder.join(name))
        .find(|file| file.is_file());
    found.unwrap_or_else(|| panic!("{name} is not installed; tests/run installs it"))
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    assert!(
        output.status.success(),
        "{command:?}: {}{}",
        text(&output.stdout),
        text(&output.stderr)
    );
    text(&output.stdout)
}

pub fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

pub struct Daemon(pub Child);

impl Daemon {
    /// Starts it and waits until its log says `ready`.
    pub fn start(command: &mut Command, log: &Path, ready: &str) -> Daemon {
        let file = File::create(log).unwrap();
        command
            .stdin(Stdio::null())
            .stdout(file.try_clone().unwrap())
            .stderr(file);
        let mut daemon = Daemon(command.spawn().unwrap());
        wait_until("a server is ready", || {
            let said = String::from_utf8_lossy(&std::fs::read(log).unwrap()).into_owned();
            assert!(
                daemon.0.try_wait().unwrap().is_none(),
                "{command:?} ended:\n{said}"
            );
            said.contains(ready)
        });
        daemon
    }

    pub fn kill(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}
