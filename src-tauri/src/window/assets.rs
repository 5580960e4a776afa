use std::{borrow::Cow, iter};

use tauri::{
    Wry,
    utils::assets::{AssetKey, AssetsIter, CspHash},
};

macro_rules! built {
    ($($name:literal),*) => { [$(($name, include_bytes!(concat!(env!("SCTL_UI_DIR"), $name)))),*] };
}

const FILES: [(&str, &[u8]); 3] = built!["/index.html", "/app.js", "/app.css"];

/// The window's files, as the build script made them. Tauri's own embedding cannot look in cargo's output directory.
pub struct Assets;

impl tauri::Assets<Wry> for Assets {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        FILES.iter().find(|(name, _)| *name == key.as_ref()).map(|(_, bytes)| Cow::Borrowed(*bytes))
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(FILES.into_iter().map(|(name, bytes)| (name.into(), bytes.into())))
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(iter::empty())
    }
}
