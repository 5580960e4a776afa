use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const TONIGHT: Millis = 1000;

fn site(name: &str) -> Place {
    Place::Site(name.into())
}

fn asker(policy: Policy) -> Asker {
    Asker { client: "editor".into(), policy, ..Asker::default() }
}

fn closing(own: bool) -> Want {
    Want::Close(vec![ClosingTab { place: site("a.test"), title: "A".into(), own }])
}

fn destructive(confirmed: bool) -> Want {
    Want::Destructive { action: "clear your history", confirmed, lines: Vec::new() }
}

fn outcome(guard: &mut Guard, policy: Policy, want: &Want, now: Millis) -> String {
    match guard.judge(&asker(policy), std::slice::from_ref(want), &[], now) {
        Verdict::Run(_) => "runs".into(),
        Verdict::Ask(question) => format!("{:?}", question.topic.choices()),
        Verdict::Refuse(error) => error.code.to_string(),
    }
}

fn answer(guard: &mut Guard, want: &Want, answer: Answer) -> Topic {
    let Verdict::Ask(question) = guard.judge(&asker(Policy::Guarded), std::slice::from_ref(want), &[], 0) else {
        panic!("{want:?} was not asked about");
    };
    guard.learn(&question, answer, 0, TONIGHT);
    question.topic
}

/// Each want, with what the guarded and the open policy make of it.
fn classes() -> Vec<(Want, &'static str, &'static str)> {
    vec![
        (Want::Free, "runs", "runs"),
        (closing(true), "runs", "runs"),
        (Want::Page(Place::Blank, Level::Read), "runs", "runs"),
        (Want::Page(site("a.test"), Level::Leave), "runs", "runs"),
        (Want::Ruled(site("a.test"), Level::Act), "runs", "runs"),
        (Want::Page(site("a.test"), Level::Read), "Site", "runs"),
        (Want::Page(site("a.test"), Level::Act), "Site", "runs"),
        (Want::Page(Place::Blank, Level::Act), "Site", "runs"),
        (Want::Page(Place::Unowned, Level::Read), "Site", "runs"),
        (closing(false), "OnceOrAlways", "runs"),
        (Want::Personal(DataKind::Clipboard), "OnceOrAlways", "runs"),
        (Want::Credentials(Some(site("a.test"))), "OnceOrAlways", "runs"),
        (Want::Credentials(None), "OnceOrAlways", "runs"),
        (Want::Files(vec!["/docs/a.pdf".into()], site("a.test")), "OnceOrAlways", "runs"),
        (Want::Page(Place::File("/docs/a.html".into()), Level::Read), "OnceOrAlways", "runs"),
        (destructive(false), "CONFIRMATION_REQUIRED", "CONFIRMATION_REQUIRED"),
        (destructive(true), "OnceOrAlways", "runs"),
        (Want::Always(Preview::default()), "Once", "Once"),
    ]
}

#[test]
fn each_class_asks_as_its_policy_says() {
    for (want, guarded, open) in classes() {
        assert_eq!(outcome(&mut Guard::default(), Policy::Guarded, &want, 0), guarded, "{want:?}");
        assert_eq!(outcome(&mut Guard::default(), Policy::Open, &want, 0), open, "{want:?}");
        let mut paused = Guard { paused: true, ..Guard::default() };
        assert_eq!(outcome(&mut paused, Policy::Open, &want, 0), "PAUSED");
    }
}

#[test]
fn a_site_grant_is_as_narrow_as_its_answer() {
    let (read, act) = (Want::Page(site("a.test"), Level::Read), Want::Page(site("a.test"), Level::Act));
    let mut guard = Guard::default();
    answer(&mut guard, &act, Answer::Site { read_only: true, every_site: false, always: false });
    assert_eq!(outcome(&mut guard, Policy::Guarded, &read, 5), "runs");
    assert_eq!(guard.grants[0].last_used_at, 5);
    assert_eq!(outcome(&mut guard, Policy::Guarded, &act, 5), "Site");
    assert_eq!(outcome(&mut guard, Policy::Guarded, &Want::Page(site("b.a.test"), Level::Read), 5), "Site");
    let other = Asker { client: "other".into(), ..asker(Policy::Guarded) };
    assert!(matches!(guard.judge(&other, std::slice::from_ref(&read), &[], 5), Verdict::Ask(_)));
    assert_eq!(outcome(&mut guard, Policy::Guarded, &read, TONIGHT), "Site");

    answer(&mut guard, &act, Answer::Site { read_only: false, every_site: true, always: true });
    assert_eq!(outcome(&mut guard, Policy::Guarded, &Want::Page(site("z.test"), Level::Act), Millis::MAX), "runs");
    let file = Want::Page(Place::File("/docs/a.html".into()), Level::Read);
    assert_eq!(outcome(&mut guard, Policy::Guarded, &file, 5), "OnceOrAlways");
}

