//! One connection to one node. It is thrown away at its first I/O error, because a reply that
//! arrives late would be taken for the answer to the next command.

use std::time::Duration;

use redis::io::tcp::TcpSettings;
use redis::{Client, ClientTlsConfig, Connection, ConnectionAddr, IntoConnectionInfo};
use redis::{RedisConnectionInfo, RedisError, RedisResult, TlsCertificates};

use super::batch::{Batch, Destination, Reply};
use super::fault::Fault;
use super::{Node, Server};
use crate::error::Failure;
use crate::text::excerpt;

pub(super) struct Link {
    node: Node,
    connection: Connection,
    timeout: Duration,
    tls: bool,
}

fn client(server: &Server, node: &Node) -> RedisResult<Client> {
    let address = match node.clone() {
        Node::Unix(path) => ConnectionAddr::Unix(path),
        Node::Tcp(host, port) if server.address.tls => ConnectionAddr::TcpTls {
            host,
            port,
            insecure: server.tls.insecure,
            tls_params: None,
        },
        Node::Tcp(host, port) => ConnectionAddr::Tcp(host, port),
    };
    // twemproxy hangs up on the CLIENT SETINFO that would otherwise be sent.
    let info = address
        .into_connection_info()?
        .set_tcp_settings(TcpSettings::default().set_nodelay(true))
        .set_redis_settings(RedisConnectionInfo::default().set_skip_set_lib_name());
    if !server.address.tls {
        return Client::open(info);
    }
    let client_tls = server.tls.certificate_and_key.clone();
    let client_tls = client_tls.map(|(client_cert, client_key)| ClientTlsConfig {
        client_cert,
        client_key,
    });
    Client::build_with_tls(
        info,
        TlsCertificates {
            client_tls,
            root_cert: server.tls.ca.clone(),
        },
    )
}

impl Link {
    /// Connects without logging in.
    pub fn dial(server: &Server, node: &Node, timeout: Duration) -> Result<Link, Fault> {
        let tls = server.address.tls;
        let client = client(server, node).map_err(|error| {
            Failure::usage(format!("the TLS files cannot be used: {error}"))
                .fix("--tls-ca, --tls-cert and --tls-key take PEM files")
        })?;
        let connect = || {
            let connection = client.get_connection_with_timeout(timeout)?;
            connection.set_read_timeout(Some(timeout))?;
            connection.set_write_timeout(Some(timeout))?;
            Ok(connection)
        };
        let connection = connect().map_err(|error| Fault::from_io(node, &error, timeout, tls))?;
        Ok(Link {
            node: node.clone(),
            connection,
            timeout,
            tls,
        })
    }

    /// Connects, logs in and selects the database.
    pub fn open(server: &Server, node: &Node, timeout: Duration) -> Result<Link, Fault> {
        let mut link = Link::dial(server, node, timeout)?;
        let address = &server.address;
        if address.password.is_some() || address.user.is_some() {
            link.log_in(
                address.user.as_deref(),
                address.password.as_deref().unwrap_or(""),
            )?;
        }
        if address.db != 0 {
            let fix = "check the number in the URL; a cluster or a proxy has only database 0";
            let refused = |why: &str| {
                let db = address.db;
                Fault::lasting(format!("Redis at {node} refused database {db}: {why}"), fix)
            };
            match link.ask(&["SELECT", &address.db.to_string()]) {
                Ok(Reply::Error(reply)) => return Err(refused(&excerpt(reply, 100))),
                Err(fault) if fault.hung_up => {
                    return Err(Fault {
                        passing: true,
                        ..refused("it hung up")
                    });
                }
                reply => _ = reply?,
            }
        }
        Ok(link)
    }

    pub fn node(&self) -> &Node {
        &self.node
    }

    pub fn log_in(&mut self, user: Option<&str>, password: &str) -> Result<(), Fault> {
        let words: Vec<&str> = ["AUTH"].into_iter().chain(user).chain([password]).collect();
        match self.ask(&words)? {
            // A server with no password lets everyone in, so there is nothing to refuse.
            Reply::Error(reply) if reply.contains("without any password configured") => Ok(()),
            Reply::Error(reply) if reply.contains("max number of clients") => Err(Fault::passing(
                format!("Redis at {} has reached its limit of clients", self.node),
                "close some, or raise maxclients",
            )),
            // The reply itself is not shown: a server may quote the arguments back.
            Reply::Error(_) => Err(Fault::lasting(
                format!("Redis at {} refused the password or user name", self.node),
                "check the URL, --user, --password-file, CACHECTL_PASSWORD and REDISCLI_AUTH",
            )),
            _ => Ok(()),
        }
    }

    /// One command and its reply. An error that is about the server and not the command is `Err`.
    pub fn ask(&mut self, words: &[&str]) -> Result<Reply, Fault> {
        let mut batch = Batch::default();
        batch.push_many(
            Destination::Slot(0),
            words.len(),
            words.iter().map(|word| word.as_bytes()),
        );
        self.send(&batch.bytes)?;
        match self.receive()? {
            Reply::Error(reply) => match Fault::from_reply(&self.node, &reply) {
                Some(fault) => Err(fault),
                None => Ok(Reply::Error(reply)),
            },
            reply => Ok(reply),
        }
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.connection
            .send_packed_command(bytes)
            .map_err(|error| self.fault(&error))
    }

    pub fn receive(&mut self) -> Result<Reply, Fault> {
        self.connection
            .recv_response()
            .map(Reply::from)
            .map_err(|error| self.fault(&error))
    }

    fn fault(&self, error: &RedisError) -> Fault {
        Fault::from_io(&self.node, error, self.timeout, self.tls)
    }
}
