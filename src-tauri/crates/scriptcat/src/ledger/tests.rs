use std::collections::HashMap;

use proptest::{prelude::*, test_runner::RngSeed};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::*;

type Outcome = oneshot::Receiver<Result<Fields>>;

fn attach(ledger: &mut Ledger, at: Instant) -> (u64, UnboundedReceiver<Message>) {
    let (outbox, sent) = mpsc::unbounded_channel();
    (ledger.attach(outbox, at, 2), sent)
}

fn begin(ledger: &mut Ledger, id: &str, nature: Nature) -> Outcome {
    let (done, outcome) = oneshot::channel();
    ledger.begin(Call { id: id.into(), frame: Message::text(id), nature, change: Some(id.into()), done });
    outcome
}

fn drain(sent: &mut UnboundedReceiver<Message>) -> Vec<Message> {
    std::iter::from_fn(|| sent.try_recv().ok()).collect()
}

#[test]
fn an_approval_survives_a_swap_but_not_a_redial() {
    for (delay, survives) in [(0, true), (1400, true), (2000, false)] {
        let (mut ledger, start) = (Ledger::default(), Instant::now());
        let (old, _sent) = attach(&mut ledger, start);
        let mut write = begin(&mut ledger, "write", Nature::Once);
        let _list = begin(&mut ledger, "list", Nature::Lookup);
        ledger.detach(old, start);
        let (_, mut sent) = attach(&mut ledger, start + Duration::from_millis(delay));
        assert_eq!(drain(&mut sent), [Message::text("list")]);

        ledger.expire(start, start + RETURN_TIME);
        assert!(ledger.is_online());
        assert_eq!(write.try_recv().ok(), (!survives).then(|| Err(unanswered())));
        assert_eq!(drain(&mut sent), Vec::from_iter((!survives).then(|| frames::cancel("write"))));
    }
}

#[test]
fn an_older_socket_does_not_inherit_the_calls_of_an_incognito_copy() {
    let (mut ledger, start) = (Ledger::default(), Instant::now());
    let (_regular, (incognito, _sent)) = (attach(&mut ledger, start), attach(&mut ledger, start));
    let mut write = begin(&mut ledger, "write", Nature::Once);
    ledger.detach(incognito, start);
    ledger.expire(start, start);
    assert_eq!((write.try_recv(), ledger.is_online()), (Ok(Err(unanswered())), true));
}

#[test]
fn a_socket_that_is_pushed_out_hands_its_calls_on_at_once() {
    let (mut ledger, start) = (Ledger::default(), Instant::now());
    let (first, mut sent) = attach(&mut ledger, start);
    let mut write = begin(&mut ledger, "write", Nature::Once);
    let _later = (attach(&mut ledger, start), attach(&mut ledger, start));
    assert!(drain(&mut sent).len() == 1 && sent.is_closed() && !ledger.detach(first, start));
    ledger.expire(start, start);
    assert_eq!(write.try_recv(), Err(oneshot::error::TryRecvError::Empty));
}

#[test]
fn a_change_that_outran_its_cancel_is_told_once() {
    let (mut ledger, start) = (Ledger::default(), Instant::now());
    let _line = attach(&mut ledger, start);
    drop(begin(&mut ledger, "write", Nature::Once));
    ledger.abandon("write", start);
    assert_eq!(ledger.answer("write", Ok(Fields::new())), Some("write".into()));
    assert_eq!(ledger.answer("write", Ok(Fields::new())), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_write_is_sent_once_at_most_and_ends_answered_or_cancelled(
        steps in prop::collection::vec((0..6, 0..8usize, 0..2500u64), 0..40),
    ) {
        let (mut ledger, mut now) = (Ledger::default(), Instant::now());
        let (mut lines, mut ends, mut calls, mut answered) = (Vec::new(), VecDeque::new(), HashMap::new(), Vec::new());
        for (step, pick, delay) in steps {
            now += Duration::from_millis(delay);
            let id = pick.to_string();
            match step {
                0 => lines.push(attach(&mut ledger, now)),
                1 => {
                    ledger.detach(pick as u64, now);
                    ends.push_back(now);
                }
                2 => ends.pop_front().into_iter().for_each(|ended| ledger.expire(ended, now)),
                3 if !calls.contains_key(&id) => drop(calls.insert(id.clone(), begin(&mut ledger, &id, Nature::Once))),
                4 if calls.contains_key(&id) => {
                    ledger.answer(&id, Ok(Fields::new()));
                    answered.push(id);
                }
                _ => ledger.abandon(&id, now),
            }
        }
        lines.iter().for_each(|(serial, _)| _ = ledger.detach(*serial, now));
        ledger.expire(now, now);
        prop_assert!(!ledger.is_online() && ledger.calls.is_empty());

        let sent: Vec<_> = lines.iter_mut().flat_map(|(_, sent)| drain(sent)).collect();
        let on_return = drain(&mut attach(&mut ledger, now).1);
        for id in calls.keys() {
            let times = sent.iter().filter(|frame| **frame == Message::text(id)).count();
            prop_assert!(times <= 1);
            prop_assert_eq!(on_return.contains(&frames::cancel(id)), times == 1 && !answered.contains(id));
        }
    }
}
