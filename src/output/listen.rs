//! `--listen`: `/metrics`, `/healthz` and `/readyz`, on a thread that shares nothing with the work
//! but its numbers.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::error::Failure;
use crate::text::printable;

const LONGEST_EXCHANGE: Duration = Duration::from_secs(5);
const LONGEST_REQUEST: usize = 16 * 1024;
/// Beyond these the oldest is dropped, so that idle clients cannot use up the process's files.
const MOST_CLIENTS: usize = 64;

/// What is served. It is asked at each request.
pub trait Site: Send + Sync {
    fn metrics(&self) -> String;

    /// The error says why not.
    fn readiness(&self) -> Result<(), &'static str>;
}

/// Serves until the process ends. `:9100` listens on every interface.
pub fn listen(address: &str, site: Arc<dyn Site>) -> Result<SocketAddr, Failure> {
    let start = || {
        let listener = match address
            .strip_prefix(':')
            .and_then(|port| port.parse::<u16>().ok())
        {
            Some(port) => std::net::TcpListener::bind(("0.0.0.0", port))?,
            None => std::net::TcpListener::bind(address)?,
        };
        listener.set_nonblocking(true)?;
        let bound = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        std::thread::spawn(move || runtime.block_on(accept(listener, site)));
        Ok(bound)
    };
    start().map_err(|error: io::Error| {
        Failure::usage(format!("cannot listen on {}: {error}", printable(address)))
            .fix("give --listen a free address, as in 127.0.0.1:9100")
    })
}

async fn accept(listener: TcpListener, site: Arc<dyn Site>) {
    let mut clients: Vec<JoinHandle<_>> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        clients.retain(|client| !client.is_finished());
        if clients.len() >= MOST_CLIENTS {
            clients.remove(0).abort();
        }
        clients.push(tokio::spawn(timeout(
            LONGEST_EXCHANGE,
            serve(stream, site.clone()),
        )));
    }
}

async fn serve(mut stream: TcpStream, site: Arc<dyn Site>) -> io::Result<()> {
    let mut bytes = vec![0; LONGEST_REQUEST];
    let mut length = 0;
    let response = loop {
        let read = stream.read(&mut bytes[length..]).await?;
        length += read;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes[..length]) {
            Ok(status) if status.is_complete() => break respond(&request, &*site),
            Ok(_) if read > 0 => {}
            _ => break head("400 Bad Request", ""),
        }
    };
    stream.write_all(response.as_bytes()).await?;
    stream.shutdown().await
}

fn respond(request: &httparse::Request, site: &dyn Site) -> String {
    let path = request.path.and_then(|path| path.split('?').next());
    let (status, body) = match (request.method, path) {
        (Some("GET" | "HEAD"), Some("/metrics")) => ("200 OK", site.metrics()),
        (Some("GET" | "HEAD"), Some("/healthz")) => ("200 OK", "ok\n".to_owned()),
        (Some("GET" | "HEAD"), Some("/readyz")) => match site.readiness() {
            Ok(()) => ("200 OK", "ready\n".to_owned()),
            Err(why) => ("503 Service Unavailable", format!("{why}\n")),
        },
        _ => (
            "404 Not Found",
            "GET /metrics, /healthz or /readyz\n".to_owned(),
        ),
    };
    match request.method {
        Some("HEAD") => head(status, &body),
        _ => head(status, &body) + &body,
    }
}

fn head(status: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    )
}
