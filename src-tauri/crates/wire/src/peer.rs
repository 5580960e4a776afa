//! The daemon's side of the handshake with an extension.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Key, PairingCode, random_hex,
    secret::is_lower_hex,
    socket::{self, MAX_BROWSER_MESSAGE, Socket, SocketError},
};

/// Who the extension says it is. Each kind has its own labels, so a proof for one is none for another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Browser,
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Browser => "sctl-browser-v1/",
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
    peer: Identity,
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
pub struct Proof(Value);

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
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Product {
    pub product: Option<String>,
    pub product_version: Option<String>,
    pub extension_version: Option<String>,
}

/// An authenticated extension that awaits the last step.
pub struct Applicant {
    pub socket: Socket,
    pub capabilities: Capabilities,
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
    if answered != id || !is_lower_hex(&claim.nonce_e, 32) || !is_lower_hex(claim.instance_id(), 16) {
        return Err(SocketError::Malformed);
    }
    Ok(Claim { nonce_d, ..claim })
}

impl Claim {
    pub fn instance_id(&self) -> &str {
        &self.peer.instance_id
    }

    pub fn check(&self, credential: &Credential) -> Option<Proof> {
        let (prefix, id) = (self.peer.kind.prefix(), self.instance_id());
        let (key, mode) = match credential {
            Credential::Pairing(code, _) => (code.mac_key(prefix), "pair-"),
            Credential::Session(key) => (key.clone(), ""),
        };
        if !key.verifies(&[prefix, mode, "ext", id, &self.nonce_d, &self.nonce_e], &self.hmac) {
            return None;
        }
        let mut params = json!({"hmac": key.sign(&[prefix, mode, "daemon", id, &self.nonce_e, &self.nonce_d])});
        if let Credential::Pairing(code, key) = credential {
            params["key"] = json!(code.wrap(prefix, key));
        }
        Some(Proof(params))
    }
}

/// Proves the daemon to the extension, and learns what it can do.
pub async fn greet(socket: Socket, Proof(proof): Proof) -> Result<Applicant, SocketError> {
    #[derive(Deserialize)]
    struct Request {
        id: String,
        method: String,
        params: Capabilities,
    }

    let mut socket = socket::widen(socket, MAX_BROWSER_MESSAGE).await;
    let hello = json!({"daemonVersion": sctl_api::VERSION});
    for (method, params) in [("$session.authenticated", proof), ("$session.hello", hello)] {
        socket::send(&mut socket, &json!({"jsonrpc": "2.0", "method": method, "params": params})).await?;
    }
    match socket::receive(&mut socket).await? {
        Request { id, method, params } if method == "$session.capabilities" => {
            Ok(Applicant { socket, capabilities: params, request: id })
        }
        _ => Err(SocketError::Malformed),
    }
}

impl Applicant {
    pub async fn admit(mut self) -> Result<Socket, SocketError> {
        socket::send(&mut self.socket, &json!({"jsonrpc": "2.0", "id": self.request, "result": {}})).await?;
        Ok(self.socket)
    }

    pub async fn refuse(mut self, message: &str) {
        let error = json!({"jsonrpc": "2.0", "id": self.request, "error": {"code": -32000, "message": message}});
        let _ = socket::send(&mut self.socket, &error).await;
        socket::close(self.socket, socket::CLOSE_GOING_AWAY, "").await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(key: &Key, label: &str) -> Claim {
        let (id, nonce_d, nonce_e) = (random_hex::<16>(), random_hex::<32>(), random_hex::<32>());
        let hmac = key.sign(&["sctl-browser-v1/", label, &id, &nonce_d, &nonce_e]);
        Claim { mode: Mode::Session, peer: Identity { kind: Kind::Browser, instance_id: id }, nonce_e, hmac, nonce_d }
    }

    #[test]
    fn a_proof_holds_for_one_key_label_instance_and_challenge() {
        let key = Key::generate();
        let session = Credential::Session(key.clone());
        assert!(claim(&key, "ext").check(&session).is_some());
        assert!(claim(&Key::generate(), "ext").check(&session).is_none());
        assert!(claim(&key, "daemon").check(&session).is_none());
        assert!(Claim { nonce_d: random_hex::<32>(), ..claim(&key, "ext") }.check(&session).is_none());
        let other = Identity { kind: Kind::Browser, instance_id: random_hex::<16>() };
        assert!(Claim { peer: other, ..claim(&key, "ext") }.check(&session).is_none());
    }

    #[test]
    fn only_the_right_code_gets_a_key() {
        let code = PairingCode::generate();
        let claim = claim(&code.mac_key("sctl-browser-v1/"), "pair-ext");
        let Proof(proof) = claim.check(&Credential::Pairing(code, Key::generate())).unwrap();
        assert_eq!(proof["key"]["ciphertext"].as_str().unwrap().len(), 64);
        assert!(claim.check(&Credential::Pairing(PairingCode::generate(), Key::generate())).is_none());
    }
}
