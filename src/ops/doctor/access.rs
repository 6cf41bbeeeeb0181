//! Tries each command that cachectl needs, in ways that can leave no key behind.

use super::Diagnosis;
use crate::cache::Cache;
use crate::error::Failure;
use crate::key::Key;
use crate::store::{Deployment, LockKind, Store, redisson_channel};
use crate::text::{excerpt, list, printable};
use crate::value::collection::RedisType;

const PROBE_MARK: &str = "cachectl-doctor-";
/// Without these, no keys can be sampled.
const FOR_READING: [&str; 5] = ["get", "mget", "pttl", "type", "exists"];
const FOR_READING_COLLECTIONS: [&str; 4] = ["hscan", "lrange", "sscan", "zrange"];

/// A key that fits the cache's template and that no application has.
pub fn probe_key(cache: &Cache) -> Key {
    let unique = format!("{PROBE_MARK}{:016x}", fastrand::u64(..));
    match cache.template() {
        Some(template) if !template.fields().is_empty() => template.with_every_field(&unique),
        Some(template) if cache.format.collection.is_some() => [
            template.with_every_field(""),
            format!(":{unique}").into_bytes(),
        ]
        .concat(),
        _ => format!("cache:{unique}").into_bytes(),
    }
}

struct AccessProbe {
    /// The command that is being tried.
    name: &'static str,
    key: Key,
    words: Vec<Vec<u8>>,
}

impl AccessProbe {
    fn command(name: &'static str, key: &[u8], arguments: &[&str]) -> AccessProbe {
        let mut words = vec![name.to_uppercase().into_bytes(), key.to_vec()];
        words.extend(arguments.iter().map(|word| word.as_bytes().to_vec()));
        AccessProbe {
            name,
            key: key.to_vec(),
            words,
        }
    }

    fn script(name: &'static str, key: &[u8], script: &str, argument: &[u8]) -> AccessProbe {
        let words = [b"EVAL", script.as_bytes(), b"1", key, argument];
        AccessProbe {
            name,
            key: key.to_vec(),
            words: words.map(<[u8]>::to_vec).into(),
        }
    }

    /// For a write that has no conditional form.
    fn undone(name: &'static str, key: &[u8], arguments: &str) -> AccessProbe {
        let write = format!("redis.call('{name}',KEYS[1],{arguments})");
        let script = format!("redis.call('DEL',KEYS[1]) {write} return redis.call('DEL',KEYS[1])");
        AccessProbe::script(name, key, &script, b"")
    }

    /// For a write that needs its key to exist.
    fn on_absent_key(name: &'static str, key: &[u8], arguments: &str) -> AccessProbe {
        let script = format!(
            "local said=redis.pcall('{name}',KEYS[1],{arguments}) \
             return said.err and not said.err:find('no such key') and said or 1"
        );
        AccessProbe::script(name, key, &script, b"")
    }

    fn is_inside_script(&self) -> bool {
        self.name != "eval" && self.words[0] == b"EVAL"
    }
}

/// The writes are conditional on the key existing, which it does not.
fn probes(key: &[u8], cache: &Cache, is_proxy: bool) -> Result<Vec<AccessProbe>, Failure> {
    let rule = &cache.lock;
    let lock = rule.name.of(key)?;
    let mut probes = Vec::from(FOR_READING.map(|name| AccessProbe::command(name, key, &[])));
    probes.extend([
        AccessProbe::command("strlen", key, &[]),
        AccessProbe::command("set", key, &["", "XX", "KEEPTTL"]),
        AccessProbe::command("del", key, &[]),
        AccessProbe::script("eval", key, "return redis.call('EXISTS',KEYS[1])", b""),
        AccessProbe::undone("mset", key, "''"),
        AccessProbe::command("set", &lock, &["", "XX"]),
        AccessProbe::command("pexpire", &lock, &["1"]),
    ]);
    if let Some(redis_type) = cache.format.redis_type() {
        probes.extend(collection_probes(key, redis_type, is_proxy));
    }
    if rule.kind == LockKind::Redisson {
        let publish = |name| {
            let script =
                format!("redis.call('EXISTS',KEYS[1]) return redis.call('{name}',ARGV[1],0)");
            AccessProbe::script(name, &lock, &script, &redisson_channel(&lock))
        };
        probes.extend([
            AccessProbe::undone("hset", &lock, "'a',1"),
            AccessProbe::command("hexists", &lock, &["a"]),
            AccessProbe::command("hkeys", &lock, &[]),
            publish("publish"),
            publish("spublish"),
        ]);
    }
    Ok(probes)
}

