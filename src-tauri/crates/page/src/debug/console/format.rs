//! A console call's arguments as one text.

use super::preview::Remote;

pub fn call(kind: &str, arguments: &[Remote]) -> String {
    let text = match arguments.split_first() {
        Some((first, rest)) if let Some(template) = first.string() => apply(template, rest),
        _ => arguments.iter().map(Remote::shown).collect::<Vec<_>>().join(" "),
    };
    match kind {
        // V8 supplies this argument when the call had none.
        "assert" if text == "console.assert" => "Assertion failed".into(),
        "assert" => format!("Assertion failed: {text}"),
        _ => text,
    }
}

/// `prefix` is such as "Uncaught (in promise)". In a replay it holds the message already.
pub fn exception(prefix: &str, thrown: &Remote) -> String {
    let thrown = thrown.shown();
    if prefix.ends_with(&thrown) { prefix.into() } else { format!("{prefix} {thrown}") }
}

/// Fills in a template's specifiers, and appends the arguments that are left. V8 has converted those of `%s`, `%d`,
/// `%i` and `%f` already.
pub fn apply(template: &str, arguments: &[Remote]) -> String {
    if arguments.is_empty() {
        return template.into();
    }
    let mut arguments = arguments.iter();
    let mut text = String::new();
    let mut chars = template.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, chars.peek().copied()) {
            ('%', Some('%')) => text.extend(chars.next()),
            ('%', Some(specifier @ ('s' | 'd' | 'i' | 'f' | 'o' | 'O' | 'c')))
                if let Some(argument) = arguments.next() =>
            {
                chars.next();
                match specifier {
                    'c' => {}
                    'o' | 'O' => text += &argument.quoted(),
                    _ => text += &argument.shown(),
                }
            }
            _ => text.push(c),
        }
    }
    for argument in arguments {
        text.push(' ');
        text += &argument.shown();
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    fn remote(value: Value) -> Remote {
        let kind = if value.is_string() { "string" } else { "number" };
        serde_json::from_value(json!({"type": kind, "value": value})).unwrap()
    }

    fn logged(kind: &str, arguments: Value) -> String {
        call(
            kind,
            &serde_json::from_value::<Vec<Value>>(arguments).unwrap().into_iter().map(remote).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn specifiers_take_arguments_in_order() {
        for (arguments, text) in [
            (json!([]), ""),
            (json!(["a", "b", 1]), "a b 1"),
            (json!([1, "%s", "b"]), "1 %s b"),
            (json!(["%s is %d, %i or %f", "x", 1, 2, 2.5, "more"]), "x is 1, 2 or 2.5 more"),
            (json!(["%cred%c plain", "color: red", ""]), "red plain"),
            (json!(["%o and %O", "a", 1]), "'a' and 1"),
            (json!(["%s and %s", "one"]), "one and %s"),
            (json!(["100%% %z %", 1]), "100% %z % 1"),
            (json!(["100%%"]), "100%%"),
            (json!(["%s", "%s", "b"]), "%s b"),
        ] {
            assert_eq!(logged("log", arguments), text);
        }
    }

    #[test]
    fn a_failed_assertion_says_so() {
        assert_eq!(logged("assert", json!(["console.assert"])), "Assertion failed");
        assert_eq!(logged("assert", json!(["n is %d", 2])), "Assertion failed: n is 2");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_argument_is_shown_once_and_in_order(template in "[%sdifoOé ]{0,16}", count in 0..6_usize) {
            let arguments: Vec<_> = (0..count).map(|number| remote(number.into())).collect();
            let digits: String = apply(&template, &arguments).chars().filter(char::is_ascii_digit).collect();
            prop_assert_eq!(digits, &"012345"[..count]);
        }

        #[test]
        fn text_with_no_percent_sign_is_only_joined(words in prop::collection::vec("[^%]{0,6}", 0..5)) {
            prop_assert_eq!(logged("log", json!(words)), words.join(" "));
        }
    }
}
