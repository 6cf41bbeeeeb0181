//! How far a database's certificate is trusted, and the files that say by whom.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::error::Failure;
use crate::text::excerpt;

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsMode {
    Disabled,
    /// Used if the server offers it.
    #[default]
    Preferred,
    Required,
    VerifyCa,
    /// The certificate must also name the host.
    VerifyIdentity,
}

impl TlsMode {
    /// In the words of MySQL, MariaDB or PostgreSQL.
    pub fn parse(text: &str) -> Option<TlsMode> {
        match text.to_lowercase().replace('_', "-").as_str() {
            "disabled" | "disable" | "allow" => Some(TlsMode::Disabled),
            "preferred" | "prefer" => Some(TlsMode::Preferred),
            "required" | "require" | "trust" => Some(TlsMode::Required),
            "verify-ca" => Some(TlsMode::VerifyCa),
            "verify-identity" | "verify-full" => Some(TlsMode::VerifyIdentity),
            _ => None,
        }
    }
}

/// `ca`, `certificate` and `key` are each the path of a PEM file, or its text.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct DatabaseTls {
    pub mode: TlsMode,
    pub ca: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<String>,
    /// The name to ask for and to check, if not the host's.
    pub server_name: Option<String>,
}

/// A client's certificate chain and its key, in PEM.
pub struct Identity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

impl DatabaseTls {
    /// The authorities that may sign the server's certificate: only the named ones, or else the
    /// system's.
    pub fn authorities(&self) -> Result<Vec<CertificateDer<'static>>, Failure> {
        if self.mode < TlsMode::VerifyCa {
            return Ok(Vec::new());
        }
        match &self.ca {
            Some(ca) => certificates(&read(ca)?, "authority"),
            None => Ok(rustls_native_certs::load_native_certs().certs),
        }
    }

    pub fn identity(&self) -> Result<Option<Identity>, Failure> {
        match (&self.certificate, &self.key) {
            (None, None) => Ok(None),
            (Some(certificate), Some(key)) => Ok(Some(Identity {
                certificate: read(certificate)?,
                key: read(key)?,
            })),
            _ => Err(
                Failure::usage("the database URL gives half a client certificate")
                    .fix("give both sslcert and sslkey"),
            ),
        }
    }

    pub fn client_config(&self) -> Result<ClientConfig, Failure> {
        let authorities = self.authorities()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities.iter().cloned());
        #[allow(deprecated, reason = "it only lacks post-quantum key exchange")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Verifier {
            mode: self.mode,
            authorities,
            roots,
            algorithms: provider.signature_verification_algorithms,
        };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let Some(identity) = self.identity()? else {
            return Ok(builder.with_no_client_auth());
        };
        let chain = certificates(&identity.certificate, "client certificate")?;
        let key =
            PrivateKeyDer::from_pem_slice(&identity.key).map_err(|_| not_pem("client key"))?;
        builder.with_client_auth_cert(chain, key).map_err(|error| {
            Failure::usage(format!("the database's client key cannot be used: {error}"))
                .fix("check that sslkey is the key of sslcert")
        })
    }
}

fn read(path_or_text: &str) -> Result<Vec<u8>, Failure> {
    if path_or_text.trim_start().starts_with("-----BEGIN") {
        return Ok(path_or_text.into());
    }
    std::fs::read(path_or_text).map_err(|error| {
        Failure::failed(format!(
            "cannot read {}: {error}",
            excerpt(path_or_text, 200)
        ))
        .fix("check the TLS options in the database URL")
    })
}

fn certificates(pem: &[u8], what: &str) -> Result<Vec<CertificateDer<'static>>, Failure> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    match found {
        Ok(found) if !found.is_empty() => Ok(found),
        _ => Err(not_pem(what)),
    }
}

fn not_pem(what: &str) -> Failure {
    Failure::usage(format!(
        "the {what} in the database URL is not a PEM file of that kind"
    ))
    .fix("convert it with openssl, or a Java key store with keytool -exportcert -rfc")
}

/// rustls on its own knows only [`TlsMode::VerifyIdentity`].
#[derive(Debug)]
struct Verifier {
    mode: TlsMode,
    authorities: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        // A self-signed certificate may be named as its own authority.
        if self.mode >= TlsMode::VerifyCa && !self.authorities.contains(certificate) {
            verify_server_cert_signed_by_trust_anchor(
                &ParsedCertificate::try_from(certificate)?,
                &self.roots,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        if self.mode == TlsMode::VerifyIdentity {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
