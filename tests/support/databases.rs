//! MariaDB, MySQL, PostgreSQL and SQLite, each with a database `shop`. The servers offer TLS, and have a
//! user `app` with the password [`SQL_PASSWORD`].

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rustix::process::{Signal, geteuid};
use tempfile::TempDir;

use super::{Daemon, certificates, free_port, program, signal, succeed};

pub const SQL_PASSWORD: &str = "hunter#2/pw";
const NOBODY: u32 = 65534;

pub struct Database {
    pub url: String,
    /// 0 for SQLite.
    pub port: u16,
    /// The administrator's command-line client, and the flag that comes before a statement.
    client: (PathBuf, Vec<String>),
    server: Option<Server>,
    pub folder: TempDir,
}

struct Server {
    command: Command,
    /// What its log says once it is up.
    ready: &'static str,
    /// The signal that ends it at once.
    crash: Signal,
    daemon: Option<Daemon>,
}

impl Server {
    fn start(command: Command, ready: &'static str, crash: Signal, folder: &TempDir) -> Server {
        let mut server = Server {
            command,
            ready,
            crash,
            daemon: None,
        };
        server.launch(folder);
        server
    }

    fn launch(&mut self, folder: &TempDir) {
        let log = folder.path().join("log");
        self.daemon = Some(Daemon::start(&mut self.command, &log, self.ready));
    }
}

