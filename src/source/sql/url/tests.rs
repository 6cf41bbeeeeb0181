use super::*;
use crate::source::sql::tls::TlsMode;

fn parse_with(url: &str, variables: &[(&str, &str)]) -> Result<DatabaseServer, Failure> {
    let environment = |name: &str| {
        let found = variables.iter().find(|variable| variable.0 == name);
        found.map(|variable| variable.1.to_owned())
    };
    match SqlUrl::parse_in(url, Path::new(""), &environment)? {
        SqlUrl::Server(server) => Ok(*server),
        SqlUrl::Sqlite(_) => panic!("{url} names no server"),
    }
}

fn login(url: &str, variables: &[(&str, &str)]) -> String {
    let server = parse_with(url, variables).unwrap();
    let address = server.address();
    let password = server.password.unwrap_or_default();
    let database = server.database.unwrap_or_default();
    format!("{} {password} {address} {database}", server.user)
}

#[test]
fn the_login_is_found_wherever_it_is_written() {
    for (url, expected) in [
        ("mysql://h", "root  h:3306 "),
        ("mariadb://a:p#/@?w@h:1/d", "a p#/@?w h:1 d"),
        ("mysql://a%40b:p%3A+@[::1]:2/d%20b", "a@b p:+ [::1]:2 d b"),
        ("jdbc:mysql://h/d?user=ro&password=p@w#", "ro p@w# h:3306 d"),
        ("jdbc:mysql://h?password=p@w&amp;user=ro", "ro p@w h:3306 "),
        ("mysql://a:b@h/d?user=ro&password=c", "a b h:3306 d"),
        ("mysql://a@h/d?socket=/run/my.sock", "a  /run/my.sock d"),
        ("postgres://a:b@h/d?user=ro&password=c", "ro c h:5432 d"),
        (
            "postgres://a@h/d?password=a+b&channel_binding=prefer",
            "a a+b h:5432 d",
        ),
        (
            "jdbc:postgresql://h/d?user=a&password=a+b",
            "a a b h:5432 d",
        ),
        ("jdbc:p6spy:mysql://h/d?user=a", "a  h:3306 d"),
        ("jdbc:mysql:aurora://h/d?user=a", "a  h:3306 d"),
        ("postgresql+psycopg2://a:b@h/d", "a b h:5432 d"),
        ("postgresql://a@%2Frun%2Fpg/d", "a  /run/pg d"),
        ("postgres:///?host=h&port=7&dbname=d&user=a", "a  h:7 d"),
    ] {
        assert_eq!(login(url, &[]), expected, "{url}");
    }
}

#[test]
fn the_environment_fills_in_only_what_the_url_lacks() {
    let variables = [
        ("MYSQL_PWD", "my"),
        ("PGPASSWORD", "pg"),
        ("PGUSER", "u"),
        ("PGHOST", "far"),
        ("PGPORT", "9"),
        ("PGDATABASE", "db"),
    ];
    for (url, expected) in [
        ("mysql://a@h/d", "a my h:3306 d"),
        ("mysql://a:own@h/d", "a own h:3306 d"),
        ("postgres://", "u pg far:9 db"),
        ("postgres://a:own@h:1/d", "a own h:1 d"),
    ] {
        assert_eq!(login(url, &variables), expected, "{url}");
    }
}

#[test]
fn a_password_file_gives_its_first_matching_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "# note\nh\nh:1:d:b:no\n*:1:*:a:p\\:w\n*:*:*:*:last").unwrap();
    let variables = [("PGPASSFILE", file.path().to_str().unwrap())];
    assert_eq!(login("postgres://a@h:1/d", &variables), "a p:w h:1 d");
    assert_eq!(login("postgres://a@h:2/d", &variables), "a last h:2 d");
}

