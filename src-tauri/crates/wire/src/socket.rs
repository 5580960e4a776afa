//! JSON text frames on a WebSocket, with a small size limit until the other side has proved itself.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        protocol::{CloseFrame, Role, WebSocketConfig},
    },
};

pub const HANDSHAKE_TIME: Duration = Duration::from_secs(5);
pub const MAX_HANDSHAKE_MESSAGE: usize = 16 * 1024;
pub const MAX_CONTROL_MESSAGE: usize = 16 * 1024 * 1024;
pub const MAX_BROWSER_MESSAGE: usize = 64 * 1024 * 1024;

/// The other side's proof was wrong.
pub const CLOSE_REFUSED: u16 = 1008;
pub const CLOSE_TRY_LATER: u16 = 1013;
pub const CLOSE_GOING_AWAY: u16 = 1001;

pub trait Transport: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Transport for T {}

pub type Socket = WebSocketStream<Box<dyn Transport>>;

#[derive(Debug, thiserror::Error)]
pub enum SocketError {
    #[error("the connection was closed")]
    Closed(Option<u16>),
    #[error("a frame was not understood")]
    Malformed,
    #[error("the connection failed: {0}")]
    Broken(#[from] tungstenite::Error),
}

pub(crate) fn config(max_message: usize) -> WebSocketConfig {
    WebSocketConfig::default()
        // The buffer is zeroed before each read, so a large one slows every small message.
        .read_buffer_size(32 * 1024)
        .max_message_size(Some(max_message))
        .max_frame_size(Some(max_message))
}

/// The daemon's end of an upgraded connection.
pub async fn serve(transport: impl Transport) -> Socket {
    Socket::from_raw_socket(Box::new(transport), Role::Server, Some(config(MAX_HANDSHAKE_MESSAGE))).await
}

/// Raises the daemon's size limit. Call it while the other side awaits an answer, since buffered input is dropped.
pub async fn widen(socket: Socket, max_message: usize) -> Socket {
    Socket::from_raw_socket(socket.into_inner(), Role::Server, Some(config(max_message))).await
}

pub fn frame(message: &impl Serialize) -> Message {
    Message::text(serde_json::to_string(message).expect("frames have string keys and serialize"))
}

pub(crate) async fn send(socket: &mut Socket, message: &impl Serialize) -> Result<(), SocketError> {
    Ok(socket.send(frame(message)).await?)
}

/// The next text frame. It is cancel-safe.
pub async fn next_text<S>(frames: &mut S) -> Result<tungstenite::Utf8Bytes, SocketError>
where
    S: StreamExt<Item = Result<Message, tungstenite::Error>> + Unpin,
{
    loop {
        return match frames.next().await.ok_or(SocketError::Closed(None))?? {
            Message::Text(text) => Ok(text),
            Message::Close(frame) => Err(SocketError::Closed(frame.map(|frame| frame.code.into()))),
            Message::Ping(_) | Message::Pong(_) => continue,
            Message::Binary(_) | Message::Frame(_) => Err(SocketError::Malformed),
        };
    }
}

pub async fn receive<T: DeserializeOwned>(
    frames: &mut (impl StreamExt<Item = Result<Message, tungstenite::Error>> + Unpin),
) -> Result<T, SocketError> {
    serde_json::from_str(&next_text(frames).await?).map_err(|_| SocketError::Malformed)
}

/// Says goodbye, if the other side still listens.
pub async fn close(mut socket: Socket, code: u16, reason: &str) {
    // A control frame holds 125 bytes, two of them the code.
    let reason = &reason[..reason.floor_char_boundary(123)];
    let frame = CloseFrame { code: code.into(), reason: reason.into() };
    let _ = tokio::time::timeout(Duration::from_secs(1), socket.close(Some(frame))).await;
}
