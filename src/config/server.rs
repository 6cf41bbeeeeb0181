//! Which server, from flags, the environment and the config file.

use std::path::PathBuf;

use super::definition::Opt;
use super::environment::{expand, read_password, read_text, variable};
use super::option::*;
use super::options::Options;
use crate::error::Failure;
use crate::store::{Address, Collections, Server, Tls};

const DEFAULT_URL: &str = "redis://127.0.0.1:6379";

/// The two are kept apart because the environment ranks between them.
#[derive(Clone, Copy)]
pub struct ServerLayers<'a> {
    pub typed: &'a Options,
    pub file: &'a Options,
}

impl ServerLayers<'_> {
    pub fn merged(self) -> Options {
        self.typed.over(self.file)
    }

    pub fn server(self) -> Result<Server, Failure> {
        let options = self.merged();
        let address = self.address()?;
        let timeout = options.value(&TIMEOUT);
        Ok(Server {
            tls: self.tls(&address)?,
            address,
            sentinel_password: variable("CACHECTL_SENTINEL_PASSWORD"),
            timeout,
            retry_for: options.get(&RETRY_FOR).unwrap_or(2 * timeout),
            wait_replicas: options.get(&WAIT_REPLICAS).unwrap_or(0),
            touch: false,
            collections: Collections::default(),
        })
    }

    /// `None` when nothing names a server.
    pub fn url(self) -> Result<Option<String>, Failure> {
        if let Some(url) = self.typed.get(&URL).or_else(|| variable("CACHECTL_URL")) {
            return Ok(Some(url));
        }
        match self.file.get(&URL) {
            Some(url) => expand("url", &url).map(Some),
            None => Ok(variable("REDIS_URL")),
        }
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
        address.user = address.user.or(self.merged().get(&USER));
        Ok(address)
    }

    fn password(self, in_url: Option<String>) -> Result<Option<String>, Failure> {
        if let Some(path) = self.typed.get(&PASSWORD_FILE) {
            return read_password(&path).map(Some);
        }
        if let Some(password) = in_url.or_else(|| variable("CACHECTL_PASSWORD")) {
            return Ok(Some(password));
        }
        match self.file.get(&PASSWORD_FILE) {
            Some(path) => read_password(&path).map(Some),
            None => Ok(variable("REDISCLI_AUTH")),
        }
    }

    fn tls(self, address: &Address) -> Result<Tls, Failure> {
        let options = self.merged();
        let pem = |option: &Opt<PathBuf>| {
            let text = options.get(option).map(|path| read_text(&path)).transpose();
            text.map(|text| text.map(String::into_bytes))
        };
        let ca = pem(&TLS_CA)?;
        let certificate = pem(&TLS_CERT)?;
        let key = pem(&TLS_KEY)?;
        if certificate.is_some() != key.is_some() {
            return Err(Failure::usage(
                "a client certificate needs both --tls-cert and --tls-key",
            ));
        }
        let typed = self.typed;
        if (typed.has(&TLS_CA) || typed.has(&TLS_CERT) || typed.has(&TLS_INSECURE)) && !address.tls
        {
            return Err(
                Failure::usage("TLS options were given, but the URL is not a TLS one")
                    .fix("start it with rediss://"),
            );
        }
        Ok(Tls {
            ca,
            certificate_and_key: certificate.zip(key),
            insecure: options.is_on(&TLS_INSECURE),
        })
    }
}