fn collection_probes(key: &[u8], redis_type: RedisType, is_proxy: bool) -> Vec<AccessProbe> {
    let on_absent_key: &[(&str, &[&str])] = match redis_type {
        RedisType::Hash => &[
            ("hscan", &["0"]),
            ("hgetall", &[]),
            ("hlen", &[]),
            ("hdel", &["a"]),
        ],
        RedisType::List => &[
            ("lrange", &["0", "0"]),
            ("llen", &[]),
            ("ltrim", &["0", "0"]),
            ("lrem", &["1", "a"]),
            ("linsert", &["BEFORE", "a", "b"]),
        ],
        RedisType::Set => &[
            ("sscan", &["0"]),
            ("smembers", &[]),
            ("scard", &[]),
            ("srem", &["a"]),
        ],
        RedisType::Zset => &[("zrange", &["0", "0"]), ("zcard", &[]), ("zrem", &["a"])],
    };
    let mut probes = vec![
        match redis_type {
            RedisType::Hash => AccessProbe::undone("hset", key, "'a',1"),
            RedisType::List => AccessProbe::undone("rpush", key, "'a'"),
            RedisType::Set => AccessProbe::undone("sadd", key, "'a'"),
            RedisType::Zset => AccessProbe::undone("zadd", key, "1,'a'"),
        },
        AccessProbe::command("persist", key, &[]),
        // Some proxies hang up on it, and pass it on inside a script.
        AccessProbe::script("unlink", key, "return redis.call('UNLINK',KEYS[1])", b""),
    ];
    let probe =
        |(name, arguments): &(&'static str, &[&str])| AccessProbe::command(name, key, arguments);
    probes.extend(on_absent_key.iter().map(probe));
    if redis_type == RedisType::List {
        probes.push(AccessProbe::on_absent_key("lset", key, "0,'a'"));
        probes.push(AccessProbe::undone("lpush", key, "'a'"));
    }
    if !is_proxy {
        let alone = |name: &'static str| AccessProbe {
            words: vec![name.into()],
            ..AccessProbe::command(name, key, &[])
        };
        probes.extend([
            AccessProbe::on_absent_key("rename", key, "KEYS[1]"),
            AccessProbe::command("watch", key, &[]),
            alone("unwatch"),
        ]);
    }
    probes
}

