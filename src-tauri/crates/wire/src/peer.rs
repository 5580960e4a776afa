//! The daemon's side of the handshake with an extension.

use std::time::Duration;

use sctl_api::{Error, text};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use crate::{
    Key, PairingCode, random_hex,
    secret::{is_lower_hex, random},
    socket::{self, MAX_BROWSER_MESSAGE, Socket, SocketError},
};

/// An older ScriptCat checks the daemon's proof in the background, and hangs up on a frame that arrives meanwhile. It
/// does not say when it is done.
const LEGACY_CHECK_TIME: Duration = Duration::from_millis(100);
const MAX_EARLY_FRAMES: usize = 64;

/// Who the extension says it is. Each kind has its own labels, so a proof for one is none for another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Browser,
    ScriptCat,
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Browser => "sctl-browser-v1/",
            Self::ScriptCat => "scriptcat-rpc-v1/",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Pairing,
    Session,
}

pub enum Credential {
    /// The code that the extension should know, and the key to hand it.
    Pairing(PairingCode, Key),
    Session(Key),
}

/// An extension's answer to the challenge, not yet checked.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub mode: Mode,
    /// An older ScriptCat gives none.
    peer: Option<Identity>,
    nonce_e: String,
    hmac: String,
    #[serde(skip)]
    nonce_d: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    kind: Kind,
    instance_id: String,
}

/// The daemon's own proof, which only a checked claim yields.
pub struct Proof {
    params: Value,
    kind: Kind,
    is_legacy: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Capabilities {
    pub methods: Vec<String>,
    /// The calls that the extension knows and this browser has no API for.
    pub lacks: Vec<String>,
    pub peer: Product,
    /// Of the running code, if it was loaded from a folder that sctl keeps.
    pub digest: Option<String>,
    /// The code came from the extension's folder, so the person has yet to agree.
    pub offered: bool,
    pub headless: bool,
    /// When the extension first ran in this run of the browser, by the browser's clock.
    pub started_at: sctl_api::Millis,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Product {
    /// A ScriptCat names itself.
    pub name: Option<String>,
    pub product: Option<String>,
    pub product_version: Option<String>,
    pub extension_version: Option<String>,
}

/// An authenticated extension that awaits the last step.
pub struct Applicant {
    pub socket: Socket,
    pub capabilities: Capabilities,
    /// What a ScriptCat sent ahead of its capabilities: answers to requests of an earlier socket.
    pub early: Vec<Utf8Bytes>,
    request: String,
}

pub async fn challenge(socket: &mut Socket) -> Result<Claim, SocketError> {
    #[derive(Deserialize)]
    struct Response {
        id: String,
        result: Claim,
    }

    let (id, nonce_d) = (random_hex::<8>(), random_hex::<32>());
    let request = json!({"jsonrpc": "2.0", "id": id, "method": "$session.authenticate", "params": {"nonceD": nonce_d}});
    socket::send(socket, &request).await?;
    let Response { id: answered, result: claim } = socket::receive(socket).await?;
    if answered != id
        || !is_lower_hex(&claim.nonce_e, 32)
        || claim.instance_id().is_some_and(|id| !is_lower_hex(id, 16))
    {
        return Err(SocketError::Malformed);
    }
    Ok(Claim { nonce_d, ..claim })
}

impl Claim {
    pub fn kind(&self) -> Kind {
        self.peer.as_ref().map_or(Kind::ScriptCat, |peer| peer.kind)
    }

    pub fn instance_id(&self) -> Option<&str> {
        self.peer.as_ref().map(|peer| peer.instance_id.as_str())
    }

    pub fn check(&self, credential: &Credential) -> Option<Proof> {
        let (kind, is_legacy) = (self.kind(), self.peer.is_none());
        let (prefix, id) = (kind.prefix(), self.instance_id().unwrap_or_default());
        let dialect = if kind == Kind::ScriptCat && !is_legacy { "instance-" } else { "" };
        let (key, mode) = match credential {
            Credential::Pairing(code, _) => (code.mac_key(prefix), "pair-"),
            Credential::Session(key) => (key.clone(), ""),
        };
        if !key.verifies(&[prefix, dialect, mode, "ext", id, &self.nonce_d, &self.nonce_e], &self.hmac) {
            return None;
        }
        let mut params =
            json!({"hmac": key.sign(&[prefix, dialect, mode, "daemon", id, &self.nonce_e, &self.nonce_d])});
        if let Credential::Pairing(code, key) = credential {
            params["key"] = json!(code.wrap(prefix, key, random()));
        }
        Some(Proof { params, kind, is_legacy })
    }
}

/// Proves the daemon to the extension, and learns what it can do.
pub async fn greet(socket: Socket, Proof { params, kind, is_legacy }: Proof) -> Result<Applicant, SocketError> {
    #[derive(Deserialize)]
    struct Request {
        id: String,
        method: String,
        params: Capabilities,
    }

    let mut socket = socket::widen(socket, MAX_BROWSER_MESSAGE).await;
    socket::send(&mut socket, &json!({"jsonrpc": "2.0", "method": "$session.authenticated", "params": params})).await?;
    if is_legacy {
        tokio::time::sleep(LEGACY_CHECK_TIME).await;
    }
    let hello = json!({"jsonrpc": "2.0", "method": "$session.hello", "params": {"daemonVersion": sctl_api::VERSION}});
    socket::send(&mut socket, &hello).await?;

    let mut early = Vec::new();
    loop {
        let frame = socket::next_text(&mut socket).await?;
        match serde_json::from_str(&frame) {
            Ok(Request { id, method, mut params }) if method == "$session.capabilities" => {
                let Product { product, product_version, extension_version, .. } = &mut params.peer;
                for said in [product, product_version, extension_version].into_iter().flatten() {
                    *said = text::label(said, 64);
                }
                return Ok(Applicant { socket, capabilities: params, early, request: id });
            }
            _ if kind == Kind::ScriptCat && early.len() < MAX_EARLY_FRAMES => early.push(frame),
            _ => return Err(SocketError::Malformed),
        }
    }
}

impl Applicant {
    pub async fn admit(mut self) -> Result<Socket, SocketError> {
        socket::send(&mut self.socket, &json!({"jsonrpc": "2.0", "id": self.request, "result": {}})).await?;
        Ok(self.socket)
    }

    pub async fn refuse(mut self, why: &Error) {
        let error = json!({"code": -32000, "message": why.message, "data": {"code": why.code}});
        let _ = socket::send(&mut self.socket, &json!({"jsonrpc": "2.0", "id": self.request, "error": error})).await;
        socket::close(self.socket, socket::CLOSE_GOING_AWAY, "").await;
    }
}

#[cfg(test)]
mod tests;
