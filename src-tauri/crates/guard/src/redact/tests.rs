use base64::{Engine, prelude::BASE64_STANDARD};
use proptest::{prelude::*, test_runner::RngSeed};
use sctl_api::Reply;
use serde_json::json;

use super::*;

fn redactor(field: Field, value: &str) -> Redactor {
    Redactor::new(&[(field, value.to_owned().into())]).expect("a value")
}

#[test]
fn each_spelling_goes_whole() {
    let password = redactor(Field::Password, r#"Tr0ub <"é'&> 4/dor%41"#);
    let spellings = [
        r#"Tr0ub <"é'&> 4/dor%41"#,
        r#"Tr0ub <\"é'&> 4/dor%41"#,
        r#"Tr0ub \u003c\"\u00e9'\u0026\u003e 4\/dor%41"#,
        "Tr0ub%20%3C%22%C3%A9'%26%3E%204%2Fdor%2541",
        "Tr0ub%20%3c%22%c3%a9'&%3e%204/dor%2541",
        "Tr0ub+%3C%22%C3%A9%27%26%3E+4%2Fdor%2541",
        "Tr0ub%2520%253C%2522%25C3%25A9'%2526%253E%25204%252Fdor%252541",
        "Tr0ub &lt;&quot;é&#39;&amp;&gt; 4/dor%41",
        "Tr0ub &lt;&#x22;é&apos;&amp;&gt; 4/dor%41",
        r#"TR0UB <"É'&> 4/DOR%41"#,
        r#"T r-0 u b<"é'&>4 / d-o-r % 4 1"#,
        r#"ub <"é'&"#,
        "VHIwdWIgPCLDqScmPiA0L2RvciU0MQ==",
        "VHIwdWIgPCLDqScmPiA0L2RvciU0MQ%3D%3D",
    ];
    for spelling in spellings {
        assert_eq!(password.redact(&format!("«{spelling}»")), "«[redacted]»", "{spelling}");
    }
    assert_eq!(password.redact("Tr0ub <"), "Tr0ub <");
}

#[test]
fn a_code_is_found_in_groups_and_a_username_only_whole() {
    assert_eq!(redactor(Field::Totp, "123456").redact("123 456, 12-34-56, 12345"), "[redacted], [redacted], 12345");
    let username = redactor(Field::Username, "ann@shop.test");
    assert_eq!(username.redact("ann%40shop.test at shop.test"), "[redacted] at shop.test");
}

#[test]
fn own_keys_and_ids_stay() {
    let mut reply = Reply::new(&json!({
        "tabId": 123456, "targetId": "AB123456", "title": "123456", "value": {"id": "123456", "123456": 123456},
    }))
    .expect("a reply");
    reply.text = Some("- button \"123456\" [ref=e1234567]".into());
    let code = redactor(Field::Totp, "123456");
    code.redact_reply(&mut reply, Some(&code)).expect("JSON");
    let value = json!({"id": REDACTED, REDACTED: REDACTED});
    assert_eq!(reply.output(), Ok(json!({"tabId": 123456, "targetId": "AB123456", "title": REDACTED, "value": value})));
    assert_eq!(reply.text.as_deref(), Some("- button \"[redacted]\" [ref=e1234567]"));

    let mut json = json!({"title": "title"});
    redactor(Field::Username, "title").redact_json(&mut json);
    assert_eq!(json, json!({"title": REDACTED}));
}

#[test]
fn the_replacement_is_not_redacted_again() {
    assert_eq!(redactor(Field::Username, "ed").redact("[redacted] ed"), "[redacted] [redacted]");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), cases: 128, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_run_of_a_password_is_left(
        password in "[ -~éß🦀]{8,24}",
        before in "([%&#;\\\\a-f0-9xu é]|&#|\\\\u){0,12}",
        after in "\\PC{0,12}",
    ) {
        let redactor = redactor(Field::Password, &password);
        let characters: Vec<_> = password.chars().collect();
        for form in forms::spelled(Field::Password, &password) {
            let text = format!("{before}{form}{after}");
            let redacted = redactor.redact(&text);
            prop_assert!(!redacted.contains(&form) && redactor.finds(&text));
            prop_assert!(characters.windows(8).all(|run| !redacted.contains(&String::from_iter(run))));
        }
        let basic = BASE64_STANDARD.encode(format!("{before}:{password}{after}"));
        prop_assert!(redactor.finds(&basic));
    }
}
