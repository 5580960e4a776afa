use std::collections::BTreeMap;

use clap::{Args, value_parser};
use sctl_api::ops::scripts::{ScriptsList, ScriptsMetadata, ScriptsSource, ScriptsSourceGrep};
use sctl_mcp::note;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Target, without_filler};
use crate::{
    failure::{Failure, Outcome},
    output::{self, Format},
    session::Session,
    view::{Column, View, computed, field, plain},
};

const MERGED_COLUMNS: &[Column] = &[
    field("UUID", "uuid"),
    field("NAME", "name"),
    field("ENABLED", "enabled"),
    field("VERSION", "version"),
    computed("SCRIPTCAT", |script| plain(&script["scriptcat"]["name"])),
];
const COLUMNS: &[Column] = MERGED_COLUMNS.split_at(4).0;

#[derive(Args)]
pub struct Get {
    /// One script, in place of the list
    #[arg(value_name = "UUID")]
    words: Vec<String>,
    /// With -o source: only these lines, counted from 1
    #[arg(long, value_name = "A-B", value_parser = parse_lines)]
    lines: Option<(u64, u64)>,
    #[command(flatten)]
    target: Target,
}

impl Get {
    pub fn names_a_script(&self) -> bool {
        !without_filler(&self.words).is_empty()
    }

    pub fn run(self, session: &Session) -> Outcome {
        match without_filler(&self.words) {
            [uuid] if session.format == Format::Source => {
                let (start, end) = self.lines.unzip();
                let arguments = json!({"uuid": uuid, "startLine": start, "endLine": end});
                let source = self.target.call::<ScriptsSource>(session, arguments)?;
                output::write(source["code"].as_str().ok_or_else(|| Failure::local("ScriptCat sent no source"))?)
            }
            [_, _, ..] => Err(Failure::local("give one script's UUID, or none")),
            _ if self.lines.is_some() => Err(Failure::local("--lines needs a UUID and -o source")),
            [uuid] => self
                .target
                .run::<ScriptsMetadata>(session, json!({"uuid": uuid}), |script| View::Fields(COLUMNS).print(script)),
            [] => self.list(session),
        }
    }

    fn list(&self, session: &Session) -> Outcome {
        let mut listing = self.target.call::<ScriptsList>(session, json!({}))?;
        let mark = listing["contentTrust"].take();
        for script in listing["scripts"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            script.insert("contentTrust".into(), mark.clone());
        }
        let columns = if listing["scripts"][0]["scriptcat"].is_object() { MERGED_COLUMNS } else { COLUMNS };
        let table = View::List { key: "scripts", noun: "scripts", columns };
        session.format.show(&listing["scripts"], || table.print(&listing))
    }
}

fn parse_lines(text: &str) -> Result<(u64, u64), &'static str> {
    let range = text.split_once('-').and_then(|(start, end)| Some((start.parse().ok()?, end.parse().ok()?)));
    range.filter(|(start, end)| (1..=*end).contains(start)).ok_or("give a range such as 10-20, from line 1 upwards")
}

#[derive(Args)]
#[command(override_usage = "sctl grep [OPTIONS] <UUID> <QUERY>")]
pub struct Grep {
    /// The script, and then the text to find
    #[arg(value_name = "UUID> <QUERY", required = true)]
    words: Vec<String>,
    /// The query is a JavaScript regular expression
    #[arg(short = 'E', long)]
    extended_regexp: bool,
    /// Take upper and lower case as the same
    #[arg(short, long)]
    ignore_case: bool,
    /// Also print N lines before and after each match
    #[arg(short = 'C', long, value_name = "N", value_parser = value_parser!(u8).range(..=10))]
    context: Option<u8>,
    /// Stop after N matching lines [default: 50]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u8).range(1..=200))]
    max_count: Option<u8>,
    #[command(flatten)]
    target: Target,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Match {
    line_number: usize,
    line: String,
    #[serde(default)]
    before: Vec<String>,
    #[serde(default)]
    after: Vec<String>,
}

impl Grep {
    pub fn run(self, session: &Session) -> Outcome {
        let [uuid, query] = without_filler(&self.words) else {
            return Err(Failure::local("give a script's UUID and one query; quote a query that has spaces"));
        };
        let arguments = json!({
            "uuid": uuid,
            "query": query,
            "mode": self.extended_regexp.then_some("regex"),
            "ignoreCase": self.ignore_case.then_some(true),
            "contextLines": self.context,
            "maxMatches": self.max_count,
        });
        self.target.run::<ScriptsSourceGrep>(session, arguments, |found| {
            let matches = Vec::<Match>::deserialize(&found["matches"]).map_err(Failure::local)?;
            output::document(&render(&matches, self.context.is_some_and(|lines| lines > 0)))?;
            if found["truncated"] == true {
                let total = found["totalMatches"].as_u64().unwrap_or_default();
                note(format_args!("showing {} of {total} matching lines; raise --max-count", matches.len()));
            }
            if let Some(skipped @ 1..) = found["skippedLongLines"].as_u64() {
                note(format_args!("{skipped} long lines were not searched"));
            }
            Ok(())
        })
    }
}

/// As grep does: each line once, and `--` where lines were left out between blocks of context.
fn render(matches: &[Match], has_context: bool) -> String {
    let mut lines = BTreeMap::new();
    for Match { line_number, line, before, after } in matches {
        for (number, context) in (0..*line_number).rev().zip(before.iter().rev()).chain((line_number + 1..).zip(after))
        {
            lines.entry(number).or_insert(('-', context));
        }
        lines.insert(*line_number, (':', line));
    }
    let mut rendered = String::new();
    for (number, (mark, line)) in &lines {
        if has_context && !rendered.is_empty() && !lines.contains_key(&(number - 1)) {
            rendered += "--\n";
        }
        rendered += &format!("{number}{mark}{line}\n");
    }
    rendered
}
