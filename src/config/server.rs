//! Which server, from flags, the environment and the config file.

use std::path::PathBuf;
use std::time::Duration;

use super::connection::Remembered;
use super::environment::{expand, read_password, read_text, variable};
use super::table::Table;
use crate::error::Failure;
use crate::store::{Address, Server, Tls};
use crate::time::duration;

const DEFAULT_URL: &str = "redis://127.0.0.1:6379";

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Server")]
pub struct ServerFlags {
    /// HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME
    ///
    /// Else CACHECTL_URL, the config file, REDIS_URL, then redis://127.0.0.1:6379. Any one node of
    /// a cluster will do, and H1:P1,H2:P2 lists several, in case one is down.
    #[arg(long, global = true)]
    pub url: Option<String>,
    /// A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH
    #[arg(long, global = true, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// The ACL user, if the URL does not name one
    #[arg(long, global = true)]
    user: Option<String>,
    /// A private certificate authority, in PEM
    #[arg(long, global = true, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// A client certificate, in PEM
    #[arg(long, global = true, value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The client certificate's key, in PEM
    #[arg(long, global = true, value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// Do not verify the server's certificate
    #[arg(long, global = true)]
    tls_insecure: bool,
    /// For connecting and for each reply [default: 5s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration::parse_positive)]
    timeout: Option<Duration>,
    /// How long to retry after a fault in mid-run [default: twice --timeout]
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration::parse)]
    retry_for: Option<Duration>,
    /// Succeed only once N replicas have the writes
    #[arg(long, global = true, value_name = "N")]
    wait_replicas: Option<u32>,
}

impl ServerFlags {
    pub(super) fn read(table: &mut Table) -> Result<ServerFlags, Failure> {
        Ok(ServerFlags {
            url: table.text("url")?,
            password_file: table.path("password-file")?,
            user: table.text("user")?,
            tls_ca: table.path("tls-ca")?,
            tls_cert: table.path("tls-cert")?,
            tls_key: table.path("tls-key")?,
            tls_insecure: table.switch("tls-insecure")?.unwrap_or(false),
            timeout: table.one("timeout", duration::parse_positive)?,
            retry_for: table.one("retry-for", duration::parse)?,
            wait_replicas: table.one("wait-replicas", str::parse)?,
        })
    }
}

/// The two are kept apart because the environment ranks between them.
#[derive(Clone, Copy)]
pub struct ServerLayers<'a> {
    pub typed: &'a ServerFlags,
    pub file: &'a ServerFlags,
}

impl ServerLayers<'_> {
    pub fn timeout(self) -> Duration {
        self.typed
            .timeout
            .or(self.file.timeout)
            .unwrap_or(Duration::from_secs(5))
    }

    pub fn server(self) -> Result<Server, Failure> {
        let address = self.address()?;
        let retry_for = self.typed.retry_for.or(self.file.retry_for);
        Ok(Server {
            tls: self.tls(&address)?,
            address,
            sentinel_password: variable("CACHECTL_SENTINEL_PASSWORD"),
            timeout: self.timeout(),
            retry_for: retry_for.unwrap_or(2 * self.timeout()),
            wait_replicas: self
                .typed
                .wait_replicas
                .or(self.file.wait_replicas)
                .unwrap_or(0),
            touch: false,
        })
    }

    /// `None` when nothing names a server.
    pub fn url(self) -> Result<Option<String>, Failure> {
        if let Some(url) = self.typed.url.clone().or_else(|| variable("CACHECTL_URL")) {
            return Ok(Some(url));
        }
        match &self.file.url {
            Some(url) => expand("url", url).map(Some),
            None => Ok(variable("REDIS_URL")),
        }
    }

    /// The options that reach the same server again, with no password in them.
    pub fn remembered(self) -> Vec<Remembered> {
        let ServerLayers { typed, file } = self;
        let mut options = Vec::new();
        let is_set = |name: &&str| variable(name).is_some();
        let named_variable = ["CACHECTL_URL", "REDIS_URL"].into_iter().find(is_set);
        options.extend(match (&typed.url, &file.url, named_variable) {
            (Some(url), _, _) | (_, Some(url), None | Some("REDIS_URL")) => {
                Some(Remembered::url("url", url, "CACHECTL_URL"))
            }
            (_, _, name) => name.map(|name| Remembered::from_variable("url", name)),
        });
        if let Some(user) = typed.user.as_deref().or(file.user.as_deref()) {
            options.push(Remembered::new("user", user));
        }
        for (name, typed, configured) in [
            ("password-file", &typed.password_file, &file.password_file),
            ("tls-ca", &typed.tls_ca, &file.tls_ca),
            ("tls-cert", &typed.tls_cert, &file.tls_cert),
            ("tls-key", &typed.tls_key, &file.tls_key),
        ] {
            let path = typed.as_ref().or(configured.as_ref());
            options.extend(path.map(|path| Remembered::path(name, path)));
        }
        if typed.tls_insecure || file.tls_insecure {
            options.push(Remembered::new("tls-insecure", true));
        }
        options
    }

    fn address(self) -> Result<Address, Failure> {
        let mut address = Address::parse(self.url()?.as_deref().unwrap_or(DEFAULT_URL))?;
        address.password = self.password(address.password.take())?;
        // `redis://WORD@host` names the user if there is a password from elsewhere.
        if address.password.is_some() {
            address.user = address.user.or(address.lone_word.take());
        } else {
            address.password = address.lone_word.take();
        }
        address.user = address
            .user
            .or(self.typed.user.clone())
            .or(self.file.user.clone());
        Ok(address)
    }

    fn password(self, in_url: Option<String>) -> Result<Option<String>, Failure> {
        if let Some(path) = &self.typed.password_file {
            return read_password(path).map(Some);
        }
        if let Some(password) = in_url.or_else(|| variable("CACHECTL_PASSWORD")) {
            return Ok(Some(password));
        }
        match &self.file.password_file {
            Some(path) => read_password(path).map(Some),
            None => Ok(variable("REDISCLI_AUTH")),
        }
    }

    fn tls(self, address: &Address) -> Result<Tls, Failure> {
        let ServerLayers { typed, file } = self;
        let ca = pem(&typed.tls_ca, &file.tls_ca)?;
        let certificate = pem(&typed.tls_cert, &file.tls_cert)?;
        let key = pem(&typed.tls_key, &file.tls_key)?;
        if certificate.is_some() != key.is_some() {
            return Err(Failure::usage(
                "a client certificate needs both --tls-cert and --tls-key",
            ));
        }
        let is_asked_for = typed.tls_ca.is_some() || typed.tls_cert.is_some() || typed.tls_insecure;
        if is_asked_for && !address.tls {
            return Err(
                Failure::usage("TLS options were given, but the URL is not a TLS one")
                    .fix("start it with rediss://"),
            );
        }
        Ok(Tls {
            ca,
            certificate_and_key: certificate.zip(key),
            insecure: typed.tls_insecure || file.tls_insecure,
        })
    }
}

fn pem(typed: &Option<PathBuf>, configured: &Option<PathBuf>) -> Result<Option<Vec<u8>>, Failure> {
    match typed.as_ref().or(configured.as_ref()) {
        Some(path) => Ok(Some(read_text(path)?.into_bytes())),
        None => Ok(None),
    }
}
