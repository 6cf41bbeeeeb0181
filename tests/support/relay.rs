//! A TCP relay in front of a server, to hold a client at a known point, to delay its replies, or to
//! cut or silence its connections.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::{Database, PATIENCE};

/// What becomes of the request that a hook has seen.
#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    PassItOn,
    /// The server runs it, and the client never hears.
    LoseTheReply,
    /// The server never gets it.
    HangUp,
}

type Action = Box<dyn FnOnce(&[u8]) -> Then + Send>;

struct Trap {
    text: &'static str,
    /// How many requests that hold the text are let through first.
    skip: usize,
    action: Action,
}

type Hook = Option<Trap>;

/// A request that the relay is to hold back.
pub struct Gate {
    request: Receiver<Vec<u8>>,
    verdict: Sender<Then>,
}

impl Gate {
    /// Waits until the client is held, and gives its request.
    pub fn wait(&self) -> Vec<u8> {
        self.request
            .recv_timeout(PATIENCE)
            .expect("the request to hold")
    }

    pub fn open(self, then: Then) {
        self.verdict.send(then).unwrap();
    }
}

/// One client's connection.
struct Line {
    client: TcpStream,
    /// Nothing more passes in either direction, not even its end.
    is_silent: AtomicBool,
}

impl Line {
    fn is_silent(&self) -> bool {
        self.is_silent.load(Ordering::Relaxed)
    }
}

pub struct Relay {
    port: u16,
    lines: Arc<Mutex<Vec<Weak<Line>>>>,
    hook: Arc<Mutex<Hook>>,
}

impl Relay {
    /// Each round trip takes `delay` longer.
    pub fn start(server: u16, delay: Duration) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Relay {
            port: listener.local_addr().unwrap().port(),
            lines: Arc::default(),
            hook: Arc::default(),
        };
        let hook = relay.hook.clone();
        let lines = relay.lines.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", server)) else {
                    continue;
                };
                [&client, &server]
                    .iter()
                    .for_each(|stream| stream.set_nodelay(true).unwrap());
                let line = Arc::new(Line {
                    client,
                    is_silent: false.into(),
                });
                lines.lock().unwrap().push(Arc::downgrade(&line));
                replies(server.try_clone().unwrap(), line.clone(), delay);
                let hook = hook.clone();
                thread::spawn(move || requests(&line, server, &hook));
            }
        });
        relay
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// The database's URL, by way of the relay.
    pub fn in_front_of(&self, database: &Database) -> String {
        let address = |port: u16| format!("127.0.0.1:{port}");
        database
            .url
            .replace(&address(database.port), &address(self.port))
    }

    fn open_lines(&self) -> Vec<Arc<Line>> {
        self.lines
            .lock()
            .unwrap()
            .iter()
            .filter_map(Weak::upgrade)
            .collect()
    }

    /// Closes the connections that are open. New ones work.
    pub fn cut(&self) {
        for line in self.open_lines() {
            let _ = line.client.shutdown(Shutdown::Both);
        }
    }

    /// The same, but the client is not told, as when a firewall forgets them.
    pub fn silence(&self) {
        for line in self.open_lines() {
            line.is_silent.store(true, Ordering::Relaxed);
        }
    }

    /// Runs `action` once, just before the server sees the first request that holds `text`.
    pub fn before(&self, text: &'static str, action: impl FnOnce() -> Then + Send + 'static) {
        let action = Box::new(|_: &[u8]| action());
        *self.hook.lock().unwrap() = Some(Trap {
            text,
            skip: 0,
            action,
        });
    }

    /// Holds a request that has `text`, after letting `skip` such requests through.
    pub fn hold(&self, text: &'static str, skip: usize) -> Gate {
        let (tell, request) = channel();
        let (verdict, hear) = channel();
        let action = Box::new(move |request: &[u8]| {
            let _ = tell.send(request.to_vec());
            hear.recv().unwrap_or(Then::HangUp)
        });
        *self.hook.lock().unwrap() = Some(Trap { text, skip, action });
        Gate { request, verdict }
    }

    pub fn has_fired(&self) -> bool {
        self.hook.lock().unwrap().is_none()
    }
}

fn requests(line: &Line, mut server: TcpStream, hook: &Mutex<Hook>) {
    let mut client = &line.client;
    let mut buffer = vec![0; 1 << 18];
    while let Ok(length @ 1..) = client.read(&mut buffer) {
        if line.is_silent() {
            continue;
        }
        let bytes = &buffer[..length];
        let due = hook.lock().unwrap().take_if(|trap| {
            let matches = memchr::memmem::find(bytes, trap.text.as_bytes()).is_some();
            let is_due = matches && trap.skip == 0;
            trap.skip = trap.skip.saturating_sub(usize::from(matches));
            is_due
        });
        match due.map_or(Then::PassItOn, |trap| (trap.action)(bytes)) {
            Then::PassItOn => {}
            Then::LoseTheReply => {
                let _ = client
                    .shutdown(Shutdown::Write)
                    .and_then(|()| server.write_all(bytes));
                break;
            }
            Then::HangUp => {
                let _ = client.shutdown(Shutdown::Both);
                break;
            }
        }
        if server.write_all(bytes).is_err() {
            break;
        }
    }
    let _ = server.shutdown(Shutdown::Write);
}

fn replies(mut server: TcpStream, line: Arc<Line>, delay: Duration) {
    let (send, receive) = channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 18];
        while let Ok(length @ 1..) = server.read(&mut buffer) {
            let _ = send.send((Instant::now() + delay, buffer[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        let mut client = &line.client;
        let mut heard = receive.into_iter().filter(|_| !line.is_silent());
        let _ = heard.try_for_each(|(due, bytes): (Instant, Vec<u8>)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            client.write_all(&bytes)
        });
        if !line.is_silent() {
            let _ = client.shutdown(Shutdown::Both);
        }
    });
}

/// Text that only the compare-and-set script has.
pub const SWAP: &str = "'revive'";
