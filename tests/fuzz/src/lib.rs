//! What `scripts/fuzz` feeds. A target fails by panicking, and says whether its input was accepted.

mod sockets;

use sctl_api::{
    DataKind, Need, catalogue,
    ops::{page::Chord, vault::request::Request},
};
use sctl_flow::Flow;
use sctl_wire::control::ToDaemon;

pub type Target = fn(&[u8]) -> bool;

/// Each has a folder of its name in `seeds`.
pub const TARGETS: [(&str, Target); 7] = [
    ("calls", call),
    ("chords", chord),
    ("flows", flow),
    ("frames", sockets::frames),
    ("handshake", sockets::handshake),
    ("headers", header),
    ("vault", vault),
];

/// A frame of the control channel, and the arguments of whichever operation it names.
fn call(input: &[u8]) -> bool {
    let Ok(ToDaemon::Call { call, .. }) = serde_json::from_slice(input) else { return false };
    let Ok(request) = catalogue::decode(&call.operation, call.arguments) else { return false };
    assert!(!request.needs().is_empty() && !request.intent().is_empty() && !request.timeout().is_zero());
    true
}

fn chord(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    // ControlOrMeta may repeat a modifier on one platform only. Wherever a chord pastes, it needs the clipboard.
    let chords: Vec<_> = [false, true].into_iter().filter_map(|mac| Chord::parse(&text, mac).ok()).collect();
    let request = catalogue::decode("page_press", serde_json::json!({ "key": text }));
    assert_eq!(request.is_ok(), !chords.is_empty());
    let clipboard = request.is_ok_and(|request| request.needs().contains(&Need::Personal(DataKind::Clipboard)));
    assert_eq!(clipboard, chords.iter().any(Chord::pastes));
    !chords.is_empty()
}

fn flow(input: &[u8]) -> bool {
    let Ok((flow, _)) = Flow::load(input) else { return false };
    assert_eq!(Flow::load(flow.to_file().as_bytes()).map(|(again, _)| again).as_ref(), Ok(&flow));
    drop(flow.resolve(&Default::default()));
    true
}

fn header(input: &[u8]) -> bool {
    sctl_scriptcat::Header::parse(&String::from_utf8_lossy(input)).is_ok()
}

fn vault(input: &[u8]) -> bool {
    const NOW: f64 = 1.9e9;
    let mut requests = [false, true].into_iter().filter_map(|recover| Request::parse(input, recover, NOW));
    requests.any(|Request { operation, arguments, .. }| catalogue::decode(operation, arguments).is_ok())
}

#[test]
fn every_seed_is_accepted_and_no_part_of_one_panics() {
    for (name, target) in TARGETS {
        let folder = std::path::Path::new("seeds").join(name);
        let seeds: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
        assert!(!seeds.is_empty(), "{name} has no seeds");
        for path in seeds {
            let seed = std::fs::read(&path).unwrap();
            assert!(target(&seed), "{} is refused", path.display());
            (0..seed.len()).for_each(|end| _ = target(&seed[..end]));
        }
    }
}
