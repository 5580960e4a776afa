//! Both sides prove that they hold the control token, without showing it.

use std::path::{Path, PathBuf};

use sctl_api::Interface;
use serde::{Deserialize, Serialize};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::tungstenite::{
    Error as WsError,
    error::ProtocolError::{HandshakeIncomplete, ResetWithoutClosingHandshake},
};

use crate::{
    Key, ListenAddress, random_hex,
    socket::{self, CLOSE_REFUSED, HANDSHAKE_TIME, MAX_BROWSER_MESSAGE, MAX_CONTROL_MESSAGE, Socket, SocketError},
};

const CLIENT_LABEL: &str = "sctl-control-v1/client";
const DAEMON_LABEL: &str = "sctl-control-v1/daemon";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ConnectError {
    #[error(
        "sctl is not running (the daemon at {0} is unreachable). Start the sctl app, or `sctl serve` where there is \
         no desktop, and try again"
    )]
    NotRunning(ListenAddress),
    #[error(
        "the daemon at {address} does not accept the control token of {}, so it uses another data directory. Give \
         both the same --data-dir or SCTL_DATA_DIR",
        data_dir.display()
    )]
    TokenRefused { address: ListenAddress, data_dir: PathBuf },
    #[error(
        "another program, not sctl, listens on {0}. Stop it, or give sctl and its clients another --listen-address"
    )]
    NotSctl(ListenAddress),
}

/// What a client says of itself.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Visitor {
    pub interface: Interface,
    /// The same for all connections of one client process.
    pub session: String,
    pub client: String,
    /// The daemon's `host:port`, as the client has reached it.
    #[serde(default)]
    pub reached_at: String,
    #[serde(default)]
    pub agent: super::Agent,
}

#[derive(Serialize, Deserialize)]
struct Challenge {
    sctl: String,
    nonce: String,
}

#[derive(Serialize, Deserialize)]
struct Response {
    nonce: String,
    hmac: String,
    #[serde(flatten)]
    visitor: Visitor,
}

#[derive(Serialize, Deserialize)]
struct Confirmation {
    hmac: String,
}

/// The daemon's side. `None` is a client without the token.
pub async fn admit(mut socket: Socket, token: &Key) -> Result<Option<(Socket, Visitor)>, SocketError> {
    let nonce = random_hex::<32>();
    socket::send(&mut socket, &Challenge { sctl: sctl_api::VERSION.into(), nonce: nonce.clone() }).await?;
    let response: Response = socket::receive(&mut socket).await?;
    if !token.verifies(&[CLIENT_LABEL, &nonce, &response.nonce], &response.hmac) {
        socket::close(socket, CLOSE_REFUSED, "").await;
        return Ok(None);
    }
    let mut socket = socket::widen(socket, MAX_CONTROL_MESSAGE).await;
    socket::send(&mut socket, &Confirmation { hmac: token.sign(&[DAEMON_LABEL, &response.nonce, &nonce]) }).await?;
    Ok(Some((socket, response.visitor)))
}

pub(super) async fn connect(
    address: &ListenAddress,
    token_file: &Path,
    visitor: Visitor,
) -> Result<Socket, ConnectError> {
    let Ok(Ok(stream)) = timeout(HANDSHAKE_TIME, TcpStream::connect(address.local().parts())).await else {
        return Err(ConnectError::NotRunning(address.clone()));
    };
    match timeout(HANDSHAKE_TIME, prove(stream, token_file, visitor)).await {
        Ok(Ok(socket)) => Ok(socket),
        Ok(Err(SocketError::Closed(Some(CLOSE_REFUSED)))) => Err(ConnectError::TokenRefused {
            address: address.clone(),
            data_dir: token_file.parent().unwrap_or(token_file).into(),
        }),
        // Such as a daemon that ends at this moment.
        Ok(Err(SocketError::Broken(
            WsError::Io(_) | WsError::Protocol(HandshakeIncomplete | ResetWithoutClosingHandshake),
        ))) => Err(ConnectError::NotRunning(address.clone())),
        Ok(Err(_)) | Err(_) => Err(ConnectError::NotSctl(address.clone())),
    }
}

async fn prove(stream: TcpStream, token_file: &Path, visitor: Visitor) -> Result<Socket, SocketError> {
    // The listener takes only an IP literal or localhost as Host.
    let peer = stream.set_nodelay(true).and(stream.peer_addr()).map_err(|_| SocketError::Closed(None))?;
    let transport: Box<dyn socket::Transport> = Box::new(stream);
    let config = Some(socket::config(MAX_BROWSER_MESSAGE));
    let url = format!("ws://{peer}{}", super::PATH);
    let (mut socket, _) = tokio_tungstenite::client_async_with_config(url, transport, config).await?;
    let challenge: Challenge = socket::receive(&mut socket).await?;

    // Read only now: a starting daemon writes it between binding the port and answering. With none, a random token
    // gets the same refusal as a wrong one.
    let token = std::fs::read_to_string(token_file).ok().and_then(|text| Key::from_hex(&text));
    let token = token.unwrap_or_else(Key::generate);
    let nonce = random_hex::<32>();
    let visitor = Visitor { reached_at: peer.to_string(), ..visitor };
    let hmac = token.sign(&[CLIENT_LABEL, &challenge.nonce, &nonce]);
    socket::send(&mut socket, &Response { nonce: nonce.clone(), hmac, visitor }).await?;
    let confirmation: Confirmation = socket::receive(&mut socket).await?;
    match token.verifies(&[DAEMON_LABEL, &nonce, &challenge.nonce], &confirmation.hmac) {
        true => Ok(socket),
        false => Err(SocketError::Malformed),
    }
}
