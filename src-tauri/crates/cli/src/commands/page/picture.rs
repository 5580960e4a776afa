//! Pictures go to files, never to stdout.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{self, Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use clap::Args;
use sctl_api::{Error, Reply, ops::page::PageScreenshot};
use serde::Serialize;
use serde_json::Value;

use super::flags::Target;
use crate::{
    commands::on_tab::Tab,
    failure::{Failure, Outcome},
    output,
    parsers::choices,
};

#[derive(Args, Serialize)]
pub struct Screenshot {
    #[command(flatten)]
    #[serde(flatten)]
    target: Target,
    /// The whole page, not just the viewport
    #[arg(long, conflicts_with_all = ["element", "selector", "name"])]
    full: bool,
    /// The file to write or overwrite [default: a new screenshot-<tab>-<time>.png here]
    #[arg(short, long)]
    #[serde(skip)]
    file: Option<PathBuf>,
    /// [default: jpeg for a FILE so named, else png]
    #[arg(long, value_parser = choices::<PageScreenshot>("format"))]
    format: Option<String>,
    /// 0 to 100, for jpeg
    #[arg(long, value_name = "N")]
    quality: Option<u8>,
}

impl Screenshot {
    pub(super) fn run(mut self, tab: &Tab) -> Outcome {
        let file = self.file.take();
        if file.as_deref() == Some(Path::new("-")) {
            return Err(Failure::local("a screenshot never goes to stdout; name a file"));
        }
        let extension = file.as_deref().and_then(Path::extension).unwrap_or_default().to_ascii_lowercase();
        if extension == "jpg" || extension == "jpeg" {
            self.format.get_or_insert_with(|| "jpeg".into());
        }
        let mut reply = tab.call::<PageScreenshot>(self)?;
        let path = save(&mut reply, file)?;
        tab.session.format.show(&reply.output::<Value>()?, || output::line(path))
    }
}

/// Moves the reply's image to a file, whose absolute path it returns and adds to the reply's JSON.
pub fn save(reply: &mut Reply, file: Option<PathBuf>) -> Outcome<String> {
    let image = reply.image.take().ok_or_else(|| Error::internal("the daemon sent no image"))?;
    let bytes = BASE64_STANDARD.decode(image.base64).map_err(Error::internal)?;
    let written = match &file {
        Some(file) => fs::write(file, bytes).map(|()| file.clone()),
        None => {
            let stem = format!(
                "screenshot-{}-{}",
                reply.output::<Value>()?["tabId"],
                jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S")
            );
            write_new(&stem, if image.mime_type == "image/jpeg" { "jpg" } else { "png" }, &bytes)
        }
    };
    let path = written.and_then(path::absolute).map_err(|error| {
        let place = file.map_or("the working directory".into(), |file| file.display().to_string());
        Failure::local(format_args!("cannot save the screenshot to {place}: {error}; name another file with --file"))
    })?;
    let path = path.display().to_string();
    reply.add("path", path.as_str())?;
    Ok(path)
}

/// Adds `-2`, `-3` and so on to the stem rather than overwrite a file.
fn write_new(stem: &str, extension: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut name = format!("{stem}.{extension}");
    let mut count = 1;
    loop {
        match File::create_new(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => count += 1,
            file => return file?.write_all(bytes).map(|()| name.into()),
        }
        name = format!("{stem}-{count}.{extension}");
    }
}