#[test]
fn once_covers_what_was_shown_and_always_that_folder_and_site() {
    let upload = |path: &str, to: &str| Want::Files(vec![path.into()], site(to));
    let mut guard = Guard::default();
    let pass = [answer(&mut guard, &upload("/docs/a.pdf", "a.test"), Answer::Once)];
    let mut runs = |want| matches!(guard.judge(&asker(Policy::Guarded), &[want], &pass, 0), Verdict::Run(_));
    assert!(runs(upload("/docs/a.pdf", "a.test")));
    assert!(!runs(upload("/docs/b.pdf", "a.test")) && !runs(upload("/docs/a.pdf", "b.test")));

    answer(&mut guard, &upload("/docs/a.pdf", "a.test"), Answer::Always);
    assert_eq!(outcome(&mut guard, Policy::Guarded, &upload("/docs/b.pdf", "a.test"), 0), "runs");
    for want in [upload("/docs/.ssh/key", "a.test"), upload("/docs/a.pdf", "b.test")] {
        assert_eq!(outcome(&mut guard, Policy::Guarded, &want, 0), "OnceOrAlways");
    }
}

#[test]
fn what_cannot_spare_a_site_is_refused_by_a_rule_on_it() {
    let rules = vec![Rule { site: "pay.bank.example".into(), kind: RuleKind::Ask, client: None }];
    let mut guard = Guard { rules, ..Guard::default() };
    for (want, expected) in [
        (Want::Sweep(None), "BLOCKED"),
        (Want::Sweep(Some(site("mail.bank.example"))), "BLOCKED"),
        (Want::Sweep(Some(site("otherbank.example"))), "runs"),
        (Want::Unruled(site("pay.bank.example")), "BLOCKED"),
        (Want::Unruled(site("bank.example")), "runs"),
    ] {
        assert_eq!(outcome(&mut guard, Policy::Open, &want, 0), expected, "{want:?}");
    }
}

fn any_answer() -> impl Strategy<Value = Answer> {
    let site =
        any::<[bool; 3]>().prop_map(|[read_only, every_site, always]| Answer::Site { read_only, every_site, always });
    prop_oneof![site, Just(Answer::Always), Just(Answer::Once), Just(Answer::Deny)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_answers_and_no_milder_rule_get_past_a_rule(
        answers in prop::collection::vec((0..classes().len(), any_answer()), 0..30),
        kind in prop::sample::select(vec![RuleKind::Ask, RuleKind::ReadOnly, RuleKind::Blocked]),
        policy in prop::sample::select(vec![Policy::Guarded, Policy::Open]),
    ) {
        let mut guard = Guard::default();
        for (index, answer) in answers {
            if let Verdict::Ask(question) = guard.judge(&asker(Policy::Guarded), &[classes().remove(index).0], &[], 0) {
                guard.learn(&question, answer, 0, TONIGHT);
            }
        }
        guard.rules.push(Rule { site: "*.test".into(), kind, client: None });
        guard.rules.push(Rule { site: "a.test".into(), kind: RuleKind::Ask, client: Some("editor".into()) });
        for (want, ..) in classes() {
            let outcome = outcome(&mut guard, policy, &want, 0);
            match (reach(&want).first(), kind) {
                (Some((Place::Site(_), _)), RuleKind::Blocked) | (Some((Place::Site(_), Level::Act)), RuleKind::ReadOnly) => {
                    prop_assert_eq!(outcome, "BLOCKED");
                }
                (Some((Place::Site(_), Level::Act)), RuleKind::Ask) => prop_assert_ne!(outcome, "runs"),
                _ => prop_assert_ne!(outcome, "BLOCKED"),
            }
        }
    }
}
