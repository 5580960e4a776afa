//! The size and place of a launched browser's first window. It is set once, and is the person's from then on.

use sctl_api::TabId;
use serde_json::{Value, json};

use super::setting;
use crate::{cdp::LinkError, direct::Direct};

const HEADLESS: (i32, i32) = (1280, 800);
const FALLBACK: Area = Area { x: 0, y: 40, width: 1920, height: 1040 };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Area {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

impl Area {
    /// From `x,y,width,height`.
    fn parse(text: &str) -> Option<Self> {
        let numbers = text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<i32>>>()?;
        let [x, y, width, height] = numbers[..] else { return None };
        (width > 0 && height > 0).then_some(Self { x, y, width, height })
    }

    fn given() -> Option<Self> {
        Self::parse(&setting("SCTL_WORK_AREA")?)
    }

    fn left_half(self) -> Self {
        Self { width: self.width / 2, ..self }
    }
}

/// As near as can be told before the browser runs.
pub fn switches(headed: bool) -> Vec<String> {
    if !headed {
        return vec![format!("--window-size={},{}", HEADLESS.0, HEADLESS.1), "--screen-info={1920x1080}".into()];
    }
    let Area { x, y, width, height } = Area::given().unwrap_or(FALLBACK).left_half();
    vec![format!("--window-position={x},{y}"), format!("--window-size={width},{height}")]
}

pub async fn arrange(direct: &Direct, tab: TabId, headed: bool) -> Result<(), LinkError> {
    let window = direct.window_of(tab).await?;
    if !headed {
        // A headless window's size includes toolbars that nobody sees.
        let size = json!({"windowId": window, "width": HEADLESS.0, "height": HEADLESS.1});
        return direct.browser::<Value>("Browser.setContentsSize", size).await.map(drop);
    }
    let area = match Area::given() {
        Some(area) => area,
        None => {
            let expression = "[screen.availLeft, screen.availTop, screen.availWidth, screen.availHeight].join()";
            direct.evaluate(tab, expression).await?.as_str().and_then(Area::parse).unwrap_or(FALLBACK)
        }
    };
    let Area { x, y, width, height } = area.left_half();
    let bounds = json!({"windowId": window, "bounds": {"left": x, "top": y, "width": width, "height": height}});
    direct.browser::<Value>("Browser.setWindowBounds", bounds).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_work_area_is_four_numbers_with_a_positive_size() {
        let half = Area::parse(" -1921, 0,1921 ,1080").map(Area::left_half);
        assert_eq!(half, Some(Area { x: -1921, y: 0, width: 960, height: 1080 }));
        for malformed in ["", "0,0,100", "0,0,100,100,1", "0,0,0,100", "0,0,100,-1", "a,0,100,100"] {
            assert_eq!(Area::parse(malformed), None, "{malformed}");
        }
    }
}
