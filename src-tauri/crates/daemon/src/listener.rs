//! The one port: its checks, and the little that it spends on whoever has not proved themselves.

use std::{collections::VecDeque, convert::Infallible, net::IpAddr, sync::Arc, time::Duration};

use hyper::{
    HeaderMap, Request, Response, StatusCode,
    body::Incoming,
    header::{self, HeaderValue},
    http::uri::Authority,
    server::conn::http1,
    service::service_fn,
    upgrade::OnUpgrade,
};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use sctl_api::text;
use sctl_wire::{
    control::Visitor,
    socket::{self, HANDSHAKE_TIME, MAX_HANDSHAKE_MESSAGE, Socket},
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::oneshot,
    task::JoinSet,
};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use crate::{
    control,
    endpoints::{Visit, door},
    extension,
    hub::Hub,
    security::Incident,
};

const MAX_STRANGERS: usize = 64;
const EXTENSION_SCHEMES: [&str; 3] = ["chrome-extension://", "moz-extension://", "safari-web-extension://"];

enum Door {
    Control,
    Cdp(Box<Visit>),
    Extension { origin: Option<String> },
}

enum Guest {
    Control(Box<(Socket, Visitor)>),
    Extension(Box<extension::Arrival>),
    Cdp(Box<Visit>, Box<Socket>),
}

pub async fn run(hub: Arc<Hub>, listener: TcpListener) {
    let mut connections = JoinSet::new();
    // Dropping a sender ends its connection. The oldest goes, so silent connections cannot keep a browser out.
    let mut strangers: VecDeque<oneshot::Sender<()>> = VecDeque::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => {
                    strangers.retain(|stranger| !stranger.is_closed());
                    if strangers.len() == MAX_STRANGERS {
                        strangers.pop_front();
                    }
                    let (keep, evicted) = oneshot::channel();
                    strangers.push_back(keep);
                    connections.spawn(connection(hub.clone(), stream, evicted));
                }
                Err(cause) => {
                    // Such as running out of file handles, which only time mends.
                    tracing::warn!("a connection could not be accepted: {cause}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
            Some(_) = connections.join_next() => {}
        }
    }
}

async fn connection(hub: Arc<Hub>, stream: TcpStream, evicted: oneshot::Receiver<()>) {
    let guest = tokio::select! {
        guest = tokio::time::timeout(HANDSHAKE_TIME, authenticate(&hub, stream)) => guest.ok().flatten(),
        _ = evicted => None,
    };
    match guest {
        Some(Guest::Control(guest)) => control::serve(&hub, guest.0, guest.1).await,
        Some(Guest::Extension(arrival)) => extension::serve(&hub, *arrival).await,
        Some(Guest::Cdp(visit, socket)) => visit.serve(*socket).await,
        None => {}
    }
}

async fn authenticate(hub: &Arc<Hub>, stream: TcpStream) -> Option<Guest> {
    stream.set_nodelay(true).ok()?;
    let upgrade = Mutex::new(None);
    let service = service_fn(|request| async { Ok::<_, Infallible>(respond(hub, request, &upgrade).await) });
    let http =
        http1::Builder::new().max_buf_size(MAX_HANDSHAKE_MESSAGE).serve_connection(TokioIo::new(stream), service);
    http.with_upgrades().await.ok()?;
    let (door, upgrade) = upgrade.into_inner()?;
    let socket = socket::serve(TokioIo::new(upgrade.await.ok()?)).await;
    match door {
        Door::Extension { origin } => {
            Some(Guest::Extension(extension::authenticate(hub, socket, origin).await?.into()))
        }
        Door::Cdp(visit) => Some(Guest::Cdp(visit, socket.into())),
        Door::Control => {
            let guest = sctl_wire::control::admit(socket, &hub.token).await.ok()?;
            if guest.is_none() {
                hub.report(Incident::HandshakeFailed, None, "a client did not hold the control token").await;
            }
            Some(Guest::Control(guest?.into()))
        }
    }
}

async fn respond(
    hub: &Arc<Hub>,
    request: Request<Incoming>,
    upgrade: &Mutex<Option<(Door, OnUpgrade)>>,
) -> Response<String> {
    let is_control = request.uri().path() == sctl_wire::control::PATH;
    let is_cdp = request.uri().path().starts_with(door::PATH);
    if let Err(reason) = check(request.headers(), is_control || is_cdp) {
        hub.report(Incident::OriginRejected, None, &reason).await;
        return refusal(StatusCode::FORBIDDEN);
    }
    if is_cdp {
        let (response, visit) = door::respond(hub, &request).await;
        *upgrade.lock() = visit.map(|visit| (Door::Cdp(visit.into()), hyper::upgrade::on(request)));
        return response;
    }
    let door = match request.uri().path() {
        "/" => Door::Extension { origin: origin(request.headers()) },
        _ if is_control => Door::Control,
        _ => return refusal(StatusCode::NOT_FOUND),
    };
    let Ok(response) = create_response_with_body(&request, String::new) else {
        return refusal(StatusCode::UPGRADE_REQUIRED);
    };
    *upgrade.lock() = Some((door, hyper::upgrade::on(request)));
    response
}

/// A web page reaches loopback under its own origin, or under its own host name by DNS rebinding.
fn check(headers: &HeaderMap, for_programs: bool) -> Result<(), String> {
    let authority = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = authority.as_ref().map_or("", Authority::host);
    if !host.eq_ignore_ascii_case("localhost") && host.trim_matches(['[', ']']).parse::<IpAddr>().is_err() {
        return Err(format!("the host name “{}” is not this computer's", text::label(host, 80)));
    }
    match origin(headers) {
        Some(origin) if for_programs || !EXTENSION_SCHEMES.iter().any(|scheme| origin.starts_with(scheme)) => {
            Err(format!("it came from the page “{}”", text::label(&origin, 80)))
        }
        _ => Ok(()),
    }
}

fn origin(headers: &HeaderMap) -> Option<String> {
    headers.get(header::ORIGIN).map(|origin| String::from_utf8_lossy(origin.as_bytes()).into_owned())
}

pub fn refusal(status: StatusCode) -> Response<String> {
    let mut response = Response::new(String::new());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    response
}
