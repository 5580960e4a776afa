use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const KEY: &str = "GEZDGNBVGY3TQOJQ";
const CHROME: &str = "name,url,username,password,note\n";
const BITWARDEN: &str =
    "folder,favorite,type,name,notes,fields,reprompt,login_uri,login_username,login_password,login_totp\n";

fn only_row(text: &str) -> (ImportRow, Secrets) {
    let mut rows = parse(text).unwrap();
    assert_eq!(rows.len(), 1);
    rows.remove(0)
}

#[test]
fn each_export_gives_the_same_login_however_it_was_saved() {
    let password = r#"" p,""w; ""#;
    let exports = [
        (format!("{CHROME}Shop,https://shop.test/login,ann,{password},\"two\nlines\"\n"), false),
        (format!("{BITWARDEN},1,login,Shop,,,0,https://shop.test,ann,{password},{KEY}\n"), true),
        (
            format!(
                "Title,Url,Username,Password,OTPAuth,Favorite,Archived,Tags,Notes\n\
                 Shop,shop.test,ann,{password},otpauth://totp/Shop?secret={KEY},false,false,,"
            ),
            true,
        ),
    ];
    for (export, has_totp) in exports {
        let separated = |separator| export.replace(',', separator).replace(&format!(" p{separator}"), " p,");
        let saved = [
            export.clone(),
            format!("\u{feff}{}\r\n\r\n,,,,\r\n", export.replace('\n', "\r\n")),
            export.replace('\n', "\r"),
            separated(";"),
            separated("\t"),
        ];
        for text in saved {
            let (row, secrets) = only_row(&text);
            let (label, origins) = ("Shop".into(), vec!["https://shop.test".into()]);
            assert_eq!(row, ImportRow { line: 2, label, origins, username: "ann".into(), has_totp, ..row.clone() });
            assert_eq!((row.problem, row.caveat, row.doubt), (None, None, None));
            assert_eq!(secrets.password, " p,\"w; ");
        }
    }
}

#[test]
fn a_row_that_cannot_be_used_says_why_and_spoils_no_other() {
    let rows = "ok,https://a.test,u,p,\"1\r\n2\"\r\n\r\n\
                app,android://x@com.shop/,u,p,\n\
                old,http://a.test,u,p,\n\
                note,,,,\n\
                shifted,https://a.test,u,p,q,r\n\
                again,https://a.test/b,u,p\n\
                empty,https://a.test,,,\n";
    let found: Vec<_> = parse(&format!("{CHROME}{rows}")).unwrap().into_iter().map(|(row, _)| row).collect();
    assert_eq!((found[0].line, &found[0].problem), (2, &None));
    let causes = ["not one website", "not encrypted", "no website", "6 cells", "repeats line 2", "needs a username"];
    for ((row, cause), line) in found[1..].iter().zip(causes).zip(5..) {
        assert!(row.line == line && row.problem.as_ref().is_some_and(|problem| problem.contains(cause)), "{row:?}");
    }
    assert_eq!(found.len(), 7);
}

#[test]
fn what_is_left_out_of_a_login_is_said() {
    let sites = "a.test,androidapp://com.shop,https://b.test/x?ids=1,evil.test,https://c.test";
    let (row, secrets) = only_row(&format!("{BITWARDEN},,login,,,,0,\"{sites}\",u,p,steam://{KEY}"));
    assert_eq!(row.origins, ["https://a.test", "https://b.test", "https://c.test"]);
    assert_eq!((row.label.as_str(), secrets.totp.as_str()), ("a.test", ""));
    assert!(row.caveat.is_some_and(|caveat| caveat.contains("androidapp") && caveat.contains("one-time code")));
}

#[test]
fn a_file_that_is_no_export_is_refused_with_the_cause() {
    for (text, cause) in [
        (r#"{"items": []}"#.into(), "no columns named"),
        (format!("My passwords\n{CHROME}a,a.test,u,p,"), "first line"),
        (format!("{CHROME}a,a.test,u,p,\"cut\nb,b.test,u,p,"), "never closed"),
        (CHROME.into(), "no logins"),
        (format!("{CHROME}{}", "a,a.test,u,p,\n".repeat(MAX_ROWS + 1)), "over 5000"),
    ] {
        assert!(parse(&text).is_err_and(|error| error.message.contains(cause)), "{cause}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_password_arrives_as_it_was_written(label in "(?s).{0,80}", password in "[^\r\n]{1,30}", note in "(?s).{0,20}") {
        let mut writer = csv::Writer::from_writer(CHROME.as_bytes().to_vec());
        writer.write_record([&label, "https://a.test", "u", &password, &note]).unwrap();
        let (row, secrets) = only_row(&String::from_utf8(writer.into_inner().unwrap()).unwrap());
        prop_assert_eq!((row.problem, secrets.password), (None, password));
        let numbered = format!("{} 5000", row.label);
        prop_assert!(rules::label(&numbered).is_ok());
    }

    #[test]
    fn whatever_is_offered_can_be_stored(body in "([a-zé,\"\r\n]|https://a.test){0,40}") {
        for (row, secrets) in parse(&format!("{CHROME}{body}")).unwrap_or_default() {
            let storable = secrets.check().is_ok() && rules::origins(&row.origins).is_ok() && rules::label(&row.label).is_ok();
            prop_assert!(row.problem.is_some() || storable);
        }
    }
}