#[test]
fn a_service_outranks_the_variables_and_not_the_url() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let services =
        "# note\n[one]\nhost=h\nport=1\n\n[two]\nhost=far\nuser=u\npassword=a+b=c\ndbname=d";
    std::fs::write(&file, services).unwrap();
    let variables = [
        ("PGSERVICEFILE", file.path().to_str().unwrap()),
        ("PGSERVICE", "two"),
        ("PGHOST", "other"),
        ("PGPORT", "9"),
    ];
    assert_eq!(login("postgres://", &variables), "u a+b=c far:9 d");
    assert_eq!(login("postgres://a@/e?service=one", &variables), "a  h:1 e");
    assert!(
        !parse_with("postgres://", &variables)
            .unwrap()
            .password_is_in_url
    );
}

#[test]
fn session_variables_are_parted_outside_quotes() {
    let server = parse_with("jdbc:mysql://h/d?sessionVariables=a=1;b=';',c=2;", &[]).unwrap();
    assert_eq!(server.settings, ["a=1", "b=';',c=2"]);
}

#[test]
fn tls_is_never_weaker_than_the_options_ask() {
    for (url, expected) in [
        ("mysql://h/d", TlsMode::Preferred),
        ("mysql://h/d?useSSL=false", TlsMode::Disabled),
        ("mysql://h/d?useSSL=true", TlsMode::Required),
        ("mysql://h/d?requireSSL=true", TlsMode::Required),
        (
            "mysql://h/d?verifyServerCertificate=true",
            TlsMode::VerifyCa,
        ),
        (
            "mysql://h/d?sslMode=VERIFY_CA&useSSL=false",
            TlsMode::VerifyCa,
        ),
        ("mysql://h/d?sslMode=verify-full", TlsMode::VerifyIdentity),
        ("mysql://h/d?ssl-ca=f", TlsMode::VerifyCa),
        ("mysql://h/d?ssl-ca=f&ssl-mode=REQUIRED", TlsMode::Required),
        ("postgres://h/d?sslmode=require", TlsMode::Required),
        (
            "postgres://h/d?sslmode=require&sslrootcert=f",
            TlsMode::VerifyCa,
        ),
        ("postgres://h/d?sslrootcert=system", TlsMode::VerifyIdentity),
        ("postgres://h/d?ssl=true", TlsMode::VerifyIdentity),
        (
            "postgres://h/d?ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory",
            TlsMode::Required,
        ),
    ] {
        assert_eq!(parse_with(url, &[]).unwrap().tls.mode, expected, "{url}");
    }
}

#[test]
fn options_with_no_effect_are_named() {
    let url = "jdbc:mysql://h/d?useUnicode=true&serverTimezone=GMT%2B8&tinyInt1isBit=false\
               &ssl-mode=REQUIRED&ssl-ca=f";
    let server = parse_with(url, &[]).unwrap();
    assert_eq!(server.unused_options, ["tinyInt1isBit", "ssl-ca"]);
}

#[test]
fn a_refusal_never_shows_the_password() {
    for (url, cause) in [
        ("mysql://a:secret/d", "cannot be read"),
        ("oracle://a:secret@h/d", "cannot be read"),
        ("jdbc:mysql://h;password=secret", "cannot be read"),
        (
            "jdbc:mysql:replication://a,b/d?password=secret",
            "several hosts",
        ),
        ("mysql+srv://a:secret@h/d", "SRV"),
        (
            "postgres://a:secret@h/d?channel_binding=require",
            "channel_binding=require",
        ),
        (
            "postgres://a:secret@h/d?service=absent",
            "no service absent",
        ),
        (
            "mysql://a:secret@h/d?zeroDateTimeBehavior=x",
            "CONVERT_TO_NULL",
        ),
        ("jdbc:mysql://a:1,b:2/d?password=secret", "several hosts"),
        ("mysql://h/d?password=a&secret", "%26"),
        ("mysql://a:secret@h/d?sslCiphers=x", "sslCiphers"),
        ("mysql://a:secret@h/d?ssl-mode=maybe", "VERIFY_CA"),
        ("mysql://a:secret@h/d?charset=a;b", "charset"),
    ] {
        let said = parse_with(url, &[]).err().unwrap().line();
        assert!(said.contains(cause) && !said.contains("secret"), "{said}");
    }
}
