//! Reaches a browser that is already running, by its CDP URL. A grid's URL holds its key, so errors name only the host.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::{
    Request,
    body::Bytes,
    header::{AUTHORIZATION, HOST, HeaderMap},
};
use hyper_util::rt::TokioIo;
use sctl_api::{Error, Result};
use sctl_wire::socket::Transport;
use serde::Deserialize;
use tokio::net::TcpStream;
use tokio_rustls::{
    TlsConnector,
    rustls::{ClientConfig, RootCertStore, crypto::ring},
};
use tokio_tungstenite::tungstenite::{client::IntoClientRequest, protocol::WebSocketConfig};
use url::{Position, Url};

use super::unavailable;
use crate::direct::Channel;

type Attempt<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const MAX_VERSION_BYTES: usize = 64 * 1024;

pub async fn connect(given: &str) -> Result<Channel> {
    let url = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"));
    let url = url.ok_or_else(|| {
        Error::invalid("the CDP URL must begin with http://, https://, ws:// or wss://, as in http://127.0.0.1:9222")
    })?;
    let attempt = async {
        match url.scheme() {
            "http" | "https" => socket(&socket_url(&url).await?).await,
            _ => socket(&url).await,
        }
    };
    attempt.await.map_err(|cause| {
        unavailable(format!(
            "no browser answers at {}: {cause}. Check the CDP URL; a local Chrome needs --remote-debugging-port and a \
             --user-data-dir",
            authority(&url)
        ))
    })
}

async fn socket(url: &Url) -> Attempt<Channel> {
    let mut request = format!("{}://{}{}", url.scheme(), authority(url), path(url)).into_client_request()?;
    authorize(request.headers_mut(), url)?;
    let config = WebSocketConfig::default().read_buffer_size(32 * 1024).max_frame_size(None).max_message_size(None);
    let (socket, _) = tokio_tungstenite::client_async_with_config(request, dial(url).await?, Some(config)).await?;
    Ok(Channel::Socket(Box::new(socket)))
}

async fn socket_url(base: &Url) -> Attempt<Url> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }

    let mut url = base.clone();
    url.set_path(&format!("{}/json/version", base.path().trim_end_matches('/').trim_end_matches("/json/version")));
    let mut request = Request::get(path(&url)).header(HOST, authority(&url)).body(Empty::<Bytes>::new())?;
    authorize(request.headers_mut(), &url)?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(dial(&url).await?)).await?;
    tokio::spawn(connection);
    let response = sender.send_request(request).await?;
    if !response.status().is_success() {
        return Err(format!("/json/version gave HTTP {}", response.status()).into());
    }
    let body = Limited::new(response.into_body(), MAX_VERSION_BYTES).collect().await?.to_bytes();
    let version: Version = serde_json::from_slice(&body).map_err(|_| "/json/version names no WebSocket")?;
    // Behind a proxy or in a container, the browser knows only an address that means nothing here.
    let named = Url::parse(&version.web_socket_debugger_url)?;
    url.set_path(named.path());
    url.set_query(named.query().or(base.query()));
    let _ = url.set_scheme(if base.scheme() == "https" { "wss" } else { "ws" });
    Ok(url)
}

async fn dial(url: &Url) -> Attempt<Box<dyn Transport>> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let stream = TcpStream::connect((host.as_str(), url.port_or_known_default().unwrap_or_default())).await?;
    stream.set_nodelay(true)?;
    if matches!(url.scheme(), "http" | "ws") {
        return Ok(Box::new(stream));
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[expect(deprecated, reason = "the other provider adds post-quantum key exchange, and a large C build")]
    let provider = Arc::new(ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(Box::new(TlsConnector::from(Arc::new(config)).connect(host.try_into()?, stream).await?))
}

fn authorize(headers: &mut HeaderMap, url: &Url) -> Attempt<()> {
    if !url.username().is_empty() {
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
        headers.insert(AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(pair)).parse()?);
    }
    Ok(())
}

fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

fn path(url: &Url) -> &str {
    &url[Position::BeforePath..Position::AfterQuery]
}
