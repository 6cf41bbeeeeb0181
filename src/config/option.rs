//! Every option that can stand in the config file, each defined once. Its flag, its help, its key in
//! the file, its default and its "has no effect" warning all follow from its entry here.
//!
//! To add one, add an entry, and read it where it matters with `options.get(&option::NAME)`, or with
//! `options.value` if it has a default. Only a flag gets the warning: the config file also serves
//! other commands. Then write the completions again.

use std::path::PathBuf;
use std::time::Duration;

use encoding_rs::Encoding;

use super::definition::Form::{List, One, OneOr, Path, Repeated, SwitchOr, Toggle};
use super::definition::{Definition, Opt, options};
use super::parse::{self, choice, choices, switch, text};
use crate::cache::{Cache, MaxGone, OnChange, OnGone};
use crate::json::Tags;
use crate::key::Template;
use crate::source::{ArrayTemplate, Escape, FileFormat, Quote, Rename, Source, TableRule, Type};
use crate::store::LockKind;
use crate::time::{self, Stamp, Zone, duration};
use crate::value::collection::KeyType;
use crate::value::envelope::{HardTtl, Jitter, Layout, Term};
use crate::value::payload::Payload;

/// The program itself, whose flags every command has.
pub(super) const GLOBAL: &[&str] = &["cachectl"];
const ON_A_CACHE: &[&str] = &[
    "preheat", "inspect", "refresh", "sync", "verify", "get", "put", "expire", "promote", "sweep",
    "unlock", "doctor",
];
const WITH_ROWS: &[&str] = &[
    "preheat", "refresh", "sync", "verify", "get", "sweep", "doctor",
];
const WITH_A_DATABASE: &[&str] = &[
    "init", "preheat", "refresh", "sync", "verify", "get", "sweep", "doctor",
];
const WRITING_DATA: &[&str] = &["preheat", "refresh", "sync", "get", "put", "promote"];
const SETTING_EXPIRIES: &[&str] = &[
    "preheat", "refresh", "sync", "get", "put", "promote", "expire",
];
const RELOADING: &[&str] = &["refresh", "sync", "get"];

const SERVER: Option<&str> = Some("Server");
const KEYS: Option<&str> = Some("Keys and locks");
const VALUES: Option<&str> = Some("Value format");
const COLLECTIONS: Option<&str> = Some("Hashes and collections");
const LIFETIME: Option<&str> = Some("Lifetime");
const SOURCE: Option<&str> = Some("Source");
const FILES: Option<&str> = Some("Files");
const PAYLOADS: Option<&str> = Some("From a row to a payload");
const REBUILDING: Option<&str> = Some("Rebuilding");

/// Each of these gives the rows anew, so what described the configured ones no longer holds.
const NEW_ROWS: &[&str] = &["from", "exec", "query"];
const ANY_SOURCE: &[&str] = &["from", "exec", "query", "query-one", "sql-url"];

