use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json, value::to_raw_value};

use super::state::State;

const FRAMES: [&str; 3] = ["main", "child", "grandchild"];

fn tell(state: &mut State, method: &str, params: Value) {
    state.apply(None, method, &to_raw_value(&params).unwrap());
}

fn commit(state: &mut State, depth: usize) {
    let parent = depth.checked_sub(1).map(|depth| FRAMES[depth]);
    let frame = json!({"id": FRAMES[depth], "parentId": parent, "loaderId": "1", "url": "http://a.test/"});
    tell(state, "Page.frameNavigated", json!({"frame": frame}));
}

#[test]
fn a_flood_leaves_little_behind() {
    let mut state = State::default();
    commit(&mut state, 0);
    for n in 0..10_000 {
        let (request, frame) = (n.to_string(), format!("frame{n}"));
        tell(
            &mut state,
            "Network.requestWillBeSent",
            json!({"requestId": request, "frameId": "main", "type": "Fetch"}),
        );
        tell(&mut state, "Page.frameAttached", json!({"frameId": frame, "parentFrameId": "main"}));
        tell(&mut state, "Page.frameDetached", json!({"frameId": frame, "reason": "remove"}));
        state.download_began(n, "http://a.test/file", "");
    }
    assert_eq!((state.frames.len(), state.seen.requests.len(), state.seen.downloads.len()), (1, 2_000, 17));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_ref_lives_exactly_as_long_as_its_document(steps in prop::collection::vec((0..4, 0..3usize), 0..40)) {
        let mut state = State::default();
        commit(&mut state, 0);
        // For each ref, by number: its frame's depth and its element, until it should have expired.
        let mut refs: Vec<Option<(usize, u32)>> = Vec::new();
        for (step, depth) in steps {
            let id = FRAMES[depth];
            let mut expire = || refs.iter_mut().for_each(|given| _ = given.take_if(|(at, _)| *at >= depth));
            match step {
                0 if depth == 0 || state.frames.contains_key(FRAMES[depth - 1]) => {
                    commit(&mut state, depth);
                    expire();
                }
                1 if depth > 0 => {
                    tell(&mut state, "Page.frameDetached", json!({"frameId": id, "reason": "remove"}));
                    expire();
                }
                2 => tell(&mut state, "Page.navigatedWithinDocument", json!({"frameId": id, "url": "http://a.test/#x"})),
                _ => {
                    // Each document numbers its elements from the start.
                    let element = refs.iter().flatten().filter(|(at, _)| *at == depth).count() as u32;
                    if let Some(frame) = state.frames.get_mut(id) {
                        frame.reference(element, || refs.len() as u64);
                        refs.push(Some((depth, element)));
                    }
                }
            }
            for (number, given) in refs.iter().enumerate() {
                prop_assert_eq!(state.find_ref(number as u64), given.map(|(at, element)| (FRAMES[at], element)));
            }
        }
    }
}
