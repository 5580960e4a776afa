use proptest::{prelude::*, test_runner::RngSeed};
use sctl_api::ops::debug::Base;
use serde_json::{Value, json};

use super::*;

fn feed(requests: &mut Requests, name: &str, params: &Value) {
    let event = serde_json::from_str(&params.to_string()).unwrap();
    requests.apply(name, None, event, |event| Exchange::new(event, None, Arc::default()));
}

/// The events of a chain of redirects, in Chrome's three streams. A hop that is not on the wire came from the cache.
fn chain(on_wire: &[bool]) -> [VecDeque<(&'static str, Value)>; 3] {
    let mut streams: [VecDeque<_>; 3] = Default::default();
    for (hop, crossed) in on_wire.iter().enumerate() {
        let mut begun = json!({"requestId": "r", "loaderId": "l", "request": {"url": format!("http://{hop}.test/")}});
        if hop > 0 {
            begun["redirectResponse"] = json!({"status": 302});
            begun["redirectHasExtraInfo"] = on_wire[hop - 1].into();
        }
        streams[0].push_back(("requestWillBeSent", begun));
        if *crossed {
            let extra = json!({"requestId": "r", "headers": {"Host": format!("{hop}.test")}});
            streams[1].push_back(("requestWillBeSentExtraInfo", extra.clone()));
            streams[2].push_back(("responseReceivedExtraInfo", extra));
        }
    }
    streams
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn each_hop_gets_its_own_wire_headers_in_any_order_of_arrival(
        on_wire in prop::collection::vec(any::<bool>(), 1..5),
        order in prop::collection::vec(0..3_usize, 0..15),
    ) {
        let (mut requests, mut streams) = (Requests::default(), chain(&on_wire));
        for stream in order.into_iter().chain((0..3).cycle().take(15)) {
            streams[stream].pop_front().into_iter().for_each(|(name, params)| feed(&mut requests, name, &params));
        }
        for (id, crossed) in (1..).zip(on_wire) {
            let details = requests.ring.get(id).unwrap().details(id, Base::default());
            let host = crossed.then(|| format!("{}.test", id - 1));
            prop_assert_eq!(details.request_headers.get("Host"), host.as_ref());
            prop_assert_eq!(details.response_headers.and_then(|mut headers| headers.remove("Host")), host);
            prop_assert_eq!(details.record.redirected_from, (id > 1).then(|| id - 1));
        }
    }
}

#[test]
fn what_is_kept_beside_the_records_is_bounded_too() {
    let mut requests = Requests::default();
    for number in 0..5000 {
        feed(&mut requests, "requestWillBeSent", &json!({"requestId": format!("seen{number}"), "loaderId": "l"}));
        let stray = json!({"requestId": format!("stray{number}"), "headers": {"a": "b".repeat(number * 2)}});
        feed(&mut requests, "requestWillBeSentExtraInfo", &stray);
        assert!(requests.latest.len() <= 2001 && requests.early.len() <= MAX_EARLY);
    }
    assert!(requests.early.iter().map(|wire| wire.headers.len()).sum::<usize>() <= MAX_EARLY_BYTES);
}
