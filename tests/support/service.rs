//! Asking a running service for its metrics and health.

use std::io::{Read, Write};
use std::net::TcpStream;

/// The whole response. It is empty if nothing listens yet.
pub fn http(port: u16, path: &str) -> String {
    let mut response = String::new();
    if let Ok(mut stream) = TcpStream::connect(("127.0.0.1", port)) {
        let _ = write!(stream, "GET {path} HTTP/1.1\r\nHost: here\r\n\r\n");
        let _ = stream.read_to_string(&mut response);
    }
    response
}

pub fn is_ready(port: u16) -> bool {
    http(port, "/readyz").starts_with("HTTP/1.1 200")
}

/// The sum of the samples whose name and labels hold `part`.
pub fn metric(port: u16, part: &str) -> f64 {
    let page = http(port, "/metrics");
    let samples = page.lines().filter(|line| line.starts_with("cachectl_"));
    let samples = samples.filter_map(|line| line.rsplit_once(' '));
    let wanted = samples.filter(|(name, _)| name.contains(part));
    wanted.map(|(_, value)| value.parse::<f64>().unwrap()).sum()
}
