//! A sharding proxy that passes for one server, as Codis and Envoy do. A command with no key goes
//! to the first server, a script to that of its first key, and MGET and MSET are split.

use std::io::{BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use redis::{Connection, Parser, Value};

use super::Redis;

pub struct ShardingProxy {
    pub servers: [Redis; 2],
    port: u16,
}

impl ShardingProxy {
    /// `config` is for the second server.
    pub fn start(config: &str) -> ShardingProxy {
        let servers = [Redis::start(), Redis::with(config)];
        let urls = [servers[0].url(), servers[1].url()];
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let connect = |url: &String| {
                    redis::Client::open(url.as_str())
                        .unwrap()
                        .get_connection()
                        .ok()
                };
                let servers = urls.each_ref().map(connect);
                thread::spawn(move || serve(client, servers));
            }
        });
        ShardingProxy { servers, port }
    }

    pub fn url(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }
}

fn serve(mut client: TcpStream, mut servers: [Option<Connection>; 2]) {
    client.set_nodelay(true).unwrap();
    let mut requests = BufReader::new(client.try_clone().unwrap());
    let mut parser = Parser::new();
    while let Ok(request) = parser.parse_value(&mut requests) {
        let words: Vec<Vec<u8>> = redis::from_redis_value(request).unwrap();
        let mut forward = |key: Option<&[u8]>, words: &[&[u8]]| {
            let shard = key.map_or(0, |key| xxhash_rust::xxh3::xxh3_64(key) as usize % 2);
            let Some(server) = &mut servers[shard] else {
                return b"-upstream failure\r\n".to_vec();
            };
            server
                .send_packed_command(&redis::Cmd::new().arg(words).get_packed_command())
                .unwrap();
            encode(&server.recv_response().unwrap())
        };
        let words: Vec<&[u8]> = words.iter().map(Vec::as_slice).collect();
        let reply = match words[0] {
            b"CLUSTER" | b"HELLO" | b"SCAN" | b"CLIENT" => b"-ERR unsupported command\r\n".to_vec(),
            b"INFO" | b"PING" | b"DBSIZE" | b"TIME" => forward(None, &words),
            b"EVAL" => forward(Some(words[3]), &words),
            b"MGET" => {
                let values = words[1..]
                    .iter()
                    .flat_map(|key| forward(Some(key), &[b"GET", key]));
                format!("*{}\r\n", words.len() - 1)
                    .bytes()
                    .chain(values)
                    .collect()
            }
            b"MSET" => {
                let replies = words[1..]
                    .chunks(2)
                    .map(|pair| forward(Some(pair[0]), &[b"SET", pair[0], pair[1]]));
                replies.max().unwrap()
            }
            _ => forward(Some(words[1]), &words),
        };
        if client.write_all(&reply).is_err() {
            return;
        }
    }
}

fn encode(value: &Value) -> Vec<u8> {
    match value {
        Value::Nil => b"$-1\r\n".to_vec(),
        Value::Okay => b"+OK\r\n".to_vec(),
        Value::Int(number) => format!(":{number}\r\n").into_bytes(),
        Value::SimpleString(text) => format!("+{text}\r\n").into_bytes(),
        Value::BulkString(bytes) => {
            [format!("${}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat()
        }
        Value::Array(items) => format!("*{}\r\n", items.len())
            .bytes()
            .chain(items.iter().flat_map(encode))
            .collect(),
        Value::ServerError(error) => {
            format!("-{} {}\r\n", error.code(), error.details().unwrap_or("")).into_bytes()
        }
        other => panic!("{other:?} is not RESP2"),
    }
}
