//! The standard streams, driven by the reactor where the system allows it, which saves two thread hops a call.

use std::{io, sync::Arc};

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream, duplex},
    sync::{SetOnce, mpsc},
    task::JoinHandle,
};

use crate::{mend::mend, refusal};

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

const BUFFER_BYTES: usize = 64 * 1024;

/// The client's lines, mended, and where rmcp writes its own. `ended` is set when stdin ends. The task is over once
/// everything is on stdout.
pub fn open(ended: Arc<SetOnce<()>>) -> ((DuplexStream, DuplexStream), JoinHandle<io::Result<()>>) {
    let (stdin, stdout) = streams();
    let ((lines, feed), (replies, written)) = (duplex(BUFFER_BYTES), duplex(BUFFER_BYTES));
    let (refuse, refusals) = mpsc::channel(1);
    tokio::spawn(async move {
        let _ = pump(stdin, feed, refuse).await;
        let _ = ended.set(());
    });
    ((lines, replies), tokio::spawn(drain(written, refusals, stdout)))
}

async fn pump(stdin: Reader, mut feed: DuplexStream, refuse: mpsc::Sender<Value>) -> io::Result<()> {
    let mut stdin = BufReader::with_capacity(BUFFER_BYTES, stdin);
    loop {
        let mut line = Vec::new();
        let refusal = match (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line).await? {
            0 => return Ok(()),
            DEFAULT_MAX_LINE_LENGTH if !line.ends_with(b"\n") => {
                Some(refusal::of_oversized(&line, &skip(&mut stdin).await?))
            }
            _ => {
                mend(&mut line);
                refusal::of_unreadable(&line)
            }
        };
        match refusal {
            Some(refusal) => refuse.send(refusal).await.map_err(io::Error::other)?,
            None => feed.write_all(&line).await?,
        }
    }
}

/// Reads the rest of a line, and gives its end.
async fn skip(stdin: &mut BufReader<Reader>) -> io::Result<Vec<u8>> {
    let mut tail = Vec::new();
    while !tail.ends_with(b"\n") {
        tail.drain(..tail.len().saturating_sub(refusal::TAIL_BYTES));
        if (&mut *stdin).take(BUFFER_BYTES as u64).read_until(b'\n', &mut tail).await? == 0 {
            break;
        }
    }
    Ok(tail)
}

/// Writes refusals between rmcp's lines.
async fn drain(written: DuplexStream, mut refusals: mpsc::Receiver<Value>, mut stdout: Writer) -> io::Result<()> {
    let mut written = BufReader::with_capacity(BUFFER_BYTES, written);
    let mut between_lines = true;
    loop {
        tokio::select! {
            biased;
            Some(refusal) = refusals.recv(), if between_lines => stdout.write_all(format!("{refusal}\n").as_bytes()).await?,
            bytes = written.fill_buf() => {
                let bytes @ [.., last] = bytes? else { return Ok(()) };
                between_lines = *last == b'\n';
                stdout.write_all(bytes).await?;
                let count = bytes.len();
                written.consume(count);
            }
        }
        stdout.flush().await?;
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
