//! The approval dialog in GTK.

use std::{cell::RefCell, pin::pin};

use futures_util::future::{Either, select};
use gtk::{gdk::keys::constants as key, glib, pango, prelude::*};
use sctl_api::state::{Answer, Choices, Prompt};
use tokio::sync::oneshot;

use crate::approval::question::{ARMING_DELAY, Button, Scope, WINDOW_TITLE, countdown, quote_caption};

const STYLE: &str = "
    .sctl-question { font-size: 1.2em; font-weight: bold; }
    .sctl-aside { opacity: .75; }
    .sctl-quote { border-left: 3px solid alpha(currentColor, .35); background: alpha(currentColor, .06); }
    .sctl-quote label { font-family: monospace; padding: 4px 10px; }";
const TEXT_WIDTH: i32 = 420;
const QUOTED_COLUMNS: i32 = 50;
const FIRST_QUOTED_LINES: usize = 12;
const QUOTED_BATCH: usize = 100;

thread_local! {
    static ON_SCREEN: RefCell<glib::WeakRef<gtk::Dialog>> = RefCell::default();
}

pub fn open(prompt: Prompt, mut reply: oneshot::Sender<Answer>) {
    glib::MainContext::default().spawn_from_within(move || async move {
        let (dialog, answer) = build(&prompt);
        ON_SCREEN.set(dialog.downgrade());
        // Unlike `run_future`, this leaves the rest of the app usable: Pause must stay within reach.
        let (responded, response) = oneshot::channel();
        let responded = RefCell::new(Some(responded));
        dialog.connect_response(move |_, id| _ = responded.take().map(|responded| responded.send(id)));
        if prompt.choices == Choices::Done {
            stand_aside(&dialog);
        } else {
            dialog.show_all();
            dialog.present();
        }

        let response = match select(response, pin!(reply.closed())).await {
            Either::Left((response, _)) => response.ok(),
            Either::Right(_) => None,
        };
        if let Some(response) = response {
            let _ = reply.send(answer(response));
        }
        dialog.close();
    });
}

/// The person has work to do in the page, so the dialog leaves them the keyboard and the middle of the screen.
fn stand_aside(dialog: &gtk::Dialog) {
    const MARGIN: i32 = 24;
    dialog.set_focus_on_map(false);
    let display = dialog.display();
    if let Some(area) = display.primary_monitor().or_else(|| display.monitor(0)).map(|monitor| monitor.workarea()) {
        dialog.content_area().show_all();
        let (width, height) = dialog.size();
        dialog.set_position(gtk::WindowPosition::None);
        dialog.move_(area.x() + area.width() - width - MARGIN, area.y() + area.height() - height - 3 * MARGIN);
    }
    dialog.show_all();
}

pub fn raise() {
    glib::idle_add_once(|| {
        if let Some(dialog) = ON_SCREEN.with_borrow(glib::WeakRef::upgrade) {
            dialog.present();
        }
    });
}

/// The dialog, and what each of its responses means.
fn build(prompt: &Prompt) -> (gtk::Dialog, impl Fn(gtk::ResponseType) -> Answer + use<>) {
    let dialog = gtk::Dialog::builder()
        .title(WINDOW_TITLE)
        .resizable(false)
        .urgency_hint(true)
        .skip_taskbar_hint(false)
        .window_position(gtk::WindowPosition::Center)
        .border_width(12)
        .build();
    dialog.set_keep_above(true);
    dialog.stick();
    // In a group of its own, it can be answered while a modal file chooser is open.
    gtk::WindowGroup::new().add_window(&dialog);
    if let Some(accessible) = dialog.accessible() {
        accessible.set_role(gtk::atk::Role::Alert);
        accessible.set_description(&format!("{} {}", prompt.title, prompt.body));
    }

    let column = gtk::Box::new(gtk::Orientation::Vertical, 12);
    column.set_width_request(TEXT_WIDTH);
    column.add(&styled(text(&prompt.title), "sctl-question"));
    column.add(&text(&prompt.body));
    if !prompt.quoted.is_empty() {
        column.add(&quotation(&prompt.quoted));
    }
    let scope = (prompt.choices == Choices::Site).then(|| add_scope(&column));
    column.add(&ticking_countdown(prompt));

    let row = gtk::Box::builder().spacing(16).margin(8).margin_bottom(16).build();
    let icon = gtk::Window::default_icon_list().pop();
    let icon = icon.and_then(|icon| icon.scale_simple(48, 48, gtk::gdk_pixbuf::InterpType::Bilinear));
    let image = gtk::Image::from_pixbuf(icon.as_ref());
    image.set_valign(gtk::Align::Start);
    row.add(&image);
    row.add(&column);
    dialog.content_area().add(&row);

    let granting = Button::granting(prompt.choices);
    add_buttons(&dialog, granting);
    let answer = move |response| {
        let gtk::ResponseType::Other(index) = response else { return Answer::Deny };
        let scope = scope.as_ref().map_or_else(Scope::default, |read| read());
        granting.get(usize::from(index)).map_or(Answer::Deny, |button| button.answer(scope))
    };
    (dialog, answer)
}