fn postgres_18_program(name: &str) -> PathBuf {
    let programs = std::env::var_os("CACHECTL_TEST_POSTGRES").expect("tests/run-mysql sets it");
    PathBuf::from(programs).join(name)
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

impl Database {
    pub fn sqlite() -> Database {
        let folder = TempDir::new().unwrap();
        let path = format!("{}/shop.db", folder.path().display());
        Database {
            url: format!("sqlite:{path}"),
            port: 0,
            client: (program("sqlite3"), vec!["-bail".into(), path]),
            server: None,
            folder,
        }
    }

    /// Its zone is +08:00.
    pub fn mariadb() -> Database {
        Database::mariadb_with("")
    }

    /// With more of the server's command-line options.
    pub fn mariadb_with(options: &str) -> Database {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        certificates(folder.path());
        let home = folder.path().display();
        let user = if geteuid().is_root() {
            "--user=root"
        } else {
            ""
        };
        let common = words(&format!(
            "--no-defaults --datadir={home}/data --tmpdir={home} --innodb-log-file-size=32M {user}"
        ));
        let mut install = Command::new(program("mariadb-install-db"));
        succeed(
            install
                .args(&common)
                .args(["--auth-root-authentication-method=normal", "--skip-test-db"]),
        );
        let mut server = Command::new(program("mariadbd"));
        server.args(common).args(words(&format!(
            "--bind-address=127.0.0.1 --port={port} --socket={home}/socket --skip-name-resolve --default-time-zone=+08:00 \
             --character-set-server=utf8mb4 --ssl-cert={home}/cert.pem --ssl-key={home}/key.pem {options}"
        )));
        let server = Server::start(server, "ready for connections", Signal::KILL, &folder);
        Database::of_mysql_family(server, program("mariadb"), folder, port)
    }

    /// MySQL itself, from the folder that `CACHECTL_TEST_MYSQL` names. Its zone is +08:00.
    pub fn mysql_with(options: &str) -> Database {
        let programs = std::env::var_os("CACHECTL_TEST_MYSQL").expect("tests/run-mysql sets it");
        let programs = PathBuf::from(programs);
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        certificates(folder.path());
        let home = folder.path().display();
        let user = if geteuid().is_root() {
            "--user=root"
        } else {
            ""
        };
        let common = words(&format!(
            "--no-defaults --datadir={home}/data --tmpdir={home} {user}"
        ));
        succeed(
            Command::new(programs.join("mysqld"))
                .args(&common)
                .arg("--initialize-insecure"),
        );
        let mut server = Command::new(programs.join("mysqld"));
        server.args(common).args(words(&format!(
            "--bind-address=127.0.0.1 --port={port} --socket={home}/socket --mysqlx=0 --skip-name-resolve \
             --default-time-zone=+08:00 --ssl-cert={home}/cert.pem --ssl-key={home}/key.pem {options}"
        )));
        let server = Server::start(server, "ready for connections", Signal::KILL, &folder);
        Database::of_mysql_family(server, programs.join("mysql"), folder, port)
    }

    /// With its default log, which `app` may read.
    pub fn mysql_with_log() -> Database {
        let database = Database::mysql_with("");
        database.run("grant replication slave, replication client on *.* to app");
        database
    }

    fn of_mysql_family(server: Server, program: PathBuf, folder: TempDir, port: u16) -> Database {
        let home = folder.path().display();
        let client = words(&format!(
            "--no-defaults --socket={home}/socket -uroot --default-character-set=utf8mb4 -BN --quick"
        ));
        let setup = format!(
            "create database shop; create user app identified by '{SQL_PASSWORD}'; grant all on shop.* to app"
        );
        succeed(Command::new(&program).args(&client).args(["-e", &setup]));
        Database {
            url: format!("mysql://app:{SQL_PASSWORD}@127.0.0.1:{port}/shop"),
            port,
            client: (program, [client, words("shop -e")].concat()),
            server: Some(server),
            folder,
        }
    }

    /// With a row log that `app` may read, and more options.
    pub fn mariadb_with_log(options: &str) -> Database {
        let log =
            "--log-bin=log --binlog-format=ROW --server-id=1 --innodb-flush-log-at-trx-commit=2";
        let database = Database::mariadb_with(&format!("{log} {options}"));
        database.run("grant replication slave, replication client on *.* to app");
        database
    }

    /// With logical decoding that `app` may use, and every table in the publication `cachectl`.
    pub fn postgres_with_log() -> Database {
        let database = Database::postgres_with("-c wal_level=logical");
        database.run("alter role app replication; create publication cachectl for all tables");
        database
    }

    /// Its zone is Asia/Shanghai.
    pub fn postgres() -> Database {
        Database::postgres_with("")
    }

    /// With more of the server's command-line options.
    pub fn postgres_with(options: &str) -> Database {
        Database::postgres_of(program, options)
    }

    /// From the folder that `CACHECTL_TEST_POSTGRES` names.
    pub fn postgres_18_with(options: &str) -> Database {
        Database::postgres_of(postgres_18_program, options)
    }

    fn postgres_of(program: fn(&str) -> PathBuf, options: &str) -> Database {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        certificates(folder.path());
        let home = folder.path().display();
        // PostgreSQL refuses to run as root.
        let as_owner = |name: &str| {
            let mut command = Command::new(program(name));
            if geteuid().is_root() {
                [folder.path(), &folder.path().join("key.pem")]
                    .iter()
                    .for_each(|path| chown(path, Some(NOBODY), None).unwrap());
                command.uid(NOBODY).gid(NOBODY);
            }
            command.current_dir(&folder).env("TZ", "Asia/Shanghai");
            command
        };
        succeed(as_owner("initdb").args(words("-D data -U admin -E UTF8 --no-locale --no-sync --auth-local=trust --auth-host=scram-sha-256")));
        let options = words(&format!(
            "-D data -h 127.0.0.1 -p {port} -k {home} -F -l -c ssl_cert_file={home}/cert.pem -c ssl_key_file={home}/key.pem {options}"
        ));
        let mut server = as_owner("postgres");
        server.args(options);
        let server = Server::start(server, "ready to accept connections", Signal::QUIT, &folder);
        let client = words(&format!(
            "-X -h {home} -p {port} -U admin -v ON_ERROR_STOP=1 -qAt"
        ));
        let user = format!(
            "create user app password '{SQL_PASSWORD}' in role pg_read_all_data, pg_write_all_data"
        );
        succeed(Command::new(program("psql")).args(&client).args([
            "postgres",
            "-c",
            "create database shop",
            "-c",
            &user,
        ]));
        Database {
            url: format!("postgres://app:{SQL_PASSWORD}@127.0.0.1:{port}/shop"),
            port,
            client: (program("psql"), [client, words("shop -c")].concat()),
            server: Some(server),
            folder,
        }
    }

    /// Makes this PostgreSQL a standby of `primary`, with a copy of its data.
    pub fn become_standby_of(&mut self, primary: &Database) {
        self.stop();
        let server = self.server.as_ref().unwrap();
        let backup = PathBuf::from(server.command.get_program()).with_file_name("pg_basebackup");
        let data = self.folder.path().join("data");
        std::fs::remove_dir_all(&data).unwrap();
        let mut command = Command::new(backup);
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        let (home, port) = (primary.folder.path().display(), primary.port);
        let options = format!("-D data -h {home} -p {port} -U admin -R -c fast --no-sync");
        succeed(command.current_dir(&self.folder).args(words(&options)));
        self.server.as_mut().unwrap().ready = "ready to accept read-only connections";
        self.restart();
    }

    pub fn client(&self, sql: &str) -> Command {
        let mut command = Command::new(&self.client.0);
        command
            .args(&self.client.1)
            .arg(sql)
            .env("PGCLIENTENCODING", "UTF8");
        command
    }

    #[track_caller]
    pub fn run(&self, sql: &str) -> String {
        succeed(&mut self.client(sql)).trim().to_owned()
    }

    /// Its own client, which runs the statements on its standard input.
    pub fn session(&self) -> Command {
        let (program, arguments) = &self.client;
        let mut command = Command::new(program);
        command.args(
            arguments
                .iter()
                .filter(|word| *word != "-e" && *word != "-c"),
        );
        if arguments.iter().any(|word| word == "-e") {
            command.arg("--unbuffered");
        }
        command
    }

    /// Runs `sql` in a session that stays open, with its locks, until the result is dropped.
    pub fn hold(&self, sql: &str) -> Daemon {
        let mut command = self.session();
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut client = Daemon(command.spawn().unwrap());
        writeln!(client.0.stdin.as_mut().unwrap(), "{sql}; select 'held';").unwrap();
        let mut lines = BufReader::new(client.0.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "held"), "{sql} failed");
        client
    }

    pub fn stop(&mut self) {
        if let Some(server) = &mut self.server
            && let Some(mut daemon) = server.daemon.take()
        {
            signal(&daemon.0, server.crash);
            daemon.0.wait().unwrap();
        }
    }

    /// As after a crash, on the same port.
    pub fn restart(&mut self) {
        self.stop();
        self.server.as_mut().unwrap().launch(&self.folder);
    }

    /// Of the server's first process.
    pub fn pid(&self) -> u32 {
        let server = self.server.as_ref().unwrap();
        server.daemon.as_ref().unwrap().0.id()
    }
}

/// In front of a PostgreSQL, in transaction mode, with one server connection for all its clients.
pub struct PgBouncer {
    pub url: String,
    _daemon: Daemon,
}

impl PgBouncer {
    pub fn start(database: &Database) -> PgBouncer {
        let port = free_port();
        let folder = database.folder.path();
        let config = format!(
            "[databases]\nshop = host=127.0.0.1 port={}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = md5\nauth_file = users.txt\npool_mode = transaction\ndefault_pool_size = 1\n",
            database.port
        );
        std::fs::write(folder.join("pgbouncer.ini"), config).unwrap();
        std::fs::write(
            folder.join("users.txt"),
            format!("\"app\" \"{SQL_PASSWORD}\"\n"),
        )
        .unwrap();
        let mut command = Command::new(program("pgbouncer"));
        command.current_dir(folder).arg("pgbouncer.ini");
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        PgBouncer {
            url: format!("postgres://app:{SQL_PASSWORD}@127.0.0.1:{port}/shop"),
            _daemon: Daemon::start(&mut command, &folder.join("pgbouncer.log"), "process up"),
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.stop();
    }
}
