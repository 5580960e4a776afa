//! The standard streams, driven by the reactor where the system allows it, which saves two thread hops a call.

use std::{io, sync::Arc};

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream},
    sync::SetOnce,
};

use crate::mend::mend;

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

const BUFFER_BYTES: usize = 64 * 1024;

/// The client's lines, mended, and stdout. `ended` is set when stdin ends.
pub fn open(ended: Arc<SetOnce<()>>) -> (DuplexStream, Writer) {
    let (stdin, stdout) = streams();
    let (lines, feed) = tokio::io::duplex(BUFFER_BYTES);
    tokio::spawn(async move {
        let _ = pump(stdin, feed).await;
        let _ = ended.set(());
    });
    (lines, stdout)
}

async fn pump(stdin: Reader, mut feed: DuplexStream) -> io::Result<()> {
    let mut stdin = BufReader::with_capacity(BUFFER_BYTES, stdin);
    loop {
        // A longer line passes in pieces, for rmcp to refuse.
        let mut line = Vec::new();
        if (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        mend(&mut line);
        feed.write_all(&line).await?;
    }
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
