//! The questions that wait for the person, in arrival order.

use sctl_api::{
    Code, Millis, Result,
    state::{Answer, Prompt},
};

use crate::{Question, Topic};

const MAX_WAITING: usize = 20;
const QUIET_AFTER_DENIAL: Millis = 60_000;

/// `T` is the host's way to reach the calls that wait on a question.
pub struct Approvals<T> {
    patience: Millis,
    last_id: u32,
    queue: Vec<Waiting<T>>,
    denials: Vec<Denial>,
}

pub struct Waiting<T> {
    pub id: u32,
    pub question: Question,
    pub expires_at: Millis,
    pub callers: T,
    caller_count: usize,
}

struct Denial {
    client: String,
    topic: Topic,
    until: Millis,
}

impl<T> Waiting<T> {
    pub fn prompt(&self, browser_name: &str) -> Prompt {
        self.question.prompt(self.id, self.expires_at, browser_name)
    }
}

impl<T: Default> Approvals<T> {
    /// A question expires `patience` after it was first asked.
    pub fn new(patience: Millis) -> Self {
        Self { patience, last_id: 0, queue: Vec::new(), denials: Vec::new() }
    }

    pub fn waiting(&self) -> &[Waiting<T>] {
        &self.queue
    }

    /// Adds a caller to the same question if it is waiting already, and otherwise queues it.
    pub fn join(&mut self, question: Question, now: Millis) -> Result<&Waiting<T>> {
        self.denials.retain(|denial| denial.until > now);
        let denied = |denial: &&Denial| denial.client == question.asker.client && denial.topic.refuses(&question.topic);
        if let Some(denial) = self.denials.iter().find(denied) {
            return Err(Code::UserRejected.error(format!(
                "the person has just refused to let this client {}, and is not asked again for {} s. Ask them what \
                 they want instead",
                question.topic.request(),
                (denial.until - now + 999) / 1000
            )));
        }
        let index = match self.queue.iter().position(|waiting| is_same(&waiting.question, &question)) {
            Some(index) => index,
            None if self.queue.len() >= MAX_WAITING => {
                return Err(Code::RateLimited.error(format!(
                    "{MAX_WAITING} requests are waiting for the person already; try again once they have answered"
                )));
            }
            None => {
                self.last_id += 1;
                let (id, expires_at) = (self.last_id, now + self.patience);
                self.queue.push(Waiting { id, question, expires_at, callers: T::default(), caller_count: 0 });
                self.queue.len() - 1
            }
        };
        self.queue[index].caller_count += 1;
        Ok(&self.queue[index])
    }

    /// A caller has gone. A question about a single operation goes with its last caller.
    pub fn leave(&mut self, id: u32) {
        self.queue.retain_mut(|waiting| {
            waiting.caller_count -= usize::from(waiting.id == id);
            waiting.caller_count > 0 || waiting.question.topic.is_lasting()
        });
    }

    /// Takes the question that was answered, unless the answer is late.
    pub fn answer(&mut self, id: u32, answer: Answer, now: Millis) -> Option<Waiting<T>> {
        let waiting = self.withdraw(|waiting| waiting.id == id && waiting.expires_at > now).pop()?;
        let Question { asker, topic, .. } = &waiting.question;
        // "Read only" refuses acting. Reading is granted, so it will not be asked about.
        if !topic.is_allowed_by(answer) || matches!(answer, Answer::Site { read_only: true, .. }) {
            let (client, topic) = (asker.client.clone(), topic.clone());
            self.denials.push(Denial { client, topic, until: now + QUIET_AFTER_DENIAL });
        }
        Some(waiting)
    }

    pub fn withdraw(&mut self, mut unwanted: impl FnMut(&Waiting<T>) -> bool) -> Vec<Waiting<T>> {
        self.queue.extract_if(.., |waiting| unwanted(waiting)).collect()
    }
}

fn is_same(a: &Question, b: &Question) -> bool {
    a.topic == b.topic
        && a.asker.browser == b.asker.browser
        && (a.asker.client == b.asker.client || a.topic == Topic::Loosen)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::{Asker, Want};

    fn question(client: &str, topic: Topic) -> Question {
        Question { asker: Asker { client: client.into(), ..Asker::default() }, topic, want: Want::Free }
    }

    fn site(name: impl ToString) -> Topic {
        Topic::Site { site: name.to_string(), upgrade: false }
    }

    fn join(approvals: &mut Approvals<()>, client: &str, topic: Topic, now: Millis) -> Result<u32, Code> {
        approvals.join(question(client, topic), now).map(|waiting| waiting.id).map_err(|error| error.code)
    }

    #[test]
    fn a_denial_holds_for_a_minute_and_for_that_client() {
        let mut approvals = Approvals::new(300_000);
        let id = join(&mut approvals, "a", site("x"), 0).unwrap();
        assert_eq!(join(&mut approvals, "a", site("x"), 0), Ok(id));
        assert!(approvals.answer(id, Answer::Deny, 10).is_some());
        assert_eq!(join(&mut approvals, "a", site("x"), 60_009), Err(Code::UserRejected));
        assert!(join(&mut approvals, "b", site("x"), 20).is_ok());
        assert!(join(&mut approvals, "a", site("x"), 60_010).is_ok());
    }

    #[test]
    fn the_twenty_first_question_and_a_late_answer_are_refused() {
        let mut approvals = Approvals::new(100);
        (0..20).for_each(|n| assert!(join(&mut approvals, "a", site(n), 0).is_ok()));
        assert_eq!(join(&mut approvals, "a", site(20), 0), Err(Code::RateLimited));
        assert_eq!(join(&mut approvals, "a", site(0), 0), Ok(1));
        assert!(approvals.answer(1, Answer::Deny, 100).is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_queue_stays_ordered_bounded_and_owed(steps in prop::collection::vec((0..4u8, 0..30usize), 0..200)) {
            let mut approvals = Approvals::<()>::new(1_000_000);
            let mut callers: Vec<u32> = Vec::new();
            for (now, (step, n)) in (0..).step_by(1000).zip(steps) {
                match step {
                    0 => callers.extend(join(&mut approvals, "a", site(n), now)),
                    1 => {
                        let topic = Topic::Action { site: n.to_string(), intent: String::new() };
                        callers.extend(join(&mut approvals, "a", topic, now));
                    }
                    2 if !callers.is_empty() => approvals.leave(callers.swap_remove(n % callers.len())),
                    _ => drop(approvals.answer(n as u32, Answer::Once, now)),
                }
                let queue = approvals.waiting();
                prop_assert!(queue.len() <= MAX_WAITING && queue.is_sorted_by_key(|waiting| waiting.id));
                for (index, waiting) in queue.iter().enumerate() {
                    prop_assert!(waiting.question.topic.is_lasting() || callers.contains(&waiting.id));
                    prop_assert!(!queue[..index].iter().any(|earlier| is_same(&earlier.question, &waiting.question)));
                }
            }
        }
    }
}
