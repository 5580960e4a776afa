use std::collections::HashMap;

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use super::{
    article::Selection,
    content::Markdown,
    diff, layout,
    lines::Lines,
    markdown,
    paging::{self, Cursor},
    records::{Capture, LINE_FEED, TAB, Tree},
    select,
};

/// Facts as the agent sends them, but with `;` between records and `,` between fields.
fn capture(document: u64, facts: &str) -> Capture {
    Capture::shallow(document, &facts.replace(';', "\n").replace(',', "\t"))
}

fn lines(facts: &str) -> Lines {
    layout::lay_out(&capture(0, facts))
}

fn ref_of(document: u64, id: u32) -> u64 {
    document * 100 + u64::from(id)
}

fn printed(lines: &Lines) -> Vec<String> {
    let print = |index| {
        let mut line = String::new();
        lines.print(index, usize::MAX, &ref_of, &mut line);
        line
    };
    (0..lines.all().len()).map(print).collect()
}

#[test]
fn layout_drops_only_what_is_repeated_or_empty() {
    for (facts, expected) in [
        ("0,list;1,listitem;0,image", vec![]),
        ("0,,Name;0,textbox,Name,*1;0,,Name", vec!["- textbox \"Name\" [ref=e1]", "- text: Name"]),
        ("0,,Buy;0,button,Buy,*1", vec!["- text: Buy", "- button \"Buy\" [ref=e1]"]),
        ("0,region,Step 12,1;1,,Step;1,,2", vec!["- region \"Step 12\" [ref=e1]", "  - text: 2"]),
        ("0,alert;1,,Wrong", vec!["- alert: Wrong"]),
        (
            "0,row;1,|,a;1,cell;2,,b;2,link,c,*1;1,cell;2,,d",
            vec!["- row: a", "  - cell", "    - text: b", "    - link \"c\" [ref=e1]", "  - cell: d"],
        ),
    ] {
        assert_eq!(printed(&lines(facts)), expected, "{facts}");
    }
}

#[test]
fn only_a_huge_main_is_not_indented() {
    let second_line = |count| printed(&lines(&format!("0,main{}", ";1,,a".repeat(count)))).swap_remove(1);
    assert_eq!([second_line(2), second_line(2000)], ["  - text: a", "- text: a"]);
}

#[test]
fn frames_are_spliced_in_with_their_own_refs() {
    let mut page = capture(0, "0,main;1,iframe,Pay,1;1,iframe,,2;0,,End");
    page.frames = HashMap::from([(1, Some(capture(7, "0,button,Go,*1"))), (2, None)]);
    assert_eq!(
        printed(&layout::lay_out(&page)),
        [
            "- main",
            "  - iframe \"Pay\" [ref=e1]",
            "    - button \"Go\" [ref=e701]",
            "  - iframe [unavailable]",
            "- text: End"
        ]
    );
}

#[test]
fn a_moved_element_is_changed_not_replaced() {
    let old = lines("0,button,A,*1;0,button,B,*2;0,button,C,*3");
    let new = lines("0,button,B,*2;0,button,C,*3;0,button,A,*1");
    assert_eq!(printed(&diff::compare(&old, &new)), ["~ button \"A\" [ref=e1]"]);
}

#[test]
fn the_outline_labels_like_controls_by_text_that_differs() {
    let cards = lines("0,,Mug;0,,In stock;0,,$5;0,button,Add,*1;0,,Cap;0,,In stock;0,,$7;0,button,Add,*2");
    assert_eq!(
        printed(&select::outline(&cards)),
        ["- text: Mug", "- button \"Add\" [ref=e1]", "- text: Cap", "- button \"Add\" [ref=e2]"]
    );
}

#[test]
fn a_read_continues_at_the_same_text_after_the_page_has_shifted() {
    let before: Vec<_> = (0..40).map(|n| format!("line {n}")).collect();
    let mut text: Vec<_> = before.iter().map(String::as_str).collect();
    let next = paging::piece(&Markdown(text.clone()), Cursor::default(), 128).next.expect("it is cut");
    text.insert(0, "a new first line");
    assert_eq!(Markdown(text).locate(next).map(|cursor| cursor.line), Ok(next.line + 1));
    assert!(Markdown(vec!["another page"]).locate(next).is_err());
}

/// Text that the agent could send, rich in what has a meaning in the output.
fn page_text() -> impl Strategy<Value = String> {
    r#"(\[ref=e1\]|\[ref|=|"|\\|\||- |: |[a-c🦀 ]|\x1e|\x1f|\x1b|\r|\u{2028}|\u{85}|`|\]\(){1,8}"#
}

