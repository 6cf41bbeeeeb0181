//! A socket to PostgreSQL that carries the messages of the postgres-protocol crate.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{COPY_OUT_RESPONSE_TAG, ErrorResponseBody, Message};
use postgres_protocol::message::frontend;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::platform::connect_socket;
use crate::source::sql::error::Error;
use crate::source::sql::tls::TlsMode;
use crate::source::sql::url::DatabaseServer;

const READ_SIZE: usize = 64 * 1024;
const COPY_BOTH_TAG: u8 = b'W';

trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

pub struct Wire {
    socket: Box<dyn Socket>,
    /// Which of the host's addresses answered.
    pub peer: Option<SocketAddr>,
    /// Messages are written here, and go out with [`Wire::send`].
    pub out: BytesMut,
    received: BytesMut,
}

impl Wire {
    /// Connects, with TLS as the URL asks, and does not log in.
    pub async fn open(server: &DatabaseServer) -> Result<Wire, Error> {
        if let Some(folder) = &server.socket {
            let path = folder.join(format!(".s.PGSQL.{}", server.port));
            return Ok(Wire::new(Box::new(connect_socket(&path).await?), None));
        }
        let host = server.host_address.as_ref().unwrap_or(&server.host);
        let socket = TcpStream::connect((host.as_str(), server.port)).await?;
        socket.set_nodelay(true)?;
        let peer = socket.peer_addr()?;
        Ok(Wire::new(secure(socket, server).await?, Some(peer)))
    }

    fn new(socket: Box<dyn Socket>, peer: Option<SocketAddr>) -> Wire {
        Wire {
            socket,
            peer,
            out: BytesMut::new(),
            received: BytesMut::new(),
        }
    }

    pub async fn send(&mut self) -> io::Result<()> {
        self.socket.write_all_buf(&mut self.out).await?;
        self.socket.flush().await
    }

    /// Nothing is lost if the wait is given up.
    pub async fn receive(&mut self) -> io::Result<Message> {
        loop {
            // The crate lacks the message that starts replication. This one has the same form.
            if let Some(tag @ &mut COPY_BOTH_TAG) = self.received.first_mut() {
                *tag = COPY_OUT_RESPONSE_TAG;
            }
            if let Some(message) = Message::parse(&mut self.received)? {
                return Ok(message);
            }
            self.received.reserve(READ_SIZE);
            if self.socket.read_buf(&mut self.received).await? == 0 {
                return Err(io::Error::other("the server closed the connection"));
            }
        }
    }

    /// Sends what is waiting, then waits for the server to hang up.
    pub async fn finish(&mut self) -> io::Result<()> {
        self.send().await?;
        tokio::io::copy(&mut self.socket, &mut tokio::io::sink()).await?;
        Ok(())
    }
}

async fn secure(mut socket: TcpStream, server: &DatabaseServer) -> Result<Box<dyn Socket>, Error> {
    let tls = &server.tls;
    if tls.mode == TlsMode::Disabled {
        return Ok(Box::new(socket));
    }
    let mut request = BytesMut::new();
    frontend::ssl_request(&mut request);
    socket.write_all(&request).await?;
    match socket.read_u8().await? {
        b'S' => {}
        b'N' if tls.mode == TlsMode::Preferred => return Ok(Box::new(socket)),
        b'N' => return Err(Error::Broken("it does not offer TLS".to_owned())),
        _ => {
            return Err(Error::Broken(
                "it does not answer as PostgreSQL does".to_owned(),
            ));
        }
    }
    let name = tls.server_name.as_ref().unwrap_or(&server.host);
    let name = ServerName::try_from(name.clone()).map_err(io::Error::other)?;
    let connector = TlsConnector::from(Arc::new(tls.client_config()?));
    Ok(Box::new(connector.connect(name, socket).await?))
}

pub fn refusal(response: &ErrorResponseBody) -> Error {
    let mut state = String::new();
    let mut reason = String::new();
    let mut fields = response.fields();
    while let Ok(Some(field)) = fields.next() {
        let text = String::from_utf8_lossy(field.value_bytes());
        match field.type_() {
            b'C' => state = text.into_owned(),
            b'M' => reason = text.into_owned(),
            _ => {}
        }
    }
    Error::of_sql_state(&state, reason)
}
