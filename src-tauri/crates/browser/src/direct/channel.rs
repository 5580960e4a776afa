//! What carries CDP's messages.

use futures_util::{SinkExt, StreamExt};
use sctl_api::text::replace_lone_surrogates;
use sctl_wire::socket::{self, Socket};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::mpsc::UnboundedReceiver,
};

const BUFFER_BYTES: usize = 64 * 1024;

pub(crate) enum Channel {
    /// `--remote-debugging-pipe`, on which a zero byte ends each message.
    Pipe(Box<dyn AsyncRead + Send + Unpin>, Box<dyn AsyncWrite + Send + Unpin>),
    Socket(Box<Socket>),
}

impl Channel {
    /// Returns when either direction ends.
    pub async fn carry(self, mut queued: UnboundedReceiver<String>, mut receive: impl FnMut(&[u8])) {
        let mut receive = |message: &mut [u8]| {
            replace_lone_surrogates(message);
            receive(message);
        };
        match self {
            Self::Pipe(reader, mut writer) => {
                let write = async {
                    let mut batch = Vec::new();
                    while queued.recv_many(&mut batch, usize::MAX).await > 0 {
                        let bytes = std::mem::take(&mut batch).join("\0") + "\0";
                        writer.write_all(bytes.as_bytes()).await?;
                        writer.flush().await?;
                    }
                    std::io::Result::Ok(())
                };
                let read = async {
                    let mut reader = BufReader::with_capacity(BUFFER_BYTES, reader);
                    let mut message = Vec::new();
                    while reader.read_until(0, &mut message).await.is_ok() && message.pop() == Some(0) {
                        receive(&mut message);
                        message.clear();
                        message.shrink_to(BUFFER_BYTES);
                    }
                };
                tokio::select! {
                    _ = write => {}
                    () = read => {}
                }
            }
            Self::Socket(socket) => {
                let (mut sink, mut frames) = (*socket).split();
                let write = async {
                    while let Some(message) = queued.recv().await
                        && sink.send(message.into()).await.is_ok()
                    {}
                };
                let read = async {
                    while let Ok(text) = socket::next_text(&mut frames).await {
                        receive(&mut text.as_bytes().to_vec());
                    }
                };
                tokio::select! {
                    () = write => {}
                    () = read => {}
                }
            }
        }
    }
}
