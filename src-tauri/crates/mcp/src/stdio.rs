//! The standard streams, driven by the reactor where the system allows it, which saves two thread hops a call.

use std::{
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    sync::SetOnce,
};

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// `ended` is set when stdin ends.
pub fn open(ended: Arc<SetOnce<()>>) -> (Input, Writer) {
    let (reader, writer) = streams();
    (Input { reader, ended }, writer)
}

fn streams() -> (Reader, Writer) {
    // Node and Electron, and so most clients, hand a child sockets. rmcp has a fast path for pipes only.
    #[cfg(unix)]
    if let Some((reader, writer)) = sockets() {
        return (Box::new(reader), Box::new(writer));
    }
    let (reader, writer) = rmcp::transport::io::stdio_pipes();
    (Box::new(reader), Box::new(writer))
}

#[cfg(unix)]
fn sockets() -> Option<(tokio::net::UnixStream, tokio::net::UnixStream)> {
    use std::os::{
        fd::{AsFd, BorrowedFd},
        unix::net::UnixStream,
    };

    let socket = |fd: BorrowedFd<'_>| {
        Some(UnixStream::from(fd.try_clone_to_owned().ok()?)).filter(|socket| socket.local_addr().is_ok())
    };
    let register = |socket: UnixStream| {
        socket.set_nonblocking(true).ok()?;
        tokio::net::UnixStream::from_std(socket).ok()
    };
    let (reader, writer) = (socket(io::stdin().as_fd())?, socket(io::stdout().as_fd())?);
    Some((register(reader)?, register(writer)?))
}

pub struct Input {
    reader: Reader,
    ended: Arc<SetOnce<()>>,
}

impl AsyncRead for Input {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let read = ready!(Pin::new(&mut self.reader).poll_read(cx, buffer));
        if room > 0 && buffer.remaining() == room {
            let _ = self.ended.set(());
        }
        Poll::Ready(read)
    }
}
