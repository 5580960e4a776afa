use proptest::{prelude::*, test_runner::RngSeed};
use sctl_api::ops::{
    flow::{Action, Step},
    page::{ActionResult, Label},
};
use serde_json::json;

use crate::{
    Flow, fold,
    label::is_telling,
    outline::{Census, Fact, GROUP, Outline, TEXT},
    record,
    vars::Vars,
};

fn outline(nodes: impl IntoIterator<Item = (usize, &'static str, String)>) -> Outline {
    let fact = |(id, (depth, role, name)): (u32, (usize, &str, String))| Fact {
        depth,
        role: role.into(),
        name,
        element: Some((0, id)),
        actionable: matches!(role, "button" | "link" | "textbox"),
        ..Fact::default()
    };
    Outline::new((0..).zip(nodes).map(fact))
}

fn node() -> impl Strategy<Value = (usize, &'static str, String)> {
    let roles = [GROUP, TEXT, "heading", "listitem", "row", "cell", "button", "link", "textbox"];
    (0..4usize, prop::sample::select(roles.to_vec()), "(add|mug|cap|add mug|)")
}

#[test]
fn prices_and_single_characters_are_no_landmarks() {
    for text in ["$5", "rs. 1,200", "eur 3.50", "£ 9", "12", "x", "--"] {
        assert!(!is_telling(text), "{text}");
    }
    for text in ["$5 off", "1.2.3", "マグ", "ok"] {
        assert!(is_telling(text), "{text}");
    }
}

#[test]
fn expectations_leave_out_what_would_not_come_again() {
    let cases = [
        ("https://a.test/orders/8812?t=1", "", None, Some("/orders/"), None),
        ("https://a.test/#/inbox/3", "", None, Some("/inbox/"), None),
        ("https://a.test/", "Inbox (3)", None, None, Some("Inbox")),
        ("https://a.test/cart", "", Some("+ text: Hello there\n+ alert: Saved at 10:41"), None, Some("Saved at")),
        ("https://a.test/cart", "", Some("+ text: Items: 2\n+ text: Saving…\n- text: Items: 1"), Some("/cart"), None),
    ];
    for (url, title, changes, expect_url, expect_text) in cases {
        let from = "https://a.test/cart";
        let (title, changes) = (title.into(), changes.map(Into::into));
        let result =
            ActionResult { url: url.into(), title, navigated: url != from, changes, ..ActionResult::default() };
        let mut step = Step { action: Action::Click, ..Step::default() };
        record::expect(&mut step, from, &result);
        assert_eq!((step.expect_url.as_deref(), step.expect_text.as_deref()), (expect_url, expect_text), "{url}");
    }
}

#[test]
fn a_huge_list_binds() {
    let row = |n: usize| [(0, "listitem", String::new()), (1, TEXT, format!("Item {n}.")), (1, "button", "Add".into())];
    let page = outline((0..30_000).flat_map(row));
    let bound = page.bind(Action::Click, Label { name: "Add", role: None, near: Some("Item 29999.") });
    assert_eq!(bound.unwrap().element, (0, 89_999));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

    #[test]
    fn folding_twice_is_folding_once(text in "[a-zA-ZΣσς \t\u{a0}\u{ad}\u{200b}\u{e001}İß]{0,12}") {
        prop_assert_eq!(fold(&fold(&text)), fold(&text));
    }

    #[test]
    fn near_never_reaches_another_card(cards in prop::collection::vec((any::<bool>(), any::<bool>()), 2..6), titled: bool) {
        let mut nodes = Vec::new();
        let mut buttons = Vec::new();
        for (index, (in_stock, button_first)) in cards.iter().enumerate() {
            let title = (1, if titled { "heading" } else { TEXT }, format!("Product {index}"));
            let offer = if *in_stock { (1, "button", "Add".into()) } else { (1, TEXT, "Sold out".into()) };
            buttons.push(in_stock.then_some((0, nodes.len() as u32 + if *button_first { 1 } else { 2 })));
            nodes.push((0, GROUP, "div card".into()));
            nodes.extend(if *button_first { [offer, title] } else { [title, offer] });
        }
        let page = outline(nodes);
        for (index, button) in buttons.into_iter().enumerate() {
            let label = Label { name: "Add", role: None, near: Some(&format!("Product {index}")) };
            prop_assert_eq!(page.bind(Action::Click, label).ok().map(|bound| bound.element), button);
        }
    }

    #[test]
    fn a_label_made_for_an_element_binds_to_it(nodes in prop::collection::vec(node(), 1..24)) {
        let (count, page) = (nodes.len() as u32, outline(nodes));
        for (id, action) in (0..count).flat_map(|id| [(id, Action::Click), (id, Action::Fill)]) {
            let Some(naming) = page.name(action, (0, id), &Census::default()) else { continue };
            let label = Label { name: &naming.name, role: naming.role.as_deref(), near: naming.near.as_deref() };
            prop_assert_eq!(page.bind(action, label).unwrap().element, (0, id));
        }
    }

    #[test]
    fn a_written_flow_loads_as_it_was(name in "\\PC{1,8}", text in ".{1,20}", dy in -1e6..1e6f64) {
        let steps = json!([{"action": "scroll", "name": name, "dy": dy.round()}, {"action": "fill", "name": name, "text": text}]);
        let flow = Flow { name: "x".into(), steps: serde_json::from_value(steps).unwrap(), ..Flow::default() };
        prop_assert_eq!(Flow::load(flow.to_file().as_bytes()).unwrap().0, flow);
    }

    #[test]
    fn a_damaged_file_loads_or_is_placed(at in 0..80usize, byte: u8) {
        let mut file = br#"{"version": 1, "name": "x", "steps": [{"action": "press", "key": "Enter"}]}"#.to_vec();
        file.insert(at.min(file.len()), byte);
        prop_assert!(Flow::load(&file).err().is_none_or(|error| error.place.is_some()));
    }

    #[test]
    fn only_declared_placeholders_are_replaced(text in "[{}ab]{0,14}") {
        let step = Step { action: Action::Fill, text: Some(text.clone()), ..Step::default() };
        let flow = Flow { vars: Vars::from([("a".into(), "1".into())]), steps: vec![step], ..Flow::default() };
        let resolved = flow.resolve(&Vars::new()).unwrap().remove(0).text;
        prop_assert_eq!(resolved, Some(text.replace("{{a}}", "1")));
    }
}
