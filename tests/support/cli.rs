//! Runs the real binary in a folder of its own. Every JSON document is checked against the schema.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;
use tempfile::TempDir;

use super::{Redis, wait_until};

pub const BINARY: &str = env!("CARGO_BIN_EXE_cachectl");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// An expiry that is long past.
pub const PAST: i64 = 1_714_950_480_000;
pub const HOUR: i64 = 3_600_000;

pub fn now() -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_millis() as i64
}

/// In the default layout.
pub fn envelope(data: &str, expires_at: i64) -> String {
    format!(r#"{{"data":{data},"expireTime":{expires_at}}}"#)
}

/// The data's own bytes and the expiry of a key in the default layout.
#[track_caller]
pub fn parts(redis: &Redis, key: &str) -> (String, i64) {
    let value = redis.get(key).unwrap_or_else(|| panic!("{key} is missing"));
    let inside = value
        .strip_prefix(r#"{"data":"#)
        .and_then(|rest| rest.strip_suffix('}'));
    let (data, expiry) = inside
        .and_then(|inside| inside.rsplit_once(r#","expireTime":"#))
        .expect(&value);
    (data.to_owned(), expiry.parse().unwrap())
}

#[track_caller]
pub fn data(redis: &Redis, key: &str) -> String {
    parts(redis, key).0
}

/// A CSV file of shops 1 to `rows`.
pub fn shops(rows: u32) -> String {
    (1..=rows).fold("id,name,price\n".to_owned(), |csv, id| {
        csv + &format!("{id},Shop {id},19.90\n")
    })
}

pub fn shop(id: u32) -> String {
    format!(r#"{{"id":{id},"name":"Shop {id}","price":19.90}}"#)
}

pub struct Cli {
    pub folder: TempDir,
    pub environment: Vec<(&'static str, String)>,
}

impl Cli {
    /// With no server to reach, not even the default one.
    pub fn offline() -> Cli {
        let folder = TempDir::new().unwrap();
        let nowhere = format!("unix://{}/no-server", folder.path().display());
        let path = format!(
            "{}:{}",
            PathBuf::from(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        Cli {
            folder,
            environment: vec![("REDIS_URL", nowhere), ("TZ", "UTC".into()), ("PATH", path)],
        }
    }

    pub fn at(url: &str) -> Cli {
        Cli::offline().with("CACHECTL_URL", url)
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Cli {
        self.environment.push((name, value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Cli {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Empty if there is no such file.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env_clear()
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::null());
        command
    }

    fn launch(&self, mut command: Command, line: &str) -> Running {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let [stdout, stderr] =
            ["out", "err"].map(|stream| self.path(&format!(".{number}.{stream}")));
        command
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap());
        Running {
            child: command.spawn().unwrap(),
            line: line.to_owned(),
            stdout,
            stderr,
        }
    }

    /// `line` is split as a shell would, and `$K` in it stands for the usual `--key`.
    pub fn spawn(&self, line: &str) -> Running {
        let mut command = self.command(BINARY);
        command.args(shlex::split(&line.replace("$K", "--key cache:shop:{id}")).unwrap());
        self.launch(command, line)
    }

    pub fn run(&self, line: &str) -> Ran {
        self.spawn(line).wait()
    }

    /// A script in which `cachectl` is the binary under test.
    pub fn shell(&self, script: &str) -> Ran {
        let mut command = self.command("bash");
        command.args(["-eo", "pipefail", "-c", script]);
        self.launch(command, script).wait()
    }
}

/// A server, and a command line that points at it.
pub fn setup() -> (Redis, Cli) {
    let redis = Redis::start();
    let cli = Cli::at(&redis.url());
    (redis, cli)
}

pub struct Running {
    pub child: Child,
    line: String,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Running {
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.stdout).unwrap()).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.stderr).unwrap()).into_owned()
    }

    pub fn wait(mut self) -> Ran {
        wait_until(&format!("`{}` ends", self.line), || {
            self.child.try_wait().unwrap().is_some()
        });
        let ran = Ran {
            code: self.child.wait().unwrap().code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
            line: self.line.clone(),
        };
        assert!(!ran.stderr.contains("panicked"), "{ran}");
        ran
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    line: String,
}

impl std::fmt::Display for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "`{}` gave {:?}\n--- stdout\n{:.3000}\n--- stderr\n{:.6000}",
            self.line, self.code, self.stdout, self.stderr
        )
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Ran {
        self.exits(0)
    }

    /// On stdout.
    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}: {self}");
        self
    }

    /// On stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}: {self}");
        self
    }

    #[track_caller]
    pub fn never(self, text: &str) -> Ran {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "it shows {text:?}: {self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        static SCHEMA: LazyLock<Value> =
            LazyLock::new(|| serde_json::from_str(include_str!("../../docs/schema.json")).unwrap());
        let document: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"));
        let mut schema = SCHEMA.clone();
        let only_error = document
            .as_object()
            .is_some_and(|members| members.len() == 1);
        let definition = match self.line.split(' ').next().unwrap() {
            _ if only_error => "failure",
            "refresh" | "sync" if document.get("rounds").is_some() => "rounds",
            "inspect" if self.line.contains("--families") => "families",
            command @ ("init" | "preheat" | "inspect" | "simulate" | "doctor") => command,
            _ => "outcomes",
        };
        jsonschema::validate(&schema, &document)
            .unwrap_or_else(|error| panic!("{error:.300}: {self}"));
        schema["anyOf"] = serde_json::json!([{}]);
        schema["$ref"] = format!("#/$defs/{definition}").into();
        jsonschema::validate(&schema, &document)
            .unwrap_or_else(|error| panic!("{error:.300}: {self}"));
        document
    }

    pub fn lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Asserts every count in the summary that is not zero, but for the total.
    #[track_caller]
    pub fn counts(self, expected: &[(&str, u64)]) -> Ran {
        let document = self.json();
        let counts = document["summary"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, count)| (name.as_str(), count.as_u64().unwrap()));
        let mut found: Vec<_> = counts
            .filter(|(name, count)| *count > 0 && *name != "total")
            .collect();
        let mut expected = expected.to_vec();
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{self}");
        self
    }
}
