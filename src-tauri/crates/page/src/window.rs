//! Notices that the person has moved or resized a managed browser's window. What they chose then stands.

use sctl_api::ops::{page::read::WindowLayout, trace::Happening};
use serde::Deserialize;
use serde_json::json;

use crate::{debug, fault::Result, frame::Frame, tab::Tab};

/// Window managers round.
const SLACK: i32 = 2;

#[derive(Default)]
pub(crate) struct Samples {
    /// With whether the viewport was emulated.
    last: Option<(WindowLayout, bool)>,
    /// It has changed since a snapshot last said so.
    unreported: bool,
}

impl Samples {
    pub fn take_change(&mut self) -> Option<WindowLayout> {
        self.last.filter(|_| std::mem::take(&mut self.unreported)).map(|(layout, _)| layout)
    }
}

pub(crate) async fn sample(tab: &Tab, main: &Frame) -> Result<()> {
    if !tab.options.follows_window {
        return Ok(());
    }
    let mut now = measure(tab, main).await?;
    let (before, emulated) = {
        let state = &mut *tab.state.lock();
        let emulated = state.device.is_some();
        (state.window.last.replace((now, emulated)), emulated)
    };
    if !before.is_some_and(|(before, was_emulated)| differs(before, now, !emulated && !was_emulated)) {
        return Ok(());
    }
    if emulated {
        tab.state.lock().device = None;
        tab.post(None, "Emulation.setTouchEmulationEnabled", json!({"enabled": false}));
        tab.command("Emulation.clearDeviceMetricsOverride", json!({})).await?;
        main.call::<serde::de::IgnoredAny>("painted", json!([])).await?;
        now = measure(tab, main).await?;
    }
    tab.state.lock().window = Samples { last: Some((now, false)), unreported: true };
    let WindowLayout { width, height, viewport_width, viewport_height, .. } = now;
    debug::note_now(tab, Happening::Resize { width, height, viewport_width, viewport_height });
    Ok(())
}

fn differs(before: WindowLayout, now: WindowLayout, with_viewport: bool) -> bool {
    let numbers = |at: WindowLayout| [at.x, at.y, at.width, at.height, at.viewport_width, at.viewport_height];
    let pairs = numbers(before).into_iter().zip(numbers(now));
    pairs.take(if with_viewport { 6 } else { 4 }).any(|(before, now)| (before - now).abs() > SLACK)
}

/// Under emulation, the page is told of a window that is not there.
async fn measure(tab: &Tab, main: &Frame) -> Result<WindowLayout> {
    #[derive(Deserialize)]
    struct Window {
        bounds: Bounds,
    }
    #[derive(Deserialize)]
    struct Bounds {
        left: i32,
        top: i32,
        width: i32,
        height: i32,
    }
    let window = tab.send(None, "Browser.getWindowForTarget", json!({}));
    let (Window { bounds }, (viewport_width, viewport_height)) =
        tokio::try_join!(window, main.call("viewportSize", json!([])))?;
    let Bounds { left: x, top: y, width, height } = bounds;
    Ok(WindowLayout { x, y, width, height, viewport_width, viewport_height })
}
