//! Streamable HTTP on loopback. It leads to the person's browser, so every request needs the token.

use std::{convert::Infallible, env, fs, io, net::Ipv4Addr, path::Path, sync::Arc, time::Duration};

use http_body_util::{BodyExt, Full, Limited, combinators::BoxBody};
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{AUTHORIZATION, CONTENT_LENGTH, HeaderValue, WWW_AUTHENTICATE},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::{
    StreamableHttpServerConfig, StreamableHttpService, async_rw::DEFAULT_MAX_LINE_LENGTH,
    streamable_http_server::session::local::LocalSessionManager,
};
use sctl_api::text;
use sctl_store::{DataDir, private};
use sctl_wire::Key;
use tokio::net::TcpListener;

use crate::{Host, mend::mend, note, server::Server};

const DEFAULT_PORT: u16 = 3333;
/// A session ends after this long with no request and no open stream, and its managed browser with it.
const SESSION_IDLES: Duration = Duration::from_secs(60 * 60);
const PATH: &str = "/mcp";
const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

type Service = StreamableHttpService<Server, LocalSessionManager>;
type Answer = Response<BoxBody<Bytes, Infallible>>;

pub async fn serve(host: Arc<Host>, data_dir: &DataDir) -> io::Result<()> {
    let port = port()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|cause| {
        io::Error::other(format!("cannot listen on 127.0.0.1:{port}: {cause}. Set PORT to a free port"))
    })?;
    let file = data_dir.path().join("mcp.token");
    let token = token(data_dir, &file)
        .map_err(|cause| io::Error::other(format!("cannot keep a token in {}: {cause}", file.display())))?;
    note(format_args!(
        "MCP is served at http://{}{PATH}; its bearer token is in {}",
        listener.local_addr()?,
        file.display()
    ));

    let origins = LOOPBACK.iter().flat_map(|host| ["http", "https"].map(|scheme| format!("{scheme}://{host}:*")));
    let config = StreamableHttpServerConfig::default()
        .with_allowed_origins(origins)
        .with_max_request_body_bytes(DEFAULT_MAX_LINE_LENGTH);
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_IDLES);
    let service = Service::new(move || Ok(Server::new(host.clone())), Arc::new(sessions), config);
    loop {
        // With no file descriptors left, the next try may find one.
        let Ok((stream, _)) = listener.accept().await else {
            tokio::task::yield_now().await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let (service, token) = (service.clone(), token.clone());
        tokio::spawn(async move {
            let answer = service_fn(|request| async { Ok::<_, Infallible>(answer(&service, &token, request).await) });
            let _ = http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), answer).await;
        });
    }
}

async fn answer(service: &Service, token: &Key, request: Request<Incoming>) -> Answer {
    let given = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if !given.is_some_and(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && token.is_spelled(given)) {
        let mut refusal = plain(
            StatusCode::UNAUTHORIZED,
            "Send `Authorization: Bearer <token>`, with mcp.token of sctl's data directory.",
        );
        refusal.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        return refusal;
    }
    if request.uri().path() != PATH {
        return plain(StatusCode::NOT_FOUND, "MCP is served at /mcp.");
    }
    let (mut head, body) = request.into_parts();
    let Ok(body) = Limited::new(body, DEFAULT_MAX_LINE_LENGTH).collect().await else {
        return plain(StatusCode::PAYLOAD_TOO_LARGE, "A request holds 16 MiB at most.");
    };
    let mut body = body.to_bytes().into();
    mend(&mut body);
    head.headers.remove(CONTENT_LENGTH);
    service.handle(Request::from_parts(head, Full::new(Bytes::from(body)))).await
}

fn plain(status: StatusCode, text: &'static str) -> Answer {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    response
}

fn port() -> io::Result<u16> {
    match env::var("PORT").unwrap_or_default().trim() {
        "" => Ok(DEFAULT_PORT),
        given => given.parse().map_err(|_| {
            io::Error::other(format!("PORT is “{}”, and must be a number up to 65535", text::label(given, 40)))
        }),
    }
}

/// It is kept from one run to the next, since it stands in clients' settings.
fn token(data_dir: &DataDir, file: &Path) -> io::Result<Key> {
    private::create_dir(data_dir.path())?;
    match fs::read_to_string(file) {
        Ok(text) => {
            Key::from_hex(&text).ok_or_else(|| io::Error::other("it is not 64 hex digits; delete it for a new one"))
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            let token = Key::generate();
            private::write(file, token.to_hex().as_bytes()).map(|()| token)
        }
        Err(cause) => Err(cause),
    }
}
