//! The approval dialog as a `CFUserNotification`, on a thread of its own.

#![expect(unsafe_code, reason = "user notifications have only a C interface")]

use std::{
    thread,
    time::{Duration, Instant},
};

use objc2_core_foundation::*;
use sctl_api::state::{Answer, Choices, Prompt};
use tokio::sync::oneshot;

use crate::approval::question::{ARMING_DELAY, Button, Scope, WINDOW_TITLE, body_with_quotes};

const LEVEL: CFOptionFlags = kCFUserNotificationCautionAlertLevel;
const TICK: Duration = Duration::from_millis(100);
const RESPONSE_MASK: CFOptionFlags = 0b11;
const EVERY_SITE_TICKED: CFOptionFlags = 1 << 8;
const ALWAYS_TICKED: CFOptionFlags = 1 << 9;

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGEventSourceKeyState(state: i32, key: u16) -> bool;
}

pub fn open(prompt: Prompt, reply: oneshot::Sender<Answer>) {
    thread::spawn(move || {
        if let Some(answer) = run(&prompt, || reply.is_closed()) {
            let _ = reply.send(answer);
        }
    });
}

/// The alert floats above every window by itself.
pub fn raise() {}

fn run(prompt: &Prompt, withdrawn: impl Fn() -> bool) -> Option<Answer> {
    let granting = Button::granting(prompt.choices);
    let mut error = 0;
    // Buttons cannot be disabled, so the alert starts with Deny alone and gains the others later.
    // SAFETY: the dictionary holds the types that its keys call for, and `error` is writable.
    let alert =
        unsafe { CFUserNotification::new(None, 0.0, LEVEL, &mut error, Some(content(prompt, &[]).as_opaque())) }?;
    let shown = Instant::now();
    let (mut offered, mut flags): (&[Button], _) = (&[], 0);
    loop {
        let polled = Instant::now();
        // SAFETY: `flags` is writable.
        if unsafe { alert.receive_response(TICK.as_secs_f64(), &mut flags) } == 0 {
            break;
        }
        // A failure has no status of its own, but comes back long before the tick is over.
        if withdrawn() || polled.elapsed() < TICK / 2 {
            alert.cancel();
            return None;
        }
        if offered.is_empty() && shown.elapsed() >= ARMING_DELAY {
            offered = granting;
            // SAFETY: as above.
            unsafe { alert.update(0.0, LEVEL, Some(content(prompt, offered).as_opaque())) };
        }
    }

    let slots = [kCFUserNotificationOtherResponse, kCFUserNotificationAlternateResponse];
    let pressed = slots.iter().zip(offered).find(|(slot, _)| **slot == flags & RESPONSE_MASK && !escape_is_down());
    let scope = Scope { every_site: flags & EVERY_SITE_TICKED != 0, always: flags & ALWAYS_TICKED != 0 };
    Some(pressed.map_or(Answer::Deny, |(_, button)| button.answer(scope)))
}

/// Apple does not say which button Escape presses. Whichever it is, it must not grant.
fn escape_is_down() -> bool {
    const COMBINED_SESSION_STATE: i32 = 0;
    const ESCAPE: u16 = 0x35;
    CGEventSourceKeyState(COMBINED_SESSION_STATE, ESCAPE)
}

fn content(prompt: &Prompt, granting: &[Button]) -> CFRetained<CFMutableDictionary<CFString, CFType>> {
    let content = CFMutableDictionary::<CFString, CFType>::empty();
    let set = |key: Option<&CFString>, value: &CFType| _ = key.map(|key| content.set(key, value));
    let text = CFString::from_str;
    // Each update would clear the check boxes, so the alert names the time where the others count down.
    let deadline = jiff::Timestamp::from_millisecond(prompt.expires_at).unwrap_or_default();
    let deadline = deadline.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%H:%M");
    let message =
        format!("{}\n\nWith no answer, this is refused at {deadline}.", body_with_quotes(&prompt.body, &prompt.quoted));
    // SAFETY: the keys are constants of the framework.
    unsafe {
        set(kCFUserNotificationAlertHeaderKey, &text(&format!("{WINDOW_TITLE}: {}", prompt.title)));
        set(kCFUserNotificationAlertMessageKey, &text(&message));
        set(kCFUserNotificationDefaultButtonTitleKey, &text(&Button::Deny.label("")));
        let slots = [kCFUserNotificationOtherButtonTitleKey, kCFUserNotificationAlternateButtonTitleKey];
        for (slot, button) in slots.into_iter().zip(granting) {
            set(slot, &text(&button.label("")));
        }
        if prompt.choices == Choices::Site {
            let boxes = [text("On every site, not only this one"), text("Always, not only today")];
            set(kCFUserNotificationCheckBoxTitlesKey, &CFArray::from_retained_objects(&boxes));
        }
    }
    content
}
