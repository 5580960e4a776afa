//! Targets that read a WebSocket. Each line of the input is a frame.

use futures_util::{SinkExt, StreamExt};
use sctl_browser::relay::Relay;
use sctl_wire::{
    Key, PairingCode, control,
    peer::{self, Credential},
    socket::{self, Socket},
};
use serde_json::Value;
use tokio_tungstenite::{WebSocketStream, tungstenite::protocol::Role};

/// What a stranger may say, on either door.
pub fn handshake(input: &[u8]) -> bool {
    let admitted = converse(input, true, async |socket| control::admit(socket, &Key::generate()).await);
    assert!(!matches!(admitted, Ok(Some(_))), "a stranger was admitted");
    let claim = converse(input, true, async |mut socket| peer::challenge(&mut socket).await);
    for credential in
        [Credential::Session(Key::generate()), Credential::Pairing(PairingCode::generate(), Key::generate())]
    {
        assert!(claim.iter().all(|claim| claim.check(&credential).is_none()), "a stranger's proof held");
    }
    admitted.is_ok() || claim.is_ok()
}

/// What a paired extension may say. It is accepted if the daemon is given notice of anything.
pub fn frames(input: &[u8]) -> bool {
    let mut noticed = false;
    converse(input, false, async |socket| Relay::new(Vec::new(), Vec::new()).run(socket, |_| noticed = true).await);
    noticed
}

/// After a challenge, `$ID` in the input stands for its ID.
fn converse<T>(input: &[u8], challenged: bool, daemon: impl AsyncFnOnce(Socket) -> T) -> T {
    let (near, far) = tokio::io::duplex(1 << 20);
    let speak = async {
        let mut socket = WebSocketStream::from_raw_socket(far, Role::Client, None).await;
        let mut text = String::from_utf8_lossy(input).into_owned();
        if challenged {
            let challenge: Value = serde_json::from_slice(&socket.next().await?.ok()?.into_data()).ok()?;
            text = text.replace("$ID", challenge["id"].as_str().unwrap_or_default());
        }
        for line in text.lines() {
            socket.send(line.into()).await.ok()?;
        }
        socket.close(None).await.ok()?;
        Some(socket)
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime starts");
    runtime.block_on(async { tokio::join!(async { daemon(socket::serve(near).await).await }, speak).0 })
}
