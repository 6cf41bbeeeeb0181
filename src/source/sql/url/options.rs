//! The options after a URL's `?`, under the names of the native clients and of the JDBC drivers.

use super::server::{DatabaseServer, ZeroDates};
use crate::error::Failure;
use crate::source::sql::dialect::Dialect::{self, MySql, Postgres};
use crate::source::sql::tls::TlsMode;
use crate::text::excerpt;

/// These tune a driver's own workings, and change nothing in what the server sends.
const DRIVER_OPTIONS: &str = "\
    allowloadlocalinfile allowmultiqueries allowpublickeyretrieval applicationname \
    assumeminserverversion autodeserialize autoreconnect autoreconnectforpools binarytransfer \
    cachecallablestmts cacheprepstmts cacheresultsetmetadata cacheserverconfiguration \
    characterencoding charactersetresults connectiontimezone connecttimeout \
    createdatabaseifnotexist defaultfetchsize defaultrowfetchsize elidesetautocommits \
    enabledtlsprotocols failoverreadonly initialtimeout logintimeout maintaintimestats \
    maxreconnects nullcatalogmeanscurrent nulldatabasemeanscurrent pgbouncer \
    preparedstatementcachequeries preparethreshold prepstmtcachesize prepstmtcachesqllimit \
    readonly rewritebatchedinserts rewritebatchedstatements servertimezone sockettimeout \
    statementcachecapacity stringtype tcpkeepalive tlsversions useaffectedrows usecompression \
    usecursorfetch useinformationschema usejdbccomplianttimezoneshift uselegacydatetimecode \
    uselocalsessionstate useserverprepstmts useunicode";

/// JDBC's older switches, which count only where no mode is named.
#[derive(Default)]
struct Switches {
    mode: Option<TlsMode>,
    use_tls: Option<bool>,
    verify: Option<bool>,
    ca_option: Option<String>,
}

/// Options that are already decoded.
pub fn apply_each(
    options: &[(String, String)],
    server: &mut DatabaseServer,
) -> Result<(), Failure> {
    let mut switches = Switches::default();
    for (name, value) in options {
        apply(name, value, server, &mut switches)?;
    }
    settle_tls(switches, server);
    Ok(())
}

pub fn read(options: &str, is_jdbc: bool, server: &mut DatabaseServer) -> Result<(), Failure> {
    // A URL that is copied from an XML file has its separators escaped.
    let options = options.replace("&amp;", "&");
    let mut switches = Switches::default();
    let mut follows_password = false;
    for option in options.split('&') {
        if follows_password && !option.is_empty() && !option.contains('=') {
            return Err(
                Failure::usage("the database URL's password seems to hold a &")
                    .fix("write it as %26, or pass --sql-password-file"),
            );
        }
        // Only Java's drivers read a + as a space. Among server options it can be nothing else.
        let option = match is_jdbc || option.starts_with("options=") {
            true => option.to_owned(),
            false => option.replace('+', "%2B"),
        };
        for (name, value) in form_urlencoded::parse(option.as_bytes()) {
            apply(&name, &value, server, &mut switches)?;
            follows_password = name == "password";
        }
    }
    settle_tls(switches, server);
    Ok(())
}

