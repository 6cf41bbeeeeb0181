//! The name of the lock that an application takes before it rebuilds a key.

use super::{Key, Template};
use crate::error::Failure;
use crate::text::{list, printable};

#[derive(Clone, Debug, Default)]
pub enum LockName {
    /// `cache:shop:1` gives `lock:shop:1`; other keys get `lock:` in front.
    #[default]
    Usual,
    Custom {
        lock: Template,
        key: Option<Template>,
    },
}

impl LockName {
    pub fn new(lock: Option<Template>, key: Option<&Template>) -> Result<LockName, Failure> {
        let Some(lock) = lock else {
            return Ok(LockName::Usual);
        };
        if lock.to_string() == "{key}" || Some(&lock) == key {
            return Err(same_name().at("--lock"));
        }
        let known = key.map_or(&[][..], Template::fields);
        if let Some(field) = lock
            .fields()
            .iter()
            .find(|f| *f != "key" && !known.contains(f))
        {
            let fix = match known {
                [] => format!("say where it is in the key, as in --key 'cache:shop:{{{field}}}'"),
                _ => format!("it can use key, {}", list(known)),
            };
            return Err(Failure::usage(format!("--lock uses the unknown field {field}")).fix(fix));
        }
        Ok(LockName::Custom {
            lock,
            key: key.cloned(),
        })
    }

    pub fn usual(key: &[u8]) -> Key {
        [b"lock:", key.strip_prefix(b"cache:").unwrap_or(key)].concat()
    }

    pub fn of(&self, key: &[u8]) -> Result<Key, Failure> {
        let LockName::Custom {
            lock,
            key: template,
        } = self
        else {
            return Ok(LockName::usual(key));
        };
        let field = |name: &String| {
            if name == "key" {
                return Some(key);
            }
            let template = template.as_ref()?;
            Some(template.read(key)?[template.fields().iter().position(|f| f == name)?])
        };
        let mut name = Vec::new();
        lock.fill::<Failure>(&mut name, |index, out| {
            out.extend(field(&lock.fields()[index]).ok_or_else(|| {
                Failure::usage(format!(
                    "{} does not fit --key, so its lock has no name",
                    printable(key)
                ))
            })?);
            Ok(())
        })?;
        if name == key {
            Err(same_name().at(printable(key)))
        } else {
            Ok(name)
        }
    }

    /// Whether `name` could be some key's lock under this rule.
    pub fn covers(&self, name: &[u8]) -> bool {
        match self {
            LockName::Usual => name.starts_with(b"lock:"),
            LockName::Custom { lock, .. } => lock.read(name).is_some(),
        }
    }

    /// Whether `name` is shaped like the locks of applications in general.
    pub fn is_common(name: &[u8]) -> bool {
        name.starts_with(b"lock:") || name.ends_with(b":mutex") || name.ends_with(b":lock")
    }

    /// The other names that applications give to the lock of `key`, each with its `--lock`.
    pub fn common(key: &[u8]) -> [(Key, Option<&'static str>); 4] {
        [
            (LockName::usual(key), None),
            ([b"lock:", key].concat(), Some("lock:{key}")),
            ([key, b":mutex"].concat(), Some("{key}:mutex")),
            ([key, b":lock"].concat(), Some("{key}:lock")),
        ]
    }
}

fn same_name() -> Failure {
    Failure::usage("the lock would have the same name as its key")
        .fix("give it a name of its own, as in --lock 'lock:{key}'")
}
