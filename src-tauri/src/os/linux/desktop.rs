use std::{env, ffi::CString, path::PathBuf, ptr};

use gtk::{gdk_pixbuf::Pixbuf, gio, glib, prelude::*};
use tokio::sync::oneshot;

/// Joins the desktop session. Tauri would panic without one. Call it before any thread is started.
pub fn connect() -> Result<(), String> {
    // Nothing that sctl draws needs the GPU, and its drivers would take a third of the idle app's memory.
    for (name, value) in [("GDK_GL", "disable"), ("WEBKIT_DISABLE_DMABUF_RENDERER", "1")] {
        if env::var_os(name).is_none() {
            #[expect(unsafe_code, reason = "GTK and WebKit take these settings only from the environment")]
            // SAFETY: there is no other thread yet.
            unsafe {
                env::set_var(name, value);
            }
        }
    }
    gtk::init().map_err(|_| {
        "there is no display to show the app on. Start it in a desktop session, or run `sctl serve`, which needs none."
    })?;
    if let Ok(icon) = Pixbuf::from_read(include_bytes!("../../../../icons/extension-128.png").as_slice()) {
        gtk::Window::set_default_icon(&icon);
    }
    glib::spawn_future_local(follow_colour_scheme());
    Ok(())
}

/// Tauri does this only once it has made a window, and dialogs often come first.
async fn follow_colour_scheme() -> Option<()> {
    const PREFER_DARK: u32 = 1;
    let portal =
        ["org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Settings"];
    let reply = call(portal, "Read", ("org.freedesktop.appearance", "color-scheme").to_variant()).await?;
    if reply.as_variant()?.as_variant()?.get() == Some(PREFER_DARK) {
        gtk::Settings::default()?.set_gtk_application_prefer_dark_theme(true);
    }
    Some(())
}

/// Whether a panel shows tray icons, by either of the two protocols.
pub async fn has_tray() -> bool {
    let bus = ["org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"];
    let found = on_main_thread(async move || {
        let watched = call(bus, "NameHasOwner", ("org.kde.StatusNotifierWatcher",).to_variant()).await;
        (watched.and_then(|owned| owned.get()) == Some(true) || has_xembed_tray()).then_some(())
    });
    found.await.is_some()
}

#[expect(unsafe_code, reason = "GDK tells the owner of a selection only if it is in this process")]
fn has_xembed_tray() -> bool {
    let on_x11 = gtk::gdk::Display::default().is_some_and(|display| display.backend().is_x11());
    let Some(xlib) = on_x11.then(x11_dl::xlib::Xlib::open).and_then(Result::ok) else { return false };
    // SAFETY: the display is checked before use and closed after its last use, and `name` outlives its call.
    unsafe {
        let display = (xlib.XOpenDisplay)(ptr::null());
        if display.is_null() {
            return false;
        }
        let name = CString::new(format!("_NET_SYSTEM_TRAY_S{}", (xlib.XDefaultScreen)(display))).unwrap_or_default();
        let owner = (xlib.XGetSelectionOwner)(display, (xlib.XInternAtom)(display, name.as_ptr(), 0));
        (xlib.XCloseDisplay)(display);
        owner != 0
    }
}

/// Blocks until the person has dismissed the message.
pub fn alert(title: &str, message: &str) {
    let dialog = message_dialog(gtk::MessageType::Error, title, message);
    dialog.add_button("_Close", gtk::ResponseType::Close);
    dialog.run();
    dialog.close();
}

/// Whether the person chose `verb` rather than Cancel.
pub async fn confirm(title: &'static str, message: String, verb: &'static str) -> bool {
    let agreed = on_main_thread(async move || {
        let dialog = message_dialog(gtk::MessageType::Warning, title, &message);
        dialog.add_buttons(&[("_Cancel", gtk::ResponseType::Cancel), (&format!("_{verb}"), gtk::ResponseType::Accept)]);
        dialog.set_default_response(gtk::ResponseType::Cancel);
        dialog.set_keep_above(true);
        let response = dialog.run_future().await;
        dialog.close();
        (response == gtk::ResponseType::Accept).then_some(())
    });
    agreed.await.is_some()
}

fn message_dialog(kind: gtk::MessageType, title: &str, message: &str) -> gtk::MessageDialog {
    let dialog = gtk::MessageDialog::builder().title("sctl").message_type(kind).text(title).secondary_text(message);
    dialog.window_position(gtk::WindowPosition::Center).build()
}

pub async fn choose_csv_file(title: &'static str) -> Option<PathBuf> {
    on_main_thread(async move || {
        let filter = gtk::FileFilter::new();
        filter.add_pattern("*.[cC][sS][vV]");
        pick(gtk::FileChooserNative::builder().title(title).filter(&filter).build()).await
    })
    .await
}

pub async fn choose_save_path(name: String) -> Option<PathBuf> {
    on_main_thread(async move || {
        let chooser = gtk::FileChooserNative::builder()
            .title("Export")
            .action(gtk::FileChooserAction::Save)
            .do_overwrite_confirmation(true)
            .build();
        chooser.set_current_name(&name);
        pick(chooser).await
    })
    .await
}

async fn pick(chooser: gtk::FileChooserNative) -> Option<PathBuf> {
    chooser.set_current_folder(glib::user_special_dir(glib::UserDirectory::Downloads).unwrap_or_else(glib::home_dir));
    (chooser.run_future().await == gtk::ResponseType::Accept).then(|| chooser.filename())?
}

async fn on_main_thread<T: Send + 'static>(work: impl AsyncFnOnce() -> Option<T> + Send + 'static) -> Option<T> {
    let (done, result) = oneshot::channel();
    glib::idle_add_once(move || {
        glib::spawn_future_local(async move { done.send(work().await).ok() });
    });
    result.await.ok()?
}

/// The first value that a method on the session bus returns.
async fn call([name, path, interface]: [&str; 3], method: &str, arguments: glib::Variant) -> Option<glib::Variant> {
    const TIMEOUT_MS: i32 = 2000;
    let bus = gio::bus_get_future(gio::BusType::Session).await.ok()?;
    let flags = gio::DBusCallFlags::NONE;
    let reply = bus.call_future(Some(name), path, interface, method, Some(&arguments), None, flags, TIMEOUT_MS).await;
    reply.ok()?.try_child_value(0)
}
