//! The flags that commands share, each declared once. The config file has the same names.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser};
use encoding_rs::Encoding;

use super::values;
use crate::cache::OnGone;
use crate::key::Template;
use crate::source::{Format, Rename, Type};
use crate::store::LockKind;
use crate::time::{self, Stamp, Zone, duration};
use crate::value::envelope::{Jitter, Layout};

#[derive(Parser)]
#[command(next_help_heading = "Server", about = None, long_about = None)]
pub struct ServerFlags {
    /// HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME
    ///
    /// Else CACHECTL_URL, the config file, REDIS_URL, then redis://127.0.0.1:6379. Any one node of
    /// a cluster will do.
    #[arg(long, global = true)]
    pub url: Option<String>,
    /// A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH
    #[arg(long, global = true, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
    /// The ACL user, if the URL does not name one
    #[arg(long, global = true, hide_short_help = true)]
    pub user: Option<String>,
    /// A private certificate authority, in PEM
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    pub tls_ca: Option<PathBuf>,
    /// A client certificate, in PEM
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    pub tls_cert: Option<PathBuf>,
    /// The client certificate's key, in PEM
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    pub tls_key: Option<PathBuf>,
    /// Do not verify the server's certificate
    #[arg(long, global = true, hide_short_help = true)]
    pub tls_insecure: bool,
    /// For connecting and for each reply [default: 5s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration::parse_positive)]
    pub timeout: Option<Duration>,
    /// How long to retry after a fault in mid-run [default: twice --timeout]
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration::parse, hide_short_help = true)]
    pub retry_for: Option<Duration>,
    /// Succeed only once N replicas have the writes
    #[arg(long, global = true, value_name = "N", hide_short_help = true)]
    pub wait_replicas: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Keys, locks and envelopes")]
pub struct CacheFlags {
    /// The key template, such as 'cache:shop:{id}'; {{ and }} are literal braces
    #[arg(long, value_name = "TEMPLATE", value_parser = Template::parse)]
    pub key: Option<Template>,
    /// The lock's name, over {key} and the key's fields [default: lock:shop:1 for cache:shop:1]
    #[arg(long, value_name = "TEMPLATE", value_parser = Template::parse)]
    pub lock: Option<Template>,
    /// How the application keeps its locks [default: string]
    #[arg(long, value_name = "KIND", hide_short_help = true)]
    pub lock_kind: Option<LockKind>,
    /// The lock's lease, which is renewed during a load [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive, hide_short_help = true)]
    pub lock_ttl: Option<Duration>,
    /// The envelope's layout [default: {"data":<data>,"expireTime":<millis>}]
    ///
    /// It holds <data> or <data-string>, and one of <millis>, <seconds>, <seconds-decimal>,
    /// <rfc3339>, <local>, <local-space>, <jackson-array> and <gson>. The rest is literal.
    #[arg(long, value_name = "TEMPLATE", value_parser = Layout::parse)]
    pub envelope: Option<Layout>,
    /// The whole envelope is inside a JSON string
    #[arg(long, hide_short_help = true)]
    pub double_encoded: bool,
    /// Take the layout from this live key
    #[arg(long, value_name = "KEY", conflicts_with_all = ["envelope", "double_encoded"])]
    pub like: Option<String>,
    /// The application's time zone: Asia/Shanghai, +08:00 or local
    #[arg(long, value_parser = Zone::parse, allow_hyphen_values = true)]
    pub zone: Option<Zone>,
}

#[derive(Args)]
#[command(next_help_heading = "Lifetime")]
pub struct TermFlags {
    /// The logical lifetime [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub ttl: Option<Duration>,
    /// Go stale at this moment, such as '2030-01-02 10:00'
    #[arg(long, value_name = "MOMENT", value_parser = time::parse_moment, conflicts_with = "ttl")]
    pub expire_at: Option<Stamp>,
}

#[derive(Args)]
#[command(next_help_heading = "Lifetime")]
pub struct SpreadFlags {
    /// Add up to this much to each key's lifetime: 10% or 5m
    #[arg(long, value_name = "AMOUNT", value_parser = Jitter::parse)]
    pub jitter: Option<Jitter>,
    /// Also set a Redis TTL, which must outlast the logical lifetime
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    pub hard_ttl: Option<Duration>,
}