fn add_buttons(dialog: &gtk::Dialog, granting: &[Button]) {
    let deny = styled(dialog.add_button(&Button::Deny.label("_"), gtk::ResponseType::Reject), "suggested-action");
    dialog.set_default_response(gtk::ResponseType::Reject);
    deny.grab_focus();
    // Enter would otherwise press whichever button has the focus.
    dialog.connect_key_press_event(|dialog, event| {
        if ![key::Return, key::KP_Enter, key::ISO_Enter].contains(&event.keyval()) {
            return glib::Propagation::Proceed;
        }
        dialog.response(gtk::ResponseType::Reject);
        glib::Propagation::Stop
    });

    for (index, button) in (0..).zip(granting) {
        let widget = dialog.add_button(&button.label("_"), gtk::ResponseType::Other(index));
        widget.set_sensitive(false);
        dialog.connect_map_event(move |_, _| {
            let widget = widget.clone();
            glib::timeout_add_local_once(ARMING_DELAY, move || widget.set_sensitive(true));
            glib::Propagation::Proceed
        });
    }
}

/// Adds the site question's two choices, and returns a way to read them.
fn add_scope(column: &gtk::Box) -> impl Fn() -> Scope + use<> {
    let grid = gtk::Grid::builder().column_spacing(18).row_spacing(4).build();
    let choice = |row, caption: &str, narrow: &str, wide: &str| {
        let narrow = gtk::RadioButton::with_mnemonic(narrow);
        let wide = gtk::RadioButton::with_mnemonic_from_widget(&narrow, wide);
        grid.attach(&styled(gtk::Label::builder().label(caption).xalign(0.0).build(), "sctl-aside"), 0, row, 1, 1);
        grid.attach(&narrow, 1, row, 1, 1);
        grid.attach(&wide, 2, row, 1, 1);
        wide
    };
    let every_site = choice(0, "Where", "This _site", "_Every site");
    let always = choice(1, "How long", "For _today", "Al_ways");
    column.add(&grid);
    move || Scope { every_site: every_site.is_active(), always: always.is_active() }
}

fn quotation(lines: &[String]) -> gtk::Box {
    let list = gtk::Box::new(gtk::Orientation::Vertical, 0);
    let mut rest = Vec::from(lines).into_iter();
    let mut add_batch = move |list: &gtk::Box, size| {
        for line in rest.by_ref().take(size).map(|line| text(&line)) {
            // The scroller works out its height from the narrowest that a line may get.
            line.set_width_chars(QUOTED_COLUMNS);
            line.show();
            list.add(&line);
        }
        rest.len() > 0
    };
    // Laying out thousands of lines takes a while, so all but the first come once the dialog is up.
    if add_batch(&list, FIRST_QUOTED_LINES) {
        let list = list.downgrade();
        glib::idle_add_local(move || list.upgrade().is_some_and(|list| add_batch(&list, QUOTED_BATCH)).into());
    }
    // However many lines there are, the buttons stay on screen.
    let scroller = gtk::ScrolledWindow::builder()
        .hscrollbar_policy(gtk::PolicyType::Never)
        .overlay_scrolling(false)
        .propagate_natural_height(true)
        .max_content_height(220)
        .child(&list)
        .build();
    let quotation = gtk::Box::new(gtk::Orientation::Vertical, 4);
    quotation.add(&styled(text(&quote_caption(lines)), "sctl-aside"));
    quotation.add(&styled(scroller, "sctl-quote"));
    quotation
}

fn ticking_countdown(prompt: &Prompt) -> gtk::Label {
    let expires_at = prompt.expires_at;
    let label = styled(text(&countdown(expires_at)), "sctl-aside");
    let shown = label.downgrade();
    glib::timeout_add_seconds_local(1, move || {
        shown.upgrade().map(|label| label.set_text(&countdown(expires_at))).is_some().into()
    });
    label
}

/// A wrapping label that never reads its text as markup.
fn text(text: &str) -> gtk::Label {
    let label = gtk::Label::builder().label(text).xalign(0.0).max_width_chars(1);
    let label = label.wrap(true).wrap_mode(pango::WrapMode::WordChar).build();
    // A hyphen added at a line break would show another host or path than the real one. The bindings offer this
    // attribute only through markup, so blanks stand in for the text.
    let unhyphenated = format!("<span insert_hyphens='false'>{}</span>", " ".repeat(text.len()));
    label.set_attributes(pango::parse_markup(&unhyphenated, '\0').ok().map(|(attributes, ..)| attributes).as_ref());
    label
}

fn styled<W: IsA<gtk::Widget>>(widget: W, class: &str) -> W {
    static INSTALLED: std::sync::Once = std::sync::Once::new();
    INSTALLED.call_once(|| {
        let provider = gtk::CssProvider::new();
        if let (Ok(()), Some(screen)) = (provider.load_from_data(STYLE.as_bytes()), gtk::gdk::Screen::default()) {
            gtk::StyleContext::add_provider_for_screen(&screen, &provider, gtk::STYLE_PROVIDER_PRIORITY_APPLICATION);
        }
    });
    widget.style_context().add_class(class);
    widget
}