/// What the server's objection to a probe means.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Lack {
    /// The ACL denies the command.
    Command(&'static str),
    /// It denies the keys that begin so.
    Keys(String),
    Channel,
    /// The server has no such command.
    Unknown(&'static str),
    /// It does not know KEEPTTL.
    TooOld,
}

impl Lack {
    fn of(probe: &AccessProbe, objection: &str) -> Lack {
        let said = objection.to_lowercase();
        let is_about_command = said.contains("to run") || said.contains("can't run");
        if said.contains("unknown command") || said.contains("unknown redis command") {
            Lack::Unknown(probe.name)
        } else if said.contains("syntax error") {
            Lack::TooOld
        } else if said.contains("channel") && !is_about_command {
            Lack::Channel
        } else if said.contains("permission") && said.contains("key") && !is_about_command {
            let key = printable(&probe.key);
            Lack::Keys(key.split(PROBE_MARK).next().unwrap_or_default().to_owned())
        } else {
            Lack::Command(probe.name)
        }
    }

    /// What is denied, and the words for ACL SETUSER that allow it.
    fn grant(&self) -> Option<(String, String)> {
        match self {
            Lack::Command(name) => Some((name.to_uppercase(), format!("+{name}"))),
            Lack::Keys(stem) => Some((format!("keys under {stem}"), format!("~{stem}*"))),
            Lack::Channel => Some((
                "Redisson's channels, so its waiters are not woken".to_owned(),
                "&redisson_lock__channel:*".to_owned(),
            )),
            Lack::Unknown(_) | Lack::TooOld => None,
        }
    }
}

/// Whether the cache's keys can be read.
pub fn check(
    store: &mut Store,
    cache: &Cache,
    key: &[u8],
    findings: &mut Vec<Diagnosis>,
) -> Result<bool, Failure> {
    let mut lacks: Vec<(Lack, String)> = Vec::new();
    let mut is_readable = true;
    let mut can_script = true;
    for probe in probes(key, cache, store.is_proxy())? {
        // A script cannot speak for the command inside it when it is refused itself.
        if probe.is_inside_script() && !can_script {
            continue;
        }
        let words: Vec<&[u8]> = probe.words.iter().map(Vec::as_slice).collect();
        let objection = match store.objection(&probe.key, &words) {
            Ok(Some(objection)) => objection,
            Ok(None) => continue,
            // A full or read-only server, as opposed to one that has gone away.
            Err(failure) if store.objection(key, &[b"EXISTS", key]).is_ok() => {
                findings.push(Diagnosis::problem(
                    "permissions",
                    failure.message,
                    failure.fix.unwrap_or_default(),
                ));
                return Ok(is_readable);
            }
            Err(failure) => return Err(failure),
        };
        let lack = Lack::of(&probe, &objection);
        let is_read =
            FOR_READING.contains(&probe.name) || FOR_READING_COLLECTIONS.contains(&probe.name);
        is_readable &= !is_read && probe.key == key;
        can_script &= !["eval", "del"].contains(&probe.name) && !matches!(lack, Lack::Keys(_));
        // Sharded channels came with Redis 7.
        if lack != Lack::Unknown("spublish") && lacks.iter().all(|(known, _)| *known != lack) {
            lacks.push((lack, objection));
        }
    }
    if cache.format.collection.is_some()
        && !store.is_proxy()
        && let Err(failure) = store.require_transactions(key)
    {
        lacks.extend(["multi", "exec"].map(|name| (Lack::Command(name), failure.message.clone())));
    }
    findings.extend(verdicts(&lacks));
    let can_scan = store.deployment() != Deployment::Proxy
        && store
            .objection(key, &[b"SCAN", b"0", b"COUNT", b"1"])?
            .is_none();
    if !can_scan {
        findings.push(Diagnosis::warning(
            "scan",
            "SCAN is not available, so patterns cannot be used and no keys were sampled",
            "name keys, or use --keys-from; with an ACL, grant +scan",
        ));
    }
    Ok(is_readable && can_scan)
}

fn verdicts(lacks: &[(Lack, String)]) -> Vec<Diagnosis> {
    if lacks.is_empty() {
        return vec![Diagnosis::ok(
            "permissions",
            "reading, writing, scripts and locks are allowed",
        )];
    }
    let mut findings = Vec::new();
    let mut denied = Vec::new();
    let mut grants = Vec::new();
    let mut first_denial = None;
    for (lack, said) in lacks {
        if let Some((what, grant)) = lack.grant() {
            denied.push(what);
            grants.push(grant);
            first_denial.get_or_insert(excerpt(said, 120));
        } else if let Lack::Unknown(name) = lack {
            findings.push(Diagnosis::problem(
                "permissions",
                format!("the server has no {} command", name.to_uppercase()),
                "remove its rename-command line from redis.conf, or ask the provider to enable it",
            ));
        } else {
            findings.push(Diagnosis::problem(
                "server",
                "it does not know SET with KEEPTTL, so it is older than Redis 6.0",
                "cachectl needs Redis 6.0 or later, or any Valkey",
            ));
        }
    }
    if let Some(said) = first_denial {
        findings.push(Diagnosis::problem(
            "permissions",
            format!("not allowed: {} ({said})", list(denied)),
            format!("ACL SETUSER <user> {}", grants.join(" ")),
        ));
    }
    findings
}
