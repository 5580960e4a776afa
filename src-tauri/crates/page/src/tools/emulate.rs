//! `page_emulate`. The browser undoes all of it when the debugger leaves.

use sctl_api::ops::page::PageEmulate;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{action, aftermath};
use crate::{Done, fault::Result, tab::state::Device, turn::Turn, window};

/// The screen of `mobile` when no size is given.
const PHONE: (u32, u32) = (390, 844);

pub async fn run(turn: &Turn, arguments: &PageEmulate) -> Result<Done> {
    let main = turn.main().await?;
    window::sample(&turn.tab, &main).await?;
    let mut commands = Vec::new();
    if arguments.reset {
        turn.tab.state.lock().device = None;
        commands.push(("Emulation.clearDeviceMetricsOverride", json!({})));
        commands.push(("Emulation.setTouchEmulationEnabled", json!({"enabled": false})));
        commands.push(("Emulation.setEmulatedMedia", json!({"features": []})));
    }
    if arguments.sets_device() {
        let mut state = turn.tab.state.lock();
        // A size of 0 leaves that side as the window has it.
        let (width, height) = if arguments.mobile == Some(true) { PHONE } else { (0, 0) };
        let before = state.device.unwrap_or(Device { width, height, mobile: false });
        let device = Device {
            width: arguments.width.unwrap_or(before.width),
            height: arguments.height.unwrap_or(before.height),
            mobile: arguments.mobile.unwrap_or(before.mobile),
        };
        state.device = Some(device);
        let Device { width, height, mobile } = device;
        let metrics = json!({"width": width, "height": height, "mobile": mobile, "deviceScaleFactor": 0});
        commands.push(("Emulation.setDeviceMetricsOverride", metrics));
        commands.push(("Emulation.setTouchEmulationEnabled", json!({"enabled": mobile, "maxTouchPoints": 5})));
    }
    if let Some(scheme) = arguments.color_scheme {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        commands.push(("Emulation.setEmulatedMedia", json!({"features": features})));
    }
    action::send(turn, commands).await?;
    // The page hears of its new size with its next frame.
    main.call::<IgnoredAny>("painted", json!([])).await?;
    aftermath::report(turn, None).await
}