fn any_facts(roles: &'static str) -> impl Strategy<Value = String> {
    vec((0..5usize, roles, page_text(), any::<bool>()), 0..30).prop_map(|records| {
        let encode = |(index, (depth, role, text, has_ref)): (usize, (usize, String, String, bool))| match &*role {
            "" => format!("{depth}\t\t{text}\n"),
            _ if has_ref => format!("{depth}\t{role}\t{text}\t*{index}\t\t{text}\n"),
            _ => format!("{depth}\t{role}\t\n"),
        };
        records.into_iter().enumerate().map(encode).collect()
    })
}

fn any_lines() -> impl Strategy<Value = Lines> {
    any_facts("|row|cell|listitem|button|heading|alert").prop_map(|facts| layout::lay_out(&Capture::shallow(0, &facts)))
}

fn is_subsequence(part: &[String], whole: &[String]) -> bool {
    let mut whole = whole.iter().map(|line| line.trim_start());
    part.iter().all(|line| whole.any(|other| other == line.trim_start()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn page_text_makes_no_line_and_no_ref(lines in any_lines()) {
        for (line, text) in lines.all().iter().zip(printed(&lines)) {
            prop_assert!(!text.contains(|c: char| c.is_control() || c == '\u{2028}'), "{text:?}");
            prop_assert_eq!(text.matches("[ref=").count(), usize::from(line.id.is_some()));
        }
    }

    #[test]
    fn a_name_is_a_json_string_of_the_text(name in page_text()) {
        let line = printed(&layout::lay_out(&Capture::shallow(0, &format!("0\tbutton\t{name}")))).concat();
        let decoded: String = serde_json::from_str(&line["- button ".len()..])?;
        prop_assert_eq!(decoded, name.replace(LINE_FEED, "\n").replace(TAB, "\t"));
    }

    #[test]
    fn views_keep_the_order_and_the_outline_every_control(lines in any_lines(), query in page_text()) {
        let outline = select::outline(&lines);
        let controls = |lines: &Lines| lines.all().iter().filter(|line| line.actionable).count();
        prop_assert_eq!(controls(&outline), controls(&lines));
        prop_assert!(is_subsequence(&printed(&outline), &printed(&lines)));
        prop_assert!(is_subsequence(&printed(&select::matching(&lines, &query)), &printed(&lines)));
    }

    #[test]
    fn a_diff_tells_every_new_line_and_fits_when_summarized(old in any_lines(), new in any_lines()) {
        prop_assert!(diff::compare(&new, &new).all().is_empty());
        let changes = diff::compare(&old, &new);
        let unmarked = |lines: &Lines| -> Vec<_> { printed(lines).iter().map(|line| line.trim_start()[2..].to_owned()).collect() };
        let (before, told) = (unmarked(&old), unmarked(&changes));
        prop_assert!(unmarked(&new).iter().all(|line| before.contains(line) || told.contains(line)));
        prop_assert!(changes.all().iter().all(|line| line.mark != '-' || line.id.is_none()));

        let summary = diff::summarize(&changes, &ref_of);
        prop_assert_eq!(summary.is_none(), changes.all().is_empty());
        prop_assert!(summary.unwrap_or_default().len() <= 1024);
    }

    #[test]
    fn pieces_fit_and_add_up_to_the_whole(text in vec("[a-c🦀é]{0,120}", 1..12), max_bytes in 128..400usize) {
        let source = Markdown(text.iter().map(String::as_str).collect());
        let (mut joined, mut start) = (String::new(), Some(Cursor::default()));
        while let Some(cursor) = start {
            let piece = paging::piece(&source, cursor.to_string().parse()?, max_bytes);
            prop_assert!(piece.text.len() <= max_bytes);
            let body = piece.text.rsplit_once("\n(cut: ").map_or(&*piece.text, |(body, _)| body);
            match body.strip_prefix('…') {
                Some(rest) => joined += rest,
                None => joined.extend([if cursor.line > 0 { "\n" } else { "" }, body]),
            }
            start = piece.next;
        }
        prop_assert_eq!(joined, text.join("\n"));
    }

    #[test]
    fn any_cursor_is_safe(line in any::<usize>(), offset in any::<usize>(), first in any::<bool>()) {
        let long = "🦀".repeat(100);
        let cursor = Cursor { tag: 0, line: if first { 0 } else { line }, offset: offset >> (line % 64) };
        prop_assert!(paging::piece(&Markdown(vec![&long, &long]), cursor, 128).text.len() <= 128);
    }

    #[test]
    fn markdown_of_any_tree_holds_no_control_character(
        facts in any_facts("|block|aside|main|list|listitem|table|row|cell|heading|link|strong|code|pre|blockquote|break"),
    ) {
        let capture = Capture::shallow(0, &facts);
        let text = markdown::render(&Selection::main_content(Tree::new(&capture).roots()));
        prop_assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{text:?}");
    }
}
