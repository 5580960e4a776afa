use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn entry(command: &str) -> Entry {
    Entry { command: command.into(), args: vec!["--tools".into(), "compact".into()], env_data_dir: None }
}

#[test]
fn a_new_entry_follows_the_layout_of_the_file() {
    for (format, before, after) in [
        (
            Format::VS_CODE,
            "",
            "{\n  \"servers\": {\n    \"sctl\": {\n      \"type\": \"stdio\",\n      \"command\": \"/s\",\n      \
             \"args\": [\"--tools\", \"compact\"]\n    }\n  }\n}\n",
        ),
        (
            Format::ZED,
            "\u{feff}// Zed\r\n{\r\n\t\"vim\": true, // yes\r\n}",
            "\u{feff}// Zed\r\n{\r\n\t\"vim\": true, // yes\r\n\t\"context_servers\": {\r\n\t\t\"sctl\": {\r\n\t\t\t\
             \"command\": \"/s\",\r\n\t\t\t\"args\": [\"--tools\", \"compact\"],\r\n\t\t},\r\n\t},\r\n}",
        ),
        (
            Format::STANDARD,
            r#"{"a":1, "b":[2]}"#,
            r#"{"a":1, "b":[2],"mcpServers":{"sctl":{"command":"/s","args":["--tools","compact"]}}}"#,
        ),
        (
            Format::Codex,
            "a = 1\r\n# b = 2",
            "a = 1\r\n# b = 2\r\n\r\n[mcp_servers.sctl]\r\ncommand = \"/s\"\r\nargs = [\"--tools\", \"compact\"]\r\n\
             tool_timeout_sec = 330\r\n",
        ),
    ] {
        assert_eq!(format.with_entry(before, &entry("/s")).unwrap(), after);
    }
}

#[test]
fn an_update_keeps_what_the_person_added_to_our_entry() {
    for (format, text) in [
        (
            Format::STANDARD,
            r#"{"mcpServers":{"sctl":{/* mine */"command":"/old","args":["--tools", "compact"],"disabled":true}}}"#,
        ),
        (
            Format::Codex,
            "[mcp_servers.sctl] # mine\n# why\ncommand = \"/old\" # here\nargs = [\"--tools\", \"compact\"]\nx = 1\n[b]\n",
        ),
        (Format::Codex, "mcp_servers = { sctl = { command = \"/old\", args = [\"--tools\", \"compact\"] } }\n"),
    ] {
        assert_eq!(format.with_entry(text, &entry("/new")).unwrap(), text.replace("/old", "/new"));
    }
}

#[test]
fn removing_keeps_the_comments_around_our_entry() {
    for (format, before, after) in [
        (
            Format::Codex,
            "[a]\n# off = 1\n\n[mcp_servers.sctl]\ncommand = 'x'\n[mcp_servers.sctl.env]\nA = '1'\n\n# b\n[[b]]\n",
            "[a]\n# off = 1\n\n# b\n[[b]]\n",
        ),
        (
            Format::STANDARD,
            "{\"mcpServers\": {\n  \"a\": {}, // a\n  // \"off\": {},\n  \"sctl\": {},\n  // b\n  \"b\": {}\n}}",
            "{\"mcpServers\": {\n  \"a\": {}, // a\n  // \"off\": {},\n  // b\n  \"b\": {}\n}}",
        ),
    ] {
        assert_eq!(format.without_entry(before).unwrap(), after);
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_refused_with_the_cause() {
    for (format, text, cause) in [
        (Format::STANDARD, "{\n\"a\": 1\n\"b\": 2}", "line 2"),
        (Format::STANDARD, "{'a': 1}", "not valid JSON"),
        (Format::STANDARD, "[]", "object of settings"),
        (Format::STANDARD, "{\"mcpServers\": []}", "mcpServers does not hold servers"),
        (Format::STANDARD, "{\"mcpServers\": {}, \"mcpServers\": {}}", "\"mcpServers\" twice"),
        (Format::Codex, "a = 1\ntoken = secret", "line 2"),
        (Format::Codex, "[[mcp_servers]]", "mcp_servers does not hold servers"),
    ] {
        let message = format.with_entry(text, &entry("/s")).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
    assert!(Format::STANDARD.entry(&"[".repeat(100_000)).is_err());
}

/// Joins lines as different editors save them.
fn saved(lines: impl Strategy<Value = Vec<String>>) -> impl Strategy<Value = String> {
    (lines, "\u{feff}?", "\r?\n").prop_map(|(lines, bom, ending)| bom + &lines.join(&ending) + &ending)
}

fn json_file() -> impl Strategy<Value = String> {
    let members = || {
        let value = r#"1\.50|true|null|"é\\u00e9//"|\[1,  2\]|\{"sctl": \{\}\}"#;
        prop::collection::vec((value, "( // c[0-9]| /\\* c \\*/)?"), 1..4)
    };
    saved((members(), members(), "  |    |\t", ",?").prop_map(|(settings, servers, indent, last_comma)| {
        let block = |members: Vec<(String, String)>, depth: usize| -> Vec<String> {
            let last = members.len() - 1;
            let line = |(index, (value, comment))| {
                let comma = if index == last { &last_comma } else { "," };
                format!("{}\"k{index}\": {value}{comma}{comment}", indent.repeat(depth))
            };
            members.into_iter().enumerate().map(line).collect()
        };
        let opening = vec!["// top".into(), "{".into(), format!("{indent}\"mcpServers\": {{")];
        [opening, block(servers, 2), vec![format!("{indent}}},")], block(settings, 1), vec!["}".into()]].concat()
    }))
}

fn one_line_json_file() -> impl Strategy<Value = String> {
    r#"\{ ?("a":1, ?)?"mcpServers": ?\{ ?"x":\{\}(, ?"y":1)? ?\}(,"b":2)? ?\}"#
}

fn toml_file() -> impl Strategy<Value = String> {
    let line = "|# note|  @ = 1_000 # c|@='x'|dot\\.@ = true|@ = \\[ 1,2 \\]|@ = 1979-05-27|\\[@\\]|\\[mcp_servers\\.@\\]|\\[\\[list\\]\\]";
    saved(prop::collection::vec(line, 1..12).prop_map(|lines| {
        lines.iter().enumerate().map(|(index, line)| line.replace('@', &format!("k{index}"))).collect()
    }))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn adding_then_removing_gives_back_every_byte(
        (format, text) in prop_oneof![
            (Just(Format::STANDARD), json_file()),
            (Just(Format::STANDARD), one_line_json_file()),
            (Just(Format::Codex), toml_file()),
        ],
        command in "/[a-z \"'\\\\é\t]{1,8}",
    ) {
        let added = format.with_entry(&text, &entry(&command)).unwrap();
        prop_assert_eq!(format.entry(&added).unwrap(), Some(entry(&command)));
        prop_assert_eq!(&format.with_entry(&added, &entry(&command)).unwrap(), &added);
        prop_assert_eq!(added.matches("\r\n").count(), if text.contains('\r') { added.lines().count() } else { 0 });
        prop_assert_eq!(format.without_entry(&added).unwrap(), text);
    }

    #[test]
    fn any_text_is_refused_or_gains_the_entry(
        format in prop_oneof![Just(Format::STANDARD), Just(Format::Codex)],
        text in r#"(\{|\}|\[|\]|,|:|=|\.|\n|\r|//|#|1|null|"mcpServers"|mcp_servers|"sctl"){0,10}"#,
    ) {
        if let Ok(added) = format.with_entry(&text, &entry("/s")) {
            prop_assert_eq!(format.entry(&added).unwrap(), Some(entry("/s")));
        }
    }
}