fn apply(
    name: &str,
    value: &str,
    server: &mut DatabaseServer,
    switches: &mut Switches,
) -> Result<(), Failure> {
    let bad_value = |wanted: &str| {
        Failure::usage(format!(
            "the option {} in the database URL has a value that it cannot take",
            excerpt(name, 40)
        ))
        .fix(format!("give {wanted}"))
    };
    let boolean = || match value.to_lowercase().as_str() {
        "true" | "yes" | "1" | "" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        _ => Err(bad_value("true or false")),
    };
    let word = || {
        if value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            Ok(value.to_owned())
        } else {
            Err(bad_value("a name that the server knows"))
        }
    };
    let text = value.to_owned();
    let folded = name.to_lowercase().replace(['-', '_'], "");
    match (server.dialect, folded.as_str()) {
        (_, "user") => server.user = text,
        (_, "password") => {
            server.password = Some(text);
            server.password_is_in_url = true;
        }
        (_, "sslmode") => {
            let mode = TlsMode::parse(value).ok_or_else(|| bad_value(modes(server.dialect)))?;
            switches.mode = Some(mode);
        }
        (_, "sslca" | "sslrootcert" | "serversslcert") => {
            server.tls.ca = Some(text);
            switches.ca_option = Some(name.to_owned());
        }
        (_, "sslcert") => server.tls.certificate = Some(text),
        (_, "sslkey") => server.tls.key = Some(text),
        (_, "tlssniservername") => server.tls.server_name = Some(text),
        (_, "usessl") | (MySql, "ssl") => switches.use_tls = Some(boolean()?),
        (_, "requiressl") => {
            if boolean()? {
                switches.use_tls.get_or_insert(true);
            }
        }
        (_, "verifyservercertificate") => switches.verify = Some(boolean()?),
        (_, "trustservercertificate") => switches.verify = Some(!boolean()?),
        (Postgres, "ssl") => switches.use_tls = Some(boolean()?),
        (Postgres, "sslfactory") if value.ends_with(".NonValidatingFactory") => {
            switches.verify = Some(false);
        }
        (MySql, "socket" | "localsocket") => server.socket = Some(value.into()),
        (MySql, "charset") => server.charset = Some(word()?),
        (MySql, "collation") => server.collation = Some(word()?),
        (MySql, "sessionvariables") => server.settings.extend(assignments(value)),
        (MySql, "zerodatetimebehavior") => {
            server.zero_dates = match value.to_lowercase().replace('_', "").as_str() {
                "converttonull" => ZeroDates::Null,
                "round" => ZeroDates::Round,
                "exception" => ZeroDates::Keep,
                _ => return Err(bad_value("CONVERT_TO_NULL, ROUND or EXCEPTION")),
            };
        }
        (Postgres, "options") => server.settings.push(text),
        (Postgres, "channelbinding") => server.demand("channel_binding", value),
        (Postgres, "gssencmode") => server.demand("gssencmode", value),
        // Its entry has been read already.
        (Postgres, "service") => {}
        (Postgres, "host") => server.set_host(value),
        (Postgres, "hostaddr") => server.host_address = Some(text),
        (Postgres, "port") => server.port = value.parse().map_err(|_| bad_value("a port"))?,
        (Postgres, "dbname") => server.database = Some(text),
        (Postgres, "currentschema") => server.schema = Some(text),
        (Postgres, _) if name.starts_with("options[") && name.ends_with(']') => {
            let setting = &name["options[".len()..name.len() - 1];
            let escaped = value.replace('\\', r"\\").replace(' ', r"\ ");
            server.settings.push(format!("-c {setting}={escaped}"));
        }
        _ if DRIVER_OPTIONS.split(' ').any(|known| known == folded) => {}
        // To pass over one of these could mean less protection than was asked for.
        _ if folded.contains("ssl") => return Err(unknown_tls_option(name)),
        _ => server.unused_options.push(name.to_owned()),
    }
    Ok(())
}

/// Connector/J parts them with commas or semicolons. `SET` takes the commas itself.
fn assignments(text: &str) -> Vec<String> {
    let mut quote = None;
    let is_separator = |c: char| {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && c == ';'
    };
    let parts = text.split(is_separator).map(str::trim);
    parts
        .filter(|part| !part.is_empty())
        .map(str::to_owned)
        .collect()
}

fn settle_tls(switches: Switches, server: &mut DatabaseServer) {
    let switched = match (switches.use_tls, switches.verify, server.dialect) {
        (Some(false), _, _) => Some(TlsMode::Disabled),
        (Some(true), None | Some(true), Postgres) => Some(TlsMode::VerifyIdentity),
        (_, Some(true), _) => Some(TlsMode::VerifyCa),
        (Some(true), _, _) => Some(TlsMode::Required),
        (None, _, _) => None,
    };
    let tls = &mut server.tls;
    tls.mode = switches.mode.or(switched).unwrap_or(tls.mode);

    // As with `mysql` and `psql`, naming an authority asks for it to be checked.
    let implies_check = match tls.mode {
        TlsMode::Preferred => switches.mode.is_none() && switches.ca_option.is_some(),
        TlsMode::Required if server.dialect == Postgres => tls.ca.is_some(),
        TlsMode::Required => switches.mode.is_none() && tls.ca.is_some(),
        _ => false,
    };
    if implies_check && switches.verify != Some(false) {
        tls.mode = TlsMode::VerifyCa;
    }
    if tls.ca.as_deref() == Some("system") {
        tls.ca = None;
        tls.mode = TlsMode::VerifyIdentity;
    }
    if tls.mode < TlsMode::VerifyCa {
        server.unused_options.extend(switches.ca_option);
    }
}

fn modes(dialect: Dialect) -> &'static str {
    match dialect {
        MySql => "DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY",
        _ => "disable, prefer, require, verify-ca or verify-full",
    }
}

fn unknown_tls_option(name: &str) -> Failure {
    Failure::usage(format!(
        "the database URL has the unknown TLS option {}",
        excerpt(name, 40)
    ))
    .fix(
        "use ssl-mode=VERIFY_IDENTITY&ssl-ca=FILE for MySQL, \
         or sslmode=verify-full&sslrootcert=FILE",
    )
}
