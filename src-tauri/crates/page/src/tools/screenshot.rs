//! `page_screenshot`.

use std::{convert::Infallible, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use sctl_api::{
    Code, Error, FrameUse, Image, Interface, MAX_RESULT_BYTES,
    ops::page::{ImageFormat, Locator, PageScreenshot, Screenshot},
};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::{
    Undo,
    action::{self, Attempts},
    aftermath,
};
use crate::{
    Done,
    fault::{Fault, Result},
    frame::{self, Frame},
    turn::Turn,
};

const PICTURE_WITHIN: Duration = Duration::from_secs(15);
const REDRAW_AFTER: Duration = Duration::from_millis(60);
/// Some models refuse a larger image, and with it the rest of the conversation.
const LONGEST_MCP_SIDE: f64 = 2000.0;
/// JPEG's limit.
const LONGEST_SIDE: f64 = 65_000.0;
/// Leaves room for the rest of the result.
const MOST_BASE64: usize = MAX_RESULT_BYTES - 16 * 1024;
/// Enough base64 to hold the size of any image that the browser makes.
const HEADER: usize = 4096;

/// In CSS pixels.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct View {
    title: String,
    /// Device pixels per CSS pixel.
    density: f64,
    /// From the document's corner.
    viewport: Area,
    scroll_x: f64,
    scroll_y: f64,
}

#[derive(Deserialize)]
struct Framed {
    area: Area,
    label: String,
}

struct Picture {
    image: Image,
    scale: f64,
    title: String,
}

pub async fn run(turn: &Turn, arguments: &PageScreenshot) -> Result<Done> {
    let Picture { image, scale, title } = take(turn, arguments).await?;
    let (action, location) = aftermath::describe(turn, title).await;
    let mut done = turn.done(&Screenshot { action, mime_type: image.mime_type.clone(), scale }, location)?;
    done.reply.image = Some(image);
    Ok(done)
}

/// A picture of the viewport, and its pixels per CSS pixel.
pub async fn viewport(turn: &Turn) -> Result<(Image, f64)> {
    take(turn, &PageScreenshot::default()).await.map(|picture| (picture.image, picture.scale))
}

async fn take(turn: &Turn, arguments: &PageScreenshot) -> Result<Picture> {
    let element = match arguments.target.optional()? {
        Some(locator) => Some(element_area(turn, locator).await?),
        None => None,
    };
    let main = turn.main().await?;
    let masked = turn.hidden_frames();
    let mut maskers = Vec::new();
    for id in &masked {
        let Some((parent, iframe)) = frame::owner(&turn.tab, id).await? else { continue };
        let (masking, painted) =
            (parent.call::<IgnoredAny>("mask", json!([iframe])), parent.call::<IgnoredAny>("painted", json!([])));
        maskers.push(Undo(move || parent.tell("unmask")));
        tokio::try_join!(masking, painted)?;
    }

    let view: View = main.call("view", json!([])).await?;
    let (params, area) = plan(turn, &main, arguments, &view, element).await?;
    turn.waiting("the browser has made no picture");
    let base64 = capture(&main, params).await?;
    // The picture must be of the documents that the gate has seen.
    turn.allow(&main, FrameUse::See)?;
    if turn.hidden_frames().iter().any(|id| !masked.contains(id)) {
        return Err(Fault::Gone);
    }

    let header = BASE64_STANDARD.decode(&base64.as_bytes()[..base64.len().min(HEADER)]).map_err(Error::internal)?;
    let pixels = imagesize::blob_size(&header).map_err(Error::internal)?;
    // The longer side gives the ratio more exactly.
    let scale =
        if area.width >= area.height { pixels.width as f64 / area.width } else { pixels.height as f64 / area.height };
    let mime_type = if arguments.format == ImageFormat::Png { "image/png" } else { "image/jpeg" }.into();
    Ok(Picture { image: Image { mime_type, base64 }, scale: (scale * 1000.0).round() / 1000.0, title: view.title })
}

