//! Which server, from flags, the environment and the config file.

use std::path::PathBuf;
use std::time::Duration;

use super::file::{expand, read_text};
use super::flags::ServerFlags;
use super::{Settings, environment};
use crate::error::Failure;
use crate::store::{Address, Server, Tls};

const DEFAULT_URL: &str = "redis://127.0.0.1:6379";

impl Settings<'_> {
    fn server_flags(&self) -> Result<ServerFlags, Failure> {
        self.file.server.clone().under(&self.typed_server()).parse()
    }

    pub(super) fn timeout(&self) -> Result<Duration, Failure> {
        Ok(self
            .server_flags()?
            .timeout
            .unwrap_or(Duration::from_secs(5)))
    }

    pub fn url_is_typed(&self) -> bool {
        self.typed_server().has("url")
    }

    pub fn server(&self) -> Result<Server, Failure> {
        let flags = self.server_flags()?;
        let url = match (flags.url, environment("CACHECTL_URL")) {
            (Some(url), _) if self.url_is_typed() => url,
            (_, Some(url)) => url,
            (Some(url), None) => expand("url", &url)?,
            (None, None) => environment("REDIS_URL").unwrap_or_else(|| DEFAULT_URL.to_owned()),
        };
        let mut address = Address::parse(&url)?;

        let from_file = flags.password_file.as_deref().map(read_text).transpose()?;
        let from_file = from_file.map(|text| text.trim_end_matches(['\r', '\n']).to_owned());
        let (typed, configured) = if self.typed_server().has("password-file") {
            (from_file, None)
        } else {
            (None, from_file)
        };
        let password = (typed
            .or(address.password.take())
            .or_else(|| environment("CACHECTL_PASSWORD")))
        .or(configured)
        .or_else(|| environment("REDISCLI_AUTH"));
        // `redis://WORD@host` names the user if there is a password from elsewhere.
        let (lone_user, password) = match password {
            Some(password) => (address.lone_word.take(), Some(password)),
            None => (None, address.lone_word.take()),
        };
        (address.user, address.password) = (address.user.or(lone_user).or(flags.user), password);

        let pem = |path: &Option<PathBuf>| {
            path.as_deref()
                .map(|path| read_text(path).map(String::into_bytes))
                .transpose()
        };
        let (ca, certificate, key) = (
            pem(&flags.tls_ca)?,
            pem(&flags.tls_cert)?,
            pem(&flags.tls_key)?,
        );
        if certificate.is_some() != key.is_some() {
            return Err(Failure::usage(
                "a client certificate needs both --tls-cert and --tls-key",
            ));
        }
        let typed = self.typed_server();
        if !address.tls
            && ["tls-ca", "tls-cert", "tls-insecure"]
                .iter()
                .any(|flag| typed.has(flag))
        {
            return Err(
                Failure::usage("TLS options were given, but the URL is not a TLS one")
                    .fix("start it with rediss://"),
            );
        }
        let timeout = self.timeout()?;
        Ok(Server {
            address,
            sentinel_password: environment("CACHECTL_SENTINEL_PASSWORD"),
            tls: Tls {
                ca,
                certificate_and_key: certificate.zip(key),
                insecure: flags.tls_insecure,
            },
            timeout,
            retry_for: flags.retry_for.unwrap_or(2 * timeout),
            wait_replicas: flags.wait_replicas.unwrap_or(0),
            touch: false,
        })
    }
}
