use super::*;

fn claim(key: &Key, label: &str) -> Claim {
    let (id, nonce_d, nonce_e) = (random_hex::<16>(), random_hex::<32>(), random_hex::<32>());
    let hmac = key.sign(&["sctl-browser-v1/", label, &id, &nonce_d, &nonce_e]);
    Claim { mode: Mode::Session, peer: Some(Identity { kind: Kind::Browser, instance_id: id }), nonce_e, hmac, nonce_d }
}

#[test]
fn a_proof_holds_for_one_key_label_kind_instance_and_challenge() {
    let key = Key::generate();
    let session = Credential::Session(key.clone());
    assert!(claim(&key, "ext").check(&session).is_some());
    assert!(claim(&Key::generate(), "ext").check(&session).is_none());
    assert!(claim(&key, "daemon").check(&session).is_none());
    assert!(Claim { nonce_d: random_hex::<32>(), ..claim(&key, "ext") }.check(&session).is_none());
    let other = Identity { kind: Kind::Browser, instance_id: random_hex::<16>() };
    assert!(Claim { peer: Some(other), ..claim(&key, "ext") }.check(&session).is_none());
    let mut disguised = claim(&key, "ext");
    disguised.peer.as_mut().unwrap().kind = Kind::ScriptCat;
    assert!(disguised.check(&session).is_none());
}

#[test]
fn only_the_right_code_gets_a_key() {
    let code = PairingCode::generate();
    let claim = claim(&code.mac_key("sctl-browser-v1/"), "pair-ext");
    let proof = claim.check(&Credential::Pairing(code, Key::generate())).unwrap();
    assert_eq!(proof.params["key"]["ciphertext"].as_str().unwrap().len(), 64);
    assert!(claim.check(&Credential::Pairing(PairingCode::generate(), Key::generate())).is_none());
}

/// The vectors for what only ScriptCat computes are checked against the stand-in, beside the file.
fn vectors(group: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../../../../tests/scriptcat/vectors.json")).unwrap();
    let group = all[group].as_array().unwrap().clone();
    assert!(!group.is_empty());
    group
}

fn code(shown: &Value) -> PairingCode {
    PairingCode(shown.as_str().unwrap().replace('-', "").as_bytes().try_into().unwrap())
}

fn key(hex: &Value) -> Key {
    Key::from_hex(hex.as_str().unwrap()).unwrap()
}

#[test]
fn scriptcats_keys_are_derived_and_wrapped_as_recorded() {
    let prefix = Kind::ScriptCat.prefix();
    for vector in vectors("kdf") {
        assert_eq!(code(&vector["code"]).reveal(), vector["code"]);
        assert_eq!(code(&vector["code"]).mac_key(prefix), key(&vector["macKeyHex"]));
        assert_eq!(code(&vector["code"]).derive(prefix, "pair-enc"), key(&vector["encKeyHex"]));
    }
    for vector in vectors("keyWrap") {
        let derived = vectors("kdf").into_iter().find(|kdf| kdf["encKeyHex"] == vector["encKeyHex"]).unwrap();
        let iv = hex::decode(vector["ivHex"].as_str().unwrap()).unwrap().try_into().unwrap();
        let wrapped = code(&derived["code"]).wrap(prefix, &key(&vector["longTermKeyHex"]), iv);
        assert_eq!(json!(wrapped), json!({"ciphertext": vector["ciphertext"], "iv": vector["iv"]}));
    }
}

#[test]
fn scriptcats_handshakes_go_as_recorded_in_both_dialects() {
    for vector in vectors("handshakes") {
        let peer = vector.get("instanceId").map(|id| json!({"kind": "scriptcat", "instanceId": id}));
        let answer =
            json!({"mode": vector["mode"], "nonceE": vector["nonceE"], "hmac": vector["extHmac"], "peer": peer});
        let claim = Claim { nonce_d: vector["nonceD"].as_str().unwrap().into(), ..Claim::deserialize(answer).unwrap() };
        let credential = match claim.mode {
            Mode::Pairing => Credential::Pairing(code(&vector["code"]), Key::generate()),
            Mode::Session => Credential::Session(key(&vector["macKeyHex"])),
        };
        assert_eq!(claim.check(&credential).unwrap().params["hmac"], vector["daemonHmac"], "{}", vector["name"]);
    }
}
