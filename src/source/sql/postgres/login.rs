//! Opens a connection to PostgreSQL, for queries or for logical decoding.

use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;

use super::wire::{Wire, refusal};
use crate::source::sql::error::Error;
use crate::source::sql::url::DatabaseServer;

/// What it takes to stop a connection's query from outside.
pub struct CancelKey {
    server: DatabaseServer,
    process: i32,
    secret: i32,
}

impl CancelKey {
    pub async fn cancel(&self) -> Result<(), Error> {
        let mut wire = Wire::open(&self.server).await?;
        frontend::cancel_request(self.process, self.secret, &mut wire.out);
        Ok(wire.finish().await?)
    }
}

/// `extra` are start-up parameters. Few are sent otherwise, because a pooler refuses most.
pub async fn login(
    server: &DatabaseServer,
    extra: &[(&str, &str)],
) -> Result<(Wire, CancelKey), Error> {
    let mut wire = Wire::open(server).await?;
    let options = server.settings.join(" ");
    let mut parameters = vec![
        ("user", server.user.as_str()),
        ("client_encoding", "UTF8"),
        ("application_name", "cachectl"),
    ];
    if let Some(database) = &server.database {
        parameters.push(("database", database));
    }
    if !options.is_empty() {
        parameters.push(("options", &options));
    }
    parameters.extend(extra);
    frontend::startup_message(parameters, &mut wire.out)?;
    authenticate(&mut wire, server).await?;

    let mut key = CancelKey {
        server: server.clone(),
        process: 0,
        secret: 0,
    };
    key.server.host_address = wire.peer.map(|peer| peer.ip().to_string());
    loop {
        match wire.receive().await? {
            Message::BackendKeyData(data) => {
                key.process = data.process_id();
                key.secret = data.secret_key();
            }
            Message::ErrorResponse(response) => return Err(refusal(&response)),
            Message::ReadyForQuery(_) => return Ok((wire, key)),
            _ => {}
        }
    }
}

async fn authenticate(wire: &mut Wire, server: &DatabaseServer) -> Result<(), Error> {
    let password = server.password.as_deref().unwrap_or_default().as_bytes();
    let mut exchange = None;
    loop {
        wire.send().await?;
        match (wire.receive().await?, &mut exchange) {
            (Message::AuthenticationOk, None) => return Ok(()),
            (Message::AuthenticationCleartextPassword, None) => {
                frontend::password_message(password, &mut wire.out)?;
            }
            (Message::AuthenticationMd5Password(request), None) => {
                let hash = md5_hash(server.user.as_bytes(), password, request.salt());
                frontend::password_message(hash.as_bytes(), &mut wire.out)?;
            }
            (Message::AuthenticationSasl(_), None) => {
                let scram = ScramSha256::new(password, ChannelBinding::unsupported());
                frontend::sasl_initial_response(SCRAM_SHA_256, scram.message(), &mut wire.out)?;
                exchange = Some(scram);
            }
            (Message::AuthenticationSaslContinue(challenge), Some(scram)) => {
                scram.update(challenge.data())?;
                frontend::sasl_response(scram.message(), &mut wire.out)?;
            }
            (Message::AuthenticationSaslFinal(proof), Some(scram)) => {
                scram.finish(proof.data())?;
                exchange = None;
            }
            (Message::NoticeResponse(_), _) => {}
            (Message::ErrorResponse(response), _) => return Err(refusal(&response)),
            _ => {
                let reason = "it asks for a login by other means than a password or a certificate";
                return Err(Error::Broken(reason.to_owned()));
            }
        }
    }
}