/// The parameters of the capture, and the area that it will show.
async fn plan(
    turn: &Turn,
    main: &Frame,
    arguments: &PageScreenshot,
    view: &View,
    element: Option<Area>,
) -> Result<(Value, Area)> {
    let mut params = json!({"format": arguments.format, "optimizeForSpeed": true});
    if let Some(quality) = arguments.quality {
        params["quality"] = quality.into();
    }
    let longest = if turn.context.interface == Interface::Mcp { LONGEST_MCP_SIDE } else { LONGEST_SIDE };
    let shrink = |area: Area| {
        let side = area.width.max(area.height) * view.density;
        // The browser rounds up.
        if side <= longest { 1.0 } else { (longest - 2.0) / side }
    };
    // A clip makes the browser resize the page for a moment, which is slow.
    if element.is_none() && !arguments.full && shrink(view.viewport) == 1.0 {
        return Ok((params, view.viewport));
    }

    let metrics: Value = main.send("Page.getLayoutMetrics", json!({})).await?;
    let area = match element {
        Some(area) => Area { x: area.x + view.scroll_x, y: area.y + view.scroll_y, ..area },
        None if arguments.full => Area::deserialize(&metrics["cssContentSize"]).map_err(Error::internal)?,
        None => view.viewport,
    };
    let shown = view.viewport;
    let fits = |start: f64, length: f64, from: f64, room: f64| start > from - 1.0 && start + length < from + room + 1.0;
    // It blanks frames of other processes, so it is used only where it must be.
    params["captureBeyondViewport"] =
        (!fits(area.x, area.width, shown.x, shown.width) || !fits(area.y, area.height, shown.y, shown.height)).into();
    // A clip is measured as though the page were not zoomed, in whole pixels.
    let zoom = metrics["cssVisualViewport"]["zoom"].as_f64().unwrap_or(1.0);
    let [x, y, width, height] = [area.x, area.y, area.width, area.height].map(|length| (length * zoom).round());
    let (width, height) = (width.max(1.0), height.max(1.0));
    params["clip"] = json!({"x": x, "y": y, "width": width, "height": height, "scale": shrink(area)});
    Ok((params, Area { width: width / zoom, height: height / zoom, ..area }))
}

async fn capture(main: &Frame, mut params: Value) -> Result<String> {
    #[derive(Deserialize)]
    struct Captured {
        data: String,
    }
    loop {
        let captured = tokio::select! {
            captured = timeout(PICTURE_WITHIN, main.send("Page.captureScreenshot", params.clone())) => captured,
            never = keep_drawing(main) => match never {},
        };
        let data = match captured {
            Ok(Ok(Captured { data })) if !data.is_empty() => data,
            Ok(Err(Fault::Failed(error))) if !error.message.contains("Unable to capture") => return Err(error.into()),
            Ok(Err(fault @ (Fault::Gone | Fault::Lost))) => return Err(fault),
            _ => return Err(action::not_rendering().into()),
        };
        if data.len() <= MOST_BASE64 {
            return Ok(data);
        }
        // Slower compression may make a PNG fit.
        if params["format"] != "png" || params["optimizeForSpeed"].take() != true || data.len() > 4 * MOST_BASE64 {
            let message = "the picture is over 4 MiB; ask for format jpeg, a lower quality, or only the viewport";
            return Err(Code::PayloadTooLarge.error(message).into());
        }
        params["optimizeForSpeed"] = false.into();
    }
}

/// In a background tab the browser can sit on a picture until the page draws another, which a still page never does.
async fn keep_drawing(main: &Frame) -> Infallible {
    let mut wait = REDRAW_AFTER;
    loop {
        sleep(wait).await;
        main.tell("redraw");
        wait *= 2;
    }
}

/// In the main frame's viewport.
async fn element_area(turn: &Turn, locator: Locator<'_>) -> Result<Area> {
    let (frame, Framed { mut area, label }) =
        Attempts::default().prepare(turn, (locator, FrameUse::See), "frameElement", &[]).await?;
    turn.progress.lock().summary = Some(format!("Took a screenshot of {label}"));
    let mut inner = frame.id;
    while let Some((parent, iframe)) = frame::owner(&turn.tab, &inner).await? {
        area = parent.call("boxOut", json!([iframe, area])).await?;
        inner = parent.id;
    }
    Ok(area)
}
