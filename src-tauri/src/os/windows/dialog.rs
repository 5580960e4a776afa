//! The approval dialog as a task dialog, on a thread of its own.

#![expect(unsafe_code, reason = "task dialogs have only a C interface")]

use std::{
    cell::RefCell,
    ptr,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use sctl_api::state::{Answer, Choices, Prompt};
use tokio::sync::oneshot;
use windows_sys::{
    Win32::{
        Foundation::{HWND, LPARAM, S_FALSE, S_OK, WPARAM},
        UI::{
            Controls::*,
            Input::KeyboardAndMouse::{GetKeyState, VK_RETURN},
            WindowsAndMessaging::{
                HWND_TOPMOST, IDCANCEL, PostMessageW, SW_RESTORE, SWP_NOMOVE, SWP_NOSIZE, SendMessageW,
                SetForegroundWindow, SetWindowPos, ShowWindow,
            },
        },
    },
    core::HRESULT,
};

use crate::approval::question::{ARMING_DELAY, Button, Scope, WINDOW_TITLE, body_with_quotes, countdown};

const FIRST_GRANTING_ID: i32 = 100;
const FIRST_SCOPE_ID: i32 = 200;

/// A task dialog has one group of radio buttons, so the two choices are multiplied out.
const SCOPES: [(&str, Scope); 4] = [
    ("This &site, for today", Scope { every_site: false, always: false }),
    ("This site, al&ways", Scope { every_site: false, always: true }),
    ("&Every site, for today", Scope { every_site: true, always: false }),
    ("E&very site, always", Scope { every_site: true, always: true }),
];

static RAISE: AtomicBool = AtomicBool::new(false);

/// What the callback needs. It is re-entered, so it only ever borrows this.
struct Showing<'a> {
    prompt: &'a Prompt,
    reply: &'a oneshot::Sender<Answer>,
    footer: RefCell<String>,
}

pub fn open(prompt: Prompt, reply: oneshot::Sender<Answer>) {
    thread::spawn(move || {
        if let Some(answer) = run(&prompt, &reply) {
            let _ = reply.send(answer);
        }
    });
}

pub fn raise() {
    RAISE.store(true, Ordering::Relaxed);
}

fn run(prompt: &Prompt, reply: &oneshot::Sender<Answer>) -> Option<Answer> {
    let granting = Button::granting(prompt.choices);
    let scopes = if prompt.choices == Choices::Site { SCOPES.as_slice() } else { &[] };
    // As `IDCANCEL`, Deny is also what Escape and the close box press.
    let mut button_labels = vec![(IDCANCEL, wide(&Button::Deny.label("&")))];
    button_labels.extend((FIRST_GRANTING_ID..).zip(granting.iter().map(|button| wide(&button.label("&")))));
    let scope_labels: Vec<_> = (FIRST_SCOPE_ID..).zip(scopes.iter().map(|(label, _)| wide(label))).collect();
    let (buttons, radios) = (controls(&button_labels), controls(&scope_labels));

    let showing = Showing { prompt, reply, footer: RefCell::new(countdown(prompt.expires_at)) };
    let texts =
        [WINDOW_TITLE, &prompt.title, &body_with_quotes(&prompt.body, &prompt.quoted), &showing.footer.borrow()]
            .map(wide);
    let config = TASKDIALOGCONFIG {
        cbSize: size_of::<TASKDIALOGCONFIG>() as u32,
        dwFlags: TDF_ALLOW_DIALOG_CANCELLATION | TDF_CALLBACK_TIMER,
        pszWindowTitle: texts[0].as_ptr(),
        pszMainInstruction: texts[1].as_ptr(),
        pszContent: texts[2].as_ptr(),
        pszFooter: texts[3].as_ptr(),
        cButtons: buttons.len() as u32,
        pButtons: buttons.as_ptr(),
        nDefaultButton: IDCANCEL,
        cRadioButtons: radios.len() as u32,
        pRadioButtons: if radios.is_empty() { ptr::null() } else { radios.as_ptr() },
        pfCallback: Some(on_event),
        lpCallbackData: &raw const showing as isize,
        ..Default::default()
    };
    let (mut pressed, mut chosen) = (IDCANCEL, FIRST_SCOPE_ID);
    // SAFETY: all that `config` points to lives until this blocking call returns.
    if unsafe { TaskDialogIndirect(&config, &mut pressed, &mut chosen, ptr::null_mut()) } != S_OK {
        return None;
    }
    let scope = by_id(scopes, chosen - FIRST_SCOPE_ID).map_or_else(Scope::default, |(_, scope)| scope);
    Some(by_id(granting, pressed - FIRST_GRANTING_ID).unwrap_or(Button::Deny).answer(scope))
}

unsafe extern "system" fn on_event(window: HWND, event: u32, detail: WPARAM, _: LPARAM, data: isize) -> HRESULT {
    // SAFETY: `data` is the `Showing` of `run`, which outlives the dialog; `window` is that dialog, on this thread.
    unsafe {
        let showing = &*(data as *const Showing);
        let arm = |armed: bool| {
            for (id, _) in (FIRST_GRANTING_ID..).zip(Button::granting(showing.prompt.choices)) {
                SendMessageW(window, TDM_ENABLE_BUTTON as u32, id as WPARAM, armed.into());
            }
        };
        let deny = || PostMessageW(window, TDM_CLICK_BUTTON as u32, IDCANCEL as WPARAM, 0);
        match event as TASKDIALOG_NOTIFICATIONS {
            TDN_CREATED => {
                arm(false);
                SetWindowPos(window, HWND_TOPMOST, 0, 0, 0, 0, SWP_NOMOVE | SWP_NOSIZE);
                SetForegroundWindow(window);
            }
            TDN_TIMER if showing.reply.is_closed() => _ = deny(),
            // `detail` is the dialog's age in milliseconds.
            TDN_TIMER => {
                arm(detail as u128 >= ARMING_DELAY.as_millis());
                let footer = countdown(showing.prompt.expires_at);
                if showing.footer.replace(footer.clone()) != footer {
                    let text = wide(&footer);
                    SendMessageW(window, TDM_UPDATE_ELEMENT_TEXT as u32, TDE_FOOTER as WPARAM, text.as_ptr() as LPARAM);
                }
                if RAISE.swap(false, Ordering::Relaxed) {
                    ShowWindow(window, SW_RESTORE);
                    SetForegroundWindow(window);
                }
            }
            // Enter presses whichever button has the focus, but must deny.
            TDN_BUTTON_CLICKED if detail != IDCANCEL as WPARAM && GetKeyState(VK_RETURN.into()) < 0 => {
                deny();
                return S_FALSE;
            }
            _ => {}
        }
    }
    S_OK
}

fn controls(labels: &[(i32, Vec<u16>)]) -> Vec<TASKDIALOG_BUTTON> {
    labels.iter().map(|(id, label)| TASKDIALOG_BUTTON { nButtonID: *id, pszButtonText: label.as_ptr() }).collect()
}

fn by_id<T: Copy>(items: &[T], index: i32) -> Option<T> {
    items.get(usize::try_from(index).ok()?).copied()
}

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
