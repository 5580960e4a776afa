//! A userscript's header. ScriptCat reports every fault in one as an internal error, so sctl looks first.
//!
//! This takes whatever ScriptCat takes: a marker or a key may stand anywhere in a line, after `//` and blanks.

use std::collections::HashMap;

use sctl_api::{Error, Result, text};
use serde_json::Value;

/// Where a JavaScript pattern's `.` stops.
const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Debug, PartialEq, Eq)]
pub struct Header<'a> {
    pub name: &'a str,
    namespace: &'a str,
    /// Neither a background script nor a scheduled one.
    runs_on_pages: bool,
}

impl<'a> Header<'a> {
    pub fn parse(code: &'a str) -> Result<Self> {
        let fault = |fault: &str| Error::invalid(format!("the script's header {fault}"));
        let (_, rest) = split_at_comment(code, "==UserScript==").ok_or_else(|| {
            fault(match split_at_comment(code, "==UserSubscribe==") {
                Some(_) => "is that of a subscription, which only ScriptCat's own pages install",
                None => "is missing: begin with the line `// ==UserScript==`, in just that spelling",
            })
        })?;
        let (block, _) = split_at_comment(rest, "==/UserScript==")
            .ok_or_else(|| fault("is never closed: end it with the line `// ==/UserScript==`"))?;

        let mut keys = HashMap::new();
        for (key, value) in block.split(LINE_ENDS).filter_map(entry) {
            keys.entry(key.to_lowercase()).or_insert(value);
        }
        let name = match keys.get("name") {
            None => return Err(fault("has no `// @name` line")),
            Some(&"") => return Err(fault("has an empty @name")),
            Some(name) => name,
        };
        if keys.len() < 3 {
            return Err(fault("needs two more keys beside @name, such as @namespace and @match"));
        }
        if let Some(crontab) = keys.get("crontab").filter(|crontab| !matches!(crontab.split(' ').count(), 5 | 6)) {
            let crontab = text::label(crontab, 60);
            return Err(fault(&format!("has the @crontab “{crontab}”, which is not 5 or 6 fields, one space apart")));
        }
        Ok(Self {
            name,
            namespace: keys.get("namespace").unwrap_or(&""),
            runs_on_pages: !keys.contains_key("crontab") && !keys.contains_key("background"),
        })
    }

    /// The installed script that this one would take the place of. With no namespace, the name alone decides.
    pub fn replaces<'s>(&self, installed: &'s [Value]) -> Result<Option<&'s Value>> {
        let is_same = |old: &&Value| {
            old["name"] == self.name && (self.namespace.is_empty() || old["namespace"] == self.namespace)
        };
        match installed.iter().find(is_same) {
            Some(old) if (old["type"] == "normal") != self.runs_on_pages => Err(Error::invalid(
                "an installed script has this @name and @namespace, and ScriptCat does not let a page script and a \
                 background script replace each other. Choose another @name",
            )),
            old => Ok(old),
        }
    }
}

/// The text before and after the first `//`, blanks and `marker`.
fn split_at_comment<'a>(code: &'a str, marker: &str) -> Option<(&'a str, &'a str)> {
    code.match_indices(marker)
        .find_map(|(at, _)| Some((code[..at].trim_end_matches(BLANKS).strip_suffix("//")?, &code[at + marker.len()..])))
}

fn entry(mut line: &str) -> Option<(&str, &str)> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    loop {
        (_, line) = split_at_comment(line, "@")?;
        let (key, value) = line.split_once(is_space).unwrap_or((line, ""));
        if !key.is_empty() {
            return Some((key, value.trim_matches(is_space)));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn script(lines: &str) -> String {
        format!("// ==UserScript==\n{lines}\n// ==/UserScript==\nrun();")
    }

    #[test]
    fn each_fault_is_named() {
        for (code, fault) in [
            ("run();".into(), "is missing"),
            ("/* ==UserScript== */".into(), "is missing"),
            ("// ==UserSubscribe==".into(), "subscription"),
            ("// ==/UserScript==\n// ==UserScript==\n// @name a".into(), "never closed"),
            (script("// @name:de a\n// @match *\n// @version 1"), "no `// @name`"),
            (script("// @name \n// @name b\n// @match *\n// @version 1"), "empty @name"),
            (script("// @name a\n// @match x\n// @MATCH y"), "two more keys"),
            (script("// @name a\n// @version 1\n// @crontab * * *"), "@crontab “* * *”"),
        ] {
            let message = Header::parse(&code).unwrap_err().message;
            assert!(message.contains(fault), "{code}: {message}");
        }
    }

    #[test]
    fn a_script_replaces_its_namesake_of_the_same_kind() {
        let installed = ["one", "two"].map(|namespace| json!({"name": "a", "namespace": namespace, "type": "normal"}));
        let replaces = |lines| Header::parse(&script(lines)).unwrap().replaces(&installed).map_err(drop);
        assert_eq!(replaces("// @name a\n// @namespace two\n// @match *"), Ok(Some(&installed[1])));
        assert_eq!(replaces("// @name a\n// @version 1\n// @match *"), Ok(Some(&installed[0])));
        assert_eq!(replaces("// @name a\n// @namespace three\n// @match *"), Ok(None));
        assert_eq!(replaces("// @name a\n// @namespace two\n// @background"), Err(()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn layout_does_not_matter(
            start in "(\u{feff}|/\\* é \\*/|// @name decoy\n)?",
            slashes in " ?///?[ \t]{0,2}",
            end in " ?(\n|\r\n|\r|\n\n)",
            name in "[a-z@/é]([a-z@/ ]{0,6}[a-z])?",
        ) {
            let lines = ["==UserScript==", &format!("@Name\t{name}"), "@namespace  n", "@grant", "==/UserScript=="];
            let code = start + &lines.map(|line| format!("{slashes}{line}{end}")).concat();
            prop_assert_eq!(Header::parse(&code), Ok(Header { name: &name, namespace: "n", runs_on_pages: true }));
        }

        #[test]
        fn no_text_panics(code in "(//| |@|name|==UserScript==|==/UserScript==|\n|é|\u{2028}){0,30}") {
            prop_assert!(Header::parse(&code).map_or(true, |header| !header.name.is_empty()));
        }
    }
}
