//! What every request has in common.

use std::net::IpAddr;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::typestate::AgentScope;

use crate::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The settings for requests to `address`. They trust what the system trusts, and use no proxy to reach this machine.
pub(crate) fn config(address: &str) -> Result<ConfigBuilder<AgentScope>, Error> {
    let uri: Uri = address.parse().map_err(|_| Error::Address)?;
    let is_plain = uri.query().is_none() && uri.authority().is_some_and(|place| !place.as_str().contains('@'));
    match uri.scheme_str() {
        Some("https") if is_plain && !cfg!(feature = "tls") => return Err(Error::NotBuilt("tls")),
        Some("http" | "https") if is_plain => {}
        _ => return Err(Error::Address),
    }
    let config = ureq::Agent::config_builder()
        .user_agent(concat!("dream/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(CONNECT_TIMEOUT));
    #[cfg(feature = "tls")]
    #[allow(deprecated, reason = "the other provider adds minutes of C to every build")]
    let config = config.tls_config(
        ureq::tls::TlsConfig::builder()
            .root_certs(ureq::tls::RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
            .build(),
    );
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|host: IpAddr| host.is_loopback());
    Ok(if is_loopback { config.proxy(None) } else { config })
}
