//! Turns what the network and the server say into a cause, a fix, and whether to try again.

use std::time::Duration;

use redis::RedisError;

use super::Node;
use crate::error::Failure;
use crate::text::excerpt;
use crate::time::duration;

#[derive(Clone)]
pub(super) struct Fault {
    pub failure: Failure,
    /// Waiting may cure it.
    pub passing: bool,
    /// The other side hung up, which is also how a proxy says "unsupported".
    pub hung_up: bool,
    pub timed_out: bool,
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        Fault {
            failure,
            passing: false,
            hung_up: false,
            timed_out: false,
        }
    }
}

impl Fault {
    pub fn passing(message: String, fix: &str) -> Fault {
        Fault {
            passing: true,
            ..Fault::lasting(message, fix)
        }
    }

    pub fn lasting(message: String, fix: &str) -> Fault {
        Fault::from(Failure::failed(message).fix(fix))
    }

    pub fn from_io(node: &Node, error: &RedisError, timeout: Duration, tls: bool) -> Fault {
        let cause = excerpt(error.to_string(), 300);
        let says = |words: &[&str]| words.iter().any(|word| cause.to_lowercase().contains(word));
        if error.is_timeout() {
            let waited = duration::show_length(timeout);
            let message = format!("Redis at {node} timed out: no answer within {waited}");
            let fix = "check that it is up and not blocked by a slow command, or raise --timeout";
            Fault {
                timed_out: true,
                ..Fault::passing(message, fix)
            }
        } else if tls && says(&["keymismatch"]) {
            Fault::from(
                Failure::usage("--tls-key is not the key of the certificate in --tls-cert")
                    .fix("give the pair that was made together"),
            )
        } else if tls && says(&["causedasendentity"]) {
            Fault::lasting(
                format!("Redis at {node} presents an authority's certificate (CA:TRUE) as its own"),
                "make it again with -addext basicConstraints=CA:FALSE and a subjectAltName, \
                 or skip the check with --tls-insecure",
            )
        } else if tls && says(&["invalid peer certificate"]) {
            Fault::lasting(
                format!("the TLS certificate of Redis at {node} was not accepted: {cause}"),
                "give its authority with --tls-ca, and use the host name that is on the certificate",
            )
        } else if tls && says(&["fatal alert"]) {
            Fault::lasting(
                format!("Redis at {node} refused the TLS handshake: {cause}"),
                "if it asks for a client certificate, give --tls-cert and --tls-key",
            )
        } else if error.is_connection_refusal() || says(&["lookup", "unreachable", "denied"]) {
            Fault::passing(
                format!("cannot connect to Redis at {node}: {cause}"),
                "check that it is running, and the address in --url or CACHECTL_URL",
            )
        } else if error.is_connection_dropped() {
            let fix = match tls {
                true => "check that it is up, and whether it needs --tls-cert and --tls-key",
                false => "check that it is up; if it speaks only TLS, use rediss://",
            };
            let message = format!("Redis at {node} closed the connection ({cause})");
            Fault {
                hung_up: true,
                ..Fault::passing(message, fix)
            }
        } else {
            Fault::passing(
                format!("cannot talk to Redis at {node}: {cause}"),
                "check that this is a Redis port, and that the URL says rediss:// only for TLS",
            )
        }
    }

    /// `None` for a reply with no particular meaning. Inside a script, older servers bury the
    /// error's code in the middle of their text.
    pub fn from_reply(node: &Node, reply: &str) -> Option<Fault> {
        let is = |code: &str| reply.starts_with(code) || reply.contains(&format!(" -{code} "));
        let said = excerpt(reply, 200);
        Some(if is("LOADING") {
            Fault::passing(
                format!("Redis at {node} is still loading its data from disk (LOADING)"),
                "wait until it has started, then run the command again",
            )
        } else if is("BUSY") {
            Fault::passing(
                format!("Redis at {node} is blocked by someone's long script (BUSY)"),
                "wait for it to end, then run the command again",
            )
        } else if ["CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN", "NOREPLICAS"]
            .into_iter()
            .any(is)
        {
            Fault::passing(
                format!("Redis at {node} is not serving: {said}"),
                "wait for the failover or resharding to end, then run the command again",
            )
        } else if is("READONLY") {
            Fault::lasting(
                format!("Redis at {node} is a read-only replica"),
                "point --url at the primary, or at its sentinels with redis+sentinel://",
            )
        } else if is("OOM") {
            Fault::lasting(
                format!("Redis at {node} is out of memory (OOM): it is at maxmemory"),
                "raise maxmemory, or free some with cachectl sweep",
            )
        } else if is("MISCONF") {
            Fault::lasting(
                format!("Redis at {node} refuses writes because it cannot save to disk (MISCONF)"),
                "see the server's log",
            )
        } else if is("NOAUTH") {
            Fault::lasting(
                format!("Redis at {node} needs a password"),
                "give it with --password-file or CACHECTL_PASSWORD",
            )
        } else {
            return None;
        })
    }

    pub fn hidden_cluster(node: &Node) -> Fault {
        Fault::lasting(
            format!("Redis at {node} is part of a cluster that this user may not look at"),
            "allow CLUSTER SLOTS, as with ACL SETUSER <user> +cluster|slots",
        )
    }

    pub fn from_refusal(node: &Node, command: &str, reply: &str) -> Fault {
        let said = excerpt(reply, 200);
        let denials = ["NOPERM", "ACL failure", "The user executing the script"];
        if reply.starts_with("MOVED") || reply.starts_with("CROSSSLOT") {
            return Fault::hidden_cluster(node);
        }
        if reply.contains("unknown command") {
            return Fault::lasting(
                format!("Redis at {node} has no {command} command: {said}"),
                "it may be renamed away in redis.conf, or not offered by this service",
            );
        }
        if denials.iter().any(|denial| reply.contains(denial)) {
            return Fault::lasting(
                format!("Redis at {node} denied this user permission for {command}: {said}"),
                "cachectl doctor lists the commands and keys to grant with ACL SETUSER",
            );
        }
        Fault::lasting(
            format!("Redis at {node} refused {command}: {said}"),
            "cachectl doctor shows what this server supports",
        )
    }
}