#[derive(Args)]
#[command(next_help_heading = "Source")]
pub struct FromFlags {
    /// Take rows from this CSV or JSON file, or - for stdin
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Run this with sh for each key; it prints the payload as JSON, or null if the item is gone
    ///
    /// It finds the key in CACHECTL_KEY, and each field of --key in CACHECTL_FIELD_<NAME>.
    #[arg(long, value_name = "CMD")]
    pub exec: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Source")]
pub struct SourceFlags {
    /// mysql://, postgres:// or sqlite:PATH; else CACHECTL_SQL_URL
    #[arg(long, value_name = "URL")]
    pub sql_url: Option<String>,
    /// The SELECT that gives every row; it is narrowed by the key's fields to load one
    #[arg(long, value_name = "SQL")]
    pub query: Option<String>,
    /// The SELECT for one key, if --query cannot be narrowed: 'select ... where id = {id}'
    #[arg(long, value_name = "SQL", hide_short_help = true)]
    pub query_one: Option<String>,
    /// The zone that the database shows times in [default: its own]
    #[arg(
        long,
        value_name = "ZONE",
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    pub sql_zone: Option<String>,
    /// The longest wait for one key's load, or for a query's next row [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive, hide_short_help = true)]
    pub load_timeout: Option<Duration>,
    /// The file's format [default: told from its content]
    #[arg(long, value_name = "FORMAT", hide_short_help = true)]
    pub input_format: Option<Format>,
    /// The CSV delimiter, or tab [default: told from the header]
    #[arg(long, value_name = "CHAR", value_parser = values::delimiter, hide_short_help = true)]
    pub delimiter: Option<u8>,
    /// The file's encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]
    #[arg(long, value_name = "NAME", value_parser = values::encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Where the rows are in a JSON document, such as /RECORDS
    #[arg(long, value_name = "POINTER", hide_short_help = true)]
    pub root: Option<String>,
    /// The largest row [default: 16MiB]
    #[arg(long, value_name = "SIZE", value_parser = values::size, hide_short_help = true)]
    pub max_row_size: Option<usize>,
    /// Take each row's lifetime from this field
    #[arg(long, value_name = "FIELD")]
    pub ttl_field: Option<String>,
    /// The payload is this one field, not the whole row
    #[arg(long, value_name = "FIELD", conflicts_with = "columns")]
    pub value: Option<String>,
    /// The payload is these fields
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Respell the payload's member names
    #[arg(long, value_name = "CASE")]
    pub rename: Option<Rename>,
    /// Give a column a type: string, number, bool or json
    #[arg(long = "type", id = "type", value_name = "COL=TYPE", value_delimiter = ',', value_parser = values::column_type)]
    pub types: Vec<(String, Type)>,
    /// A CSV cell with this text is null in text columns too; alone, it means NULL
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "NULL", hide_short_help = true)]
    pub null_text: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Rebuilding")]
pub struct RebuildFlags {
    /// How long to wait for someone else's lock [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub wait: Option<Duration>,
    /// How long a null marker lasts [default: 2m]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    pub null_ttl: Option<Duration>,
    /// The application's "no such item" value [default: zero bytes]
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    pub null_marker: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Rebuilding")]
pub struct RefreshFlags {
    /// What to do with a key that the source no longer has [default: keep]
    #[arg(long, value_name = "ACTION")]
    pub on_gone: Option<OnGone>,
    /// Keys loaded at once [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub concurrency: Option<u16>,
}

#[derive(Args)]
pub struct FileArgument {
    /// CSV or JSON rows, or - for stdin [default: each configured cache's source]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "file",
        hide_short_help = true
    )]
    from: Option<PathBuf>,
}

#[derive(Args)]
pub struct RateFlag {
    /// At most this many keys a second
    #[arg(long, value_name = "N", value_parser = values::rate)]
    pub rate: Option<f64>,
}

#[derive(Args)]
pub struct MinRowsFlag {
    /// Refuse a source with fewer good rows, such as a truncated export
    #[arg(long, value_name = "N")]
    pub min_rows: Option<u64>,
}

#[derive(Args)]
pub struct StaleForFlag {
    /// How long an envelope must have been stale [default: 24h]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub stale_for: Option<Duration>,
}

#[derive(Args)]
pub struct IgnoreFlag {
    /// Leave these members out of the comparison, by name or by dotted path
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub ignore_field: Vec<String>,
}

/// Every option that can describe a cache.
#[derive(Parser)]
pub struct CacheOptions {
    #[command(flatten)]
    pub cache: CacheFlags,
    #[command(flatten)]
    pub term: TermFlags,
    #[command(flatten)]
    pub spread: SpreadFlags,
    #[command(flatten)]
    pub from: FromFlags,
    #[command(flatten)]
    pub source: SourceFlags,
    #[command(flatten)]
    pub rebuild: RebuildFlags,
    #[command(flatten)]
    pub refresh: RefreshFlags,
    #[command(flatten)]
    pub rate: RateFlag,
    #[command(flatten)]
    pub min_rows: MinRowsFlag,
    #[command(flatten)]
    pub stale_for: StaleForFlag,
    #[command(flatten)]
    pub ignore: IgnoreFlag,
}
