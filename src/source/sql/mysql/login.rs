//! Opens a connection to MySQL or MariaDB, for queries or for the binary log.

use mysql_async::{ClientIdentity, Conn, DriverError, OptsBuilder, SslOpts};

use crate::source::sql::error::Error;
use crate::source::sql::tls::{DatabaseTls, TlsMode};
use crate::source::sql::url::DatabaseServer;

/// The driver forgives a certificate for another name only if these words are in the error's text,
/// where rustls no longer puts them. The name that was asked for is in that text.
const FORGIVEN_NAME: &str = "NotValidForName";

/// A denial is tried once more. The driver cuts a zero byte off the end of MariaDB's random ed25519
/// challenge, and so fails one such login in 256.
pub async fn login(server: &DatabaseServer) -> Result<Conn, Error> {
    match try_login(server).await {
        Err(Error::Refused(reason)) if reason.ends_with("(using password: YES)") => {
            try_login(server).await
        }
        done => done,
    }
}

async fn try_login(server: &DatabaseServer) -> Result<Conn, Error> {
    let socket = server.socket.as_ref().map(|path| path.to_string_lossy());
    let options = OptsBuilder::default()
        .ip_or_hostname(&server.host)
        .tcp_port(server.port)
        .socket(socket)
        // Otherwise it would move to whichever local socket the server names.
        .prefer_socket(false)
        .user(Some(&server.user))
        .pass(server.password.as_ref())
        .db_name(server.database.as_ref())
        .stmt_cache_size(0);
    let mode = server.tls.mode;
    if mode == TlsMode::Disabled || server.socket.is_some() {
        return Ok(Conn::new(options).await?);
    }
    let tls = tls_options(&server.tls)?;
    let options = match Conn::new(options.clone().ssl_opts(tls.clone())).await {
        Err(mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer)) => {
            if mode > TlsMode::Preferred {
                return Err(Error::Broken("it does not offer TLS".to_owned()));
            }
            options
        }
        Err(error)
            if mode == TlsMode::VerifyCa && error.to_string().contains("not valid for name") =>
        {
            options.ssl_opts(tls.with_danger_tls_hostname_override(Some(FORGIVEN_NAME)))
        }
        done => return Ok(done?),
    };
    Ok(Conn::new(options).await?)
}

fn tls_options(tls: &DatabaseTls) -> Result<SslOpts, Error> {
    let authorities = tls.authorities()?;
    let authorities = authorities.iter().map(|one| one.to_vec().into());
    let identity = tls.identity()?;
    let identity = identity.map(|own| ClientIdentity::new(own.certificate.into(), own.key.into()));
    Ok(SslOpts::default()
        .with_root_certs(authorities.collect())
        .with_disable_built_in_roots(tls.mode >= TlsMode::VerifyCa)
        .with_danger_accept_invalid_certs(tls.mode < TlsMode::VerifyCa)
        .with_danger_skip_domain_validation(tls.mode < TlsMode::VerifyIdentity)
        .with_danger_tls_hostname_override(tls.server_name.clone())
        .with_client_identity(identity))
}
