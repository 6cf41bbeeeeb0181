//! What PostgreSQL's clients take from the `PG` variables and from `~/.pgpass`.

use std::path::{Path, PathBuf};

use super::server::DatabaseServer;
use crate::error::Failure;
use crate::platform::PGPASS;
use crate::source::sql::dialect::Dialect;
use crate::source::sql::tls::TlsMode;

/// Gives a variable's value.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

const SOCKET_FOLDERS: [&str; 3] = ["/var/run/postgresql", "/private/tmp", "/tmp"];

/// The server that an empty URL would mean.
pub fn from_environment(environment: Environment) -> Result<DatabaseServer, Failure> {
    let mut server = DatabaseServer::new(Dialect::Postgres, 5432);
    if let Some(port) = environment("PGPORT").and_then(|port| port.parse().ok()) {
        server.port = port;
    }
    if let Some(host) = environment("PGHOST") {
        server.set_host(&host);
    }
    if let Some(mode) = environment("PGSSLMODE") {
        server.tls.mode = TlsMode::parse(&mode).ok_or_else(|| {
            Failure::usage("PGSSLMODE names no TLS mode")
                .fix("set it to disable, prefer, require, verify-ca or verify-full")
        })?;
    }
    for (variable, option) in [
        ("PGCHANNELBINDING", "channel_binding"),
        ("PGGSSENCMODE", "gssencmode"),
    ] {
        server.demand(option, &environment(variable).unwrap_or_default());
    }
    server.host_address = environment("PGHOSTADDR");
    server.user = environment("PGUSER").unwrap_or_default();
    server.password = environment("PGPASSWORD");
    server.database = environment("PGDATABASE");
    server.settings.extend(environment("PGOPTIONS"));
    server.tls.ca = environment("PGSSLROOTCERT");
    server.tls.certificate = environment("PGSSLCERT");
    server.tls.key = environment("PGSSLKEY");
    Ok(server)
}

/// Fills in what neither the variables nor the URL gave.
pub fn complete(server: &mut DatabaseServer, environment: Environment) {
    if server.user.is_empty() {
        server.user = whoami::username().unwrap_or_default();
    }
    if server.host.is_empty() {
        server.host = "localhost".to_owned();
        if server.socket.is_none() && server.host_address.is_none() {
            server.socket = local_socket_folder(server.port);
        }
    }
    if server.password.is_none() {
        let (variable, file) = PGPASS;
        let in_home = environment(variable).map(|home| format!("{home}/{file}"));
        server.password = [environment("PGPASSFILE"), in_home]
            .into_iter()
            .flatten()
            .filter_map(|path| std::fs::read_to_string(path).ok())
            .find_map(|text| saved_password(&text, server));
    }
}

fn local_socket_folder(port: u16) -> Option<PathBuf> {
    let socket = format!(".s.PGSQL.{port}");
    let mut folders = SOCKET_FOLDERS.into_iter().map(Path::new);
    let found = folders.find(|folder| folder.join(&socket).exists());
    found.map(Path::to_owned)
}

/// From the first line of `host:port:database:user:password` that matches. `*` matches anything.
fn saved_password(text: &str, server: &DatabaseServer) -> Option<String> {
    let port = server.port.to_string();
    let database = server.database.as_ref().unwrap_or(&server.user);
    let wanted = [&server.host, &port, database, &server.user];
    text.lines().map(fields).find_map(|fields| {
        let mut pairs = fields.iter().zip(wanted);
        if pairs.all(|(field, wanted)| field == "*" || field == wanted) {
            Some(fields.get(4..)?.join(":"))
        } else {
            None
        }
    })
}

fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}