options! {
    /// HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME
    ///
    /// Else CACHECTL_URL, the config file, REDIS_URL, then redis://127.0.0.1:6379. Any one node of
    /// a cluster will do, and H1:P1,H2:P2 lists several, in case one is down.
    URL: String = "url" by text, { commands: GLOBAL, heading: SERVER, form: One("URL") }
    /// A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH
    PASSWORD_FILE: PathBuf = "password-file" by text, { commands: GLOBAL, heading: SERVER, form: Path }
    /// The ACL user, if the URL does not name one
    USER: String = "user" by text, { commands: GLOBAL, heading: SERVER, form: One("USER") }
    /// A private certificate authority, in PEM
    TLS_CA: PathBuf = "tls-ca" by text, { commands: GLOBAL, heading: SERVER, form: Path }
    /// A client certificate, in PEM
    TLS_CERT: PathBuf = "tls-cert" by text, { commands: GLOBAL, heading: SERVER, form: Path }
    /// The client certificate's key, in PEM
    TLS_KEY: PathBuf = "tls-key" by text, { commands: GLOBAL, heading: SERVER, form: Path }
    /// Do not verify the server's certificate
    TLS_INSECURE: bool = "tls-insecure" by switch, { commands: GLOBAL, heading: SERVER }
    /// For connecting and for each reply
    TIMEOUT: Duration = "timeout" by duration::parse_positive, {
        commands: GLOBAL, heading: SERVER, form: One("DURATION"), default: Some("5s"),
    }
    /// How long to retry after a fault in mid-run [default: twice --timeout]
    RETRY_FOR: Duration = "retry-for" by duration::parse, {
        commands: GLOBAL, heading: SERVER, form: One("DURATION"),
    }
    /// Succeed only once N replicas have the writes
    WAIT_REPLICAS: u32 = "wait-replicas" by text, { commands: GLOBAL, heading: SERVER, form: One("N") }

    /// The key template, such as 'cache:shop:{id}'; {{ and }} are literal braces
    KEY: Template = "key" by Template::parse, { commands: ON_A_CACHE, heading: KEYS, form: One("TEMPLATE") }
    /// The lock's name, made from {key} or the key's fields [default: lock:shop:1 for cache:shop:1]
    LOCK: Template = "lock" by Template::parse, { commands: ON_A_CACHE, heading: KEYS, form: One("TEMPLATE") }
    /// How the application keeps its locks
    LOCK_KIND: LockKind = "lock-kind" by choice, {
        commands: ON_A_CACHE, heading: KEYS, form: One("KIND"), choices: Some(choices::<LockKind>),
        default: Some("string"),
    }
    /// The lock's TTL, which is renewed during a load
    LOCK_TTL: Duration = "lock-ttl" by duration::parse_positive, {
        commands: ON_A_CACHE, heading: KEYS, form: One("DURATION"), default: Some("10s"),
    }

    /// The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]
    ///
    /// It holds <data> or <data-string>, and the expiry in any spelling of a date and time, such as
    /// <millis>, <seconds>, <rfc3339>, <local>, <jackson-array> or <gson>. <millis+10m> is a second
    /// deadline, and <now:millis> the time of writing. The rest is literal. With none, the payload
    /// is stored alone and --ttl is its Redis TTL.
    ENVELOPE: Layout = "envelope" by Layout::parse, { commands: ON_A_CACHE, heading: VALUES, form: One("TEMPLATE") }
    /// The whole envelope is inside a JSON string
    DOUBLE_ENCODED: bool = "double-encoded" by switch, {
        commands: ON_A_CACHE, heading: VALUES, displaced_by: &["envelope"],
    }
    /// With --envelope none, store text without quotes
    ///
    /// Text in a hash or a collection has none anyway, unless --raw=false gives it those that
    /// Spring's JSON serializers write.
    RAW: bool = "raw" by switch, {
        commands: ON_A_CACHE, heading: VALUES, form: Toggle, excludes: &["double-encoded"],
        displaced_by: &["envelope"],
    }
    /// Copy the envelope's layout from this existing key
    LIKE: String = "like" by text, {
        commands: ON_A_CACHE, heading: VALUES, form: One("KEY"), excludes: &["envelope", "double-encoded", "raw"],
    }
    /// The application's time zone: Asia/Shanghai, +08:00 or local
    ZONE: Zone = "zone" by Zone::parse, { commands: ON_A_CACHE, heading: VALUES, form: One("ZONE") }
    /// Refuse, rather than warn, when the application may not read a new value
    STRICT: bool = "strict" by switch, { commands: ON_A_CACHE, heading: VALUES }
    /// Check each value with the application's own deserializer
    ///
    /// It is started once with sh, gets one whole value a line, and answers each with a line: ok, or
    /// the reason why it cannot read that value. examples/JacksonReader.java is one.
    READER: String = "reader" by text, {
        commands: &["preheat", "refresh", "sync", "verify", "get", "put", "promote"],
        heading: VALUES, form: One("CMD"),
    }

    /// The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL
    AS: KeyType = "as" by choice, {
        commands: &[
            "preheat", "inspect", "refresh", "sync", "verify", "get", "put", "delete", "expire", "promote",
            "sweep", "doctor",
        ],
        heading: COLLECTIONS, form: One("TYPE"), choices: Some(choices::<KeyType>), default: Some("string"),
    }
    /// With --as hash: each row is a field, named by this column
    FIELD: String = "field" by parse::name, { commands: WITH_ROWS, heading: COLLECTIONS, form: One("COLUMN") }
    /// With --as zset: the column that holds each row's score
    SCORE: String = "score" by parse::name, { commands: WITH_ROWS, heading: COLLECTIONS, form: One("COLUMN") }
    /// With --as geo: the columns that hold each row's longitude and latitude
    POSITION: String = "position" by parse::name, { commands: WITH_ROWS, heading: COLLECTIONS, form: List("LON,LAT") }
    /// The payload is the JSON array of all rows that have the key, in the source's order
    ///
    /// If something stands around the array, give it: --group='["java.util.ArrayList",<rows>]'
    GROUP: ArrayTemplate = "group" by ArrayTemplate::parse, {
        commands: WITH_ROWS, heading: COLLECTIONS, form: SwitchOr("TEMPLATE", "<rows>"),
    }

    /// How long a value stays fresh; with --envelope none the Redis TTL, or never
    TTL: Term = "ttl" by parse::term, {
        commands: WRITING_DATA, heading: LIFETIME, form: One("DURATION"), default: Some("30m"),
    }
    /// Go stale at this time, such as '2030-01-02 10:00'
    EXPIRE_AT: Stamp = "expire-at" by time::parse_moment, {
        commands: WRITING_DATA, heading: LIFETIME, form: One("TIME"), excludes: &["ttl"],
        displaced_by: &["ttl-field"],
    }
    /// Add up to this much to each key's lifetime: 10% or 5m
    JITTER: Jitter = "jitter" by Jitter::parse, {
        commands: SETTING_EXPIRIES, heading: LIFETIME, form: One("AMOUNT"), displaced_by: &["expire-at"],
        no_effect: |cache| matches!(cache.format.lifetime.term, Term::Never).then_some("--ttl never sets no TTL"),
    }
    /// Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end
    HARD_TTL: HardTtl = "hard-ttl" by HardTtl::parse, {
        commands: SETTING_EXPIRIES, heading: LIFETIME, form: One("DURATION"),
        no_effect: |cache| cache.format.layout.is_none().then_some("with --envelope none, --ttl is the Redis TTL"),
    }

    /// Take rows from this CSV or JSON file, or - for stdin
    FROM: PathBuf = "from" by text, {
        commands: &["preheat", "refresh", "sync", "verify", "get", "sweep"],
        heading: SOURCE, form: Path, displaced_by: ANY_SOURCE,
    }
    /// Run this with sh for each key; it prints the payload as JSON, or null if the item is gone
    ///
    /// It finds the key in CACHECTL_KEY, and each field of --key in CACHECTL_FIELD_<NAME>.
    EXEC: String = "exec" by text, {
        commands: &["refresh", "get", "sweep"], heading: SOURCE, form: One("CMD"), displaced_by: ANY_SOURCE,
    }
    /// The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL
    SQL_URL: String = "sql-url" by text, {
        commands: WITH_A_DATABASE, heading: SOURCE, form: One("URL"), no_effect: without_a_query,
    }
    /// A file that holds the database's password; else MYSQL_PWD or PGPASSWORD
    SQL_PASSWORD_FILE: PathBuf = "sql-password-file" by text, {
        commands: WITH_A_DATABASE, heading: SOURCE, form: Path, no_effect: without_a_database_server,
    }
    /// The SELECT for all rows; a WHERE is added to it to load single keys
    QUERY: String = "query" by text, { commands: WITH_ROWS, heading: SOURCE, form: One("SQL"), displaced_by: NEW_ROWS }
    /// The SELECT for one key, if a WHERE cannot be added to --query: 'select ... where id = {id}'
    QUERY_ONE: String = "query-one" by text, {
        commands: WITH_ROWS, heading: SOURCE, form: One("SQL"), displaced_by: NEW_ROWS,
    }
    /// The zone that the database shows times in [default: its own]
    SQL_ZONE: String = "sql-zone" by text, {
        commands: WITH_A_DATABASE, heading: SOURCE, form: One("ZONE"), no_effect: without_a_database_server,
    }
    /// The longest wait for one key's load, or for a query's next row
    LOAD_TIMEOUT: Duration = "load-timeout" by duration::parse_positive, {
        commands: WITH_ROWS, heading: SOURCE, form: One("DURATION"), default: Some("30s"),
    }
    /// The largest row, or payload on stdin
    MAX_ROW_SIZE: usize = "max-row-size" by parse::size, {
        commands: &["preheat", "refresh", "sync", "verify", "get", "sweep", "doctor", "put"],
        heading: SOURCE, form: One("SIZE"), default: Some("16MiB"),
    }
    /// Refuse a source with fewer good rows, such as a truncated export
    MIN_ROWS: u64 = "min-rows" by text, {
        commands: &["preheat", "refresh", "sync", "verify", "sweep"], form: One("N"),
    }

    /// The file's format [default: told from its content]
    INPUT_FORMAT: FileFormat = "input-format" by choice, {
        commands: WITH_ROWS, heading: FILES, form: One("FORMAT"), choices: Some(choices::<FileFormat>),
        displaced_by: NEW_ROWS, no_effect: without_a_file,
    }
    /// The CSV delimiter, or tab [default: told from the header]
    DELIMITER: u8 = "delimiter" by parse::delimiter, {
        commands: WITH_ROWS, heading: FILES, form: One("CHAR"), displaced_by: NEW_ROWS, no_effect: without_a_file,
    }
    /// Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL's COPY write them
    ESCAPE: Escape = "escape" by choice, {
        commands: WITH_ROWS, heading: FILES, form: One("STYLE"), choices: Some(choices::<Escape>),
        displaced_by: NEW_ROWS, no_effect: without_a_file,
    }
    /// Whether quotes enclose cells or are data
    QUOTE: Quote = "quote" by choice, {
        commands: WITH_ROWS, heading: FILES, form: One("STYLE"), choices: Some(choices::<Quote>),
        displaced_by: NEW_ROWS, no_effect: without_a_file,
    }
    /// Name the columns of a file that has no header
    HEADER: String = "header" by parse::name, {
        commands: WITH_ROWS, heading: FILES, form: List("A,B"), displaced_by: NEW_ROWS, no_effect: without_a_file,
    }
    /// The file's encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]
    ENCODING: &'static Encoding = "encoding" by parse::encoding, {
        commands: WITH_ROWS, heading: FILES, form: One("NAME"), displaced_by: NEW_ROWS, no_effect: without_a_file,
    }
    /// Where the rows are in a JSON document, such as /RECORDS
    ROOT: String = "root" by text, {
        commands: WITH_ROWS, heading: FILES, form: One("POINTER"), displaced_by: NEW_ROWS, no_effect: without_a_file,
    }

    /// Work out the application's format from live keys and their rows, and print it
    LEARN: bool = "learn" by switch, {
        commands: WITH_ROWS, heading: PAYLOADS, excludes: &["payload", "value", "columns"],
    }
    /// How a row becomes a payload, as in '{"id":<id:string>,"at":<create_time:millis>}'
    ///
    /// A placeholder is <COLUMN> or <COLUMN:FORMAT>, and <COLUMN?> leaves a null field out. The
    /// formats are string, number, bool, json, millis, seconds, local, local-space, rfc3339, date,
    /// jackson-array, gson, date(PATTERN) and more. <COLUMN:[..]> holds the template of a list's
    /// items. The rest is literal. --learn prints a template to start from.
    PAYLOAD: Payload = "payload" by Payload::parse, {
        commands: WITH_ROWS, heading: PAYLOADS, form: One("TEMPLATE"), excludes: &["value", "columns"],
    }
    /// Take each row's lifetime from this field
    TTL_FIELD: String = "ttl-field" by text, {
        commands: WITH_ROWS, heading: PAYLOADS, form: One("FIELD"), displaced_by: &["ttl", "expire-at"],
        no_effect: |cache| matches!(cache.format.lifetime.term, Term::Until(_))
            .then_some("--expire-at sets every key's expiry"),
    }
    /// The payload is this one field, not the whole row
    VALUE: String = "value" by text, {
        commands: WITH_ROWS, heading: PAYLOADS, form: One("FIELD"), excludes: &["columns"],
    }
    /// The payload is these fields
    COLUMNS: String = "columns" by parse::name, { commands: WITH_ROWS, heading: PAYLOADS, form: List("A,B") }
    /// Convert the column names to this case
    RENAME: Rename = "rename" by choice, {
        commands: WITH_ROWS, heading: PAYLOADS, form: One("CASE"), choices: Some(choices::<Rename>),
        no_effect: |cache| (cache.format.learn || cache.format.tags == Tags::Required)
            .then_some("the payload's template names its fields"),
    }
    /// Give a column a type: string, number, bool or json
    TYPE: (String, Type) = "type" by parse::column_type, {
        commands: WITH_ROWS, heading: PAYLOADS, form: List("COL=TYPE"),
    }
    /// A CSV cell with this text is null in text columns too; alone, it means NULL
    NULL_TEXT: String = "null-text" by text, { commands: WITH_ROWS, heading: PAYLOADS, form: OneOr("TEXT", "NULL") }
    /// Leave these fields out of the comparison, by name or by dotted path
    IGNORE_FIELD: String = "ignore-field" by text, { commands: &["sync", "verify"], form: List("A,B") }

    /// What to do with a key whose row was deleted
    ON_GONE: OnGone = "on-gone" by choice, {
        commands: &["refresh", "sync"], heading: REBUILDING, form: One("ACTION"),
        choices: Some(choices::<OnGone>), default: Some("keep"),
    }
    /// How many loads may run at once
    CONCURRENCY: usize = "concurrency" by parse::concurrency, {
        commands: &["refresh", "sync"], heading: REBUILDING, form: One("N"), default: Some("10"),
    }
    /// How long a "no such item" marker lasts
    NULL_TTL: Duration = "null-ttl" by duration::parse_positive, {
        commands: RELOADING, heading: REBUILDING, form: One("DURATION"), default: Some("2m"),
    }
    /// The application's "no such item" value [default: zero bytes]
    NULL_MARKER: String = "null-marker" by text, {
        commands: &["refresh", "sync", "get", "preheat", "verify"], heading: REBUILDING, form: One("TEXT"),
    }
    /// How long to wait for someone else's lock
    WAIT: Duration = "wait" by duration::parse, {
        commands: &["refresh", "sync", "get", "put", "expire"], form: One("DURATION"), default: Some("10s"),
    }
    /// At most this many keys a second
    RATE: f64 = "rate" by parse::rate, {
        commands: &[
            "preheat", "inspect", "refresh", "sync", "verify", "delete", "expire", "promote", "sweep", "unlock",
            "restore",
        ],
        form: One("N"),
    }
    /// How long a value must have been stale
    STALE_FOR: Duration = "stale-for" by duration::parse, {
        commands: &["sweep"], form: One("DURATION"), default: Some("24h"),
    }
    /// The application owns a value once it exists. Unlike preheat's --only, this binds every command.
    ONLY_MISSING: () = "only" by parse::only_missing, { form: One("missing") }

    /// Remove nothing if more keys than this have no row: 10% or 500 [default: 10%, at least 10]
    MAX_GONE: MaxGone = "max-gone" by parse::max_gone, { commands: &["sync"], form: One("AMOUNT") }
    /// Create no keys; the default for strings with --envelope none, unless --existing-only=false
    EXISTING_ONLY: bool = "existing-only" by switch, { commands: &["sync"], form: Toggle }
    /// Keep running, and poll a column such as update_time
    CHANGED_COLUMN: String = "changed-column" by text, { commands: &["sync"], form: One("COL") }
    /// What to do with a key whose row has changed
    ON_CHANGE: OnChange = "on-change" by choice, {
        commands: &["sync"], form: One("ACTION"), choices: Some(choices::<OnChange>), default: Some("reload"),
    }
    /// A table to follow, and its column for each key field: sku:id=product_id [default: from --query]
    ///
    /// Repeatable. A * in the name stands for any characters, as in 'order_*'. With TABLE:all, any
    /// change in it leads to a full scan or, under --on-change delete or expire, to every key.
    TABLE: TableRule = "table" by text, { commands: &["sync", "doctor"], form: Repeated("TABLE") }
    /// Keep running, and correct each key that someone else writes or deletes in Redis
    ///
    /// It needs client tracking, so Redis 6 or later with no proxy in front.
    WATCH: bool = "watch" by switch, { commands: &["sync"], form: Toggle }
    /// The PostgreSQL publication that --follow reads
    PUBLICATION: String = "publication" by text, {
        commands: &["sync", "doctor"], form: One("NAME"), default: Some("cachectl"),
    }
}

fn without_a_file(cache: &Cache) -> Option<&'static str> {
    let source = cache.origin.source().ok()??;
    (!matches!(source, Source::File(_))).then_some("the source is not a file")
}

fn without_a_query(cache: &Cache) -> Option<&'static str> {
    let source = cache.origin.source().ok()??;
    (!matches!(source, Source::Sql(_))).then_some("the source is not a query")
}

fn without_a_database_server(cache: &Cache) -> Option<&'static str> {
    match cache.origin.source().ok()?? {
        Source::Sql(database) => database.url.is_file().then_some("the database is SQLite"),
        _ => without_a_query(cache),
    }
}
