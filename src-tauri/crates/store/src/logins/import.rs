//! Reads the CSV exports of Chrome, Bitwarden and 1Password. Columns go by their headings, so the like of them work too.

use std::{collections::HashMap, fs::File, io::Read, path::Path};

use csv::{ReaderBuilder, StringRecord};
use sctl_api::{Error, Result, state::ImportRow, text};
use sha2::{Digest, Sha256};

use super::{
    Secrets, Totp,
    rules::{self, MAX_LABEL, MAX_ORIGINS},
};

const MAX_BYTES: u64 = 16 * 1024 * 1024;
const MAX_ROWS: usize = 5000;

pub struct Export {
    pub digest: String,
    pub rows: Vec<(ImportRow, Secrets)>,
}

struct Columns {
    count: usize,
    label: Option<usize>,
    sites: usize,
    username: usize,
    password: usize,
    totp: Option<usize>,
    archived: Option<usize>,
    /// Bitwarden joins an item's addresses with commas.
    joins_sites: bool,
}

impl Export {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::invalid(format!("the file cannot be read: {cause}")))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::invalid("the file is over 16 MiB; export fewer logins"));
        }
        let text = std::str::from_utf8(&bytes).map_err(|_| {
            Error::invalid("the file is not UTF-8 text. Export again as CSV, or save it as “CSV UTF-8”")
        })?;
        Ok(Self { digest: hex::encode(Sha256::digest(&bytes)), rows: parse(text)? })
    }
}

fn parse(text: &str) -> Result<Vec<(ImportRow, Secrets)>> {
    let open = |separator: u8| {
        let mut reader = ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(text.as_bytes());
        Some((Columns::find(reader.headers().ok()?)?, reader))
    };
    let (columns, mut reader) = [b',', b';', b'\t'].into_iter().find_map(open).ok_or_else(|| {
        Error::invalid(
            "the first line of the file has no columns named url, username and password. Choose a CSV export of Chrome, \
             Bitwarden or 1Password",
        )
    })?;
    // The reader would take the rest of the file for one field.
    if text.matches('"').count() % 2 == 1 {
        return Err(Error::invalid(
            "a quotation mark in the file is never closed, so it is cut off or damaged; export again",
        ));
    }
    let (mut rows, mut seen) = (Vec::new(), HashMap::new());
    let (mut line, mut counted) = (1, 0);
    for record in reader.records() {
        let record = record.map_err(|cause| Error::invalid(format!("the file is not CSV: {cause}")))?;
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        if rows.len() == MAX_ROWS {
            return Err(Error::invalid(format!(
                "the file has over {MAX_ROWS} entries; export one folder or vault of them"
            )));
        }
        // A record's own position lies before the line ends that precede it.
        let before = record.position().map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].replace("\r\n", "\n").matches(['\r', '\n']).count() as u64;
        counted = start;

        let (mut row, secrets) = columns.read(&record, line);
        let first = *seen.entry((row.origins.clone(), secrets.clone())).or_insert(line);
        if first != line && row.problem.is_none() {
            row.problem = Some(format!("it repeats line {first}"));
        }
        rows.push((row, secrets));
    }
    if rows.is_empty() { Err(Error::invalid("the file holds no logins")) } else { Ok(rows) }
}

impl Columns {
    fn find(headings: &StringRecord) -> Option<Self> {
        let column =
            |names: &[&str]| headings.iter().position(|heading| names.contains(&&*heading.trim().to_lowercase()));
        Some(Self {
            count: headings.len(),
            label: column(&["name", "title"]),
            sites: column(&["url", "login_uri", "website"])?,
            username: column(&["username", "login_username"])?,
            password: column(&["password", "login_password"])?,
            totp: column(&["login_totp", "otpauth", "one-time password", "totp"]),
            archived: column(&["archived"]),
            joins_sites: column(&["login_uri"]).is_some(),
        })
    }

    fn read(&self, record: &StringRecord, line: u64) -> (ImportRow, Secrets) {
        // With cells out of place, any of them might be the password, so none is shown.
        if record.len() <= self.sites.max(self.username).max(self.password)
            || record.iter().skip(self.count).any(|cell| !cell.is_empty())
        {
            let problem = format!("it has {} cells, and the first line has {}", record.len(), self.count);
            let row = ImportRow { line, label: format!("Line {line}"), problem: Some(problem), ..ImportRow::default() };
            return (row, Secrets::default());
        }
        let cell = |column: Option<usize>| column.and_then(|column| record.get(column)).unwrap_or_default().trim();
        let mut secrets = Secrets {
            username: cell(Some(self.username)).into(),
            password: record[self.password].into(),
            totp: cell(self.totp).into(),
        };
        let (origins, refusal) = self.origins(&record[self.sites]);
        let mut caveats = Vec::from_iter(refusal.as_ref().map(|cause| format!("an address is left out: {cause}")));
        if let (Err(error), false) = (Totp::parse(&secrets.totp), secrets.totp.is_empty()) {
            caveats.push(format!("its one-time code is left out: {}", error.message));
            secrets.totp.clear();
        }
        let problem = match origins.is_empty() {
            true => refusal.or(Some("it names no website".into())),
            false => secrets.check().err().map(|error| error.message),
        };
        let host = origins.first().and_then(|origin| origin.split("://").last());
        let label = [&*visible(cell(self.label)), host.unwrap_or("Untitled")].map(fitted);
        let row = ImportRow {
            line,
            label: label.into_iter().find(|label| !label.is_empty()).unwrap_or_default(),
            username: text::label(&secrets.username, 100),
            has_totp: !secrets.totp.is_empty(),
            caveat: Some(caveats.join("; ")).filter(|all| !all.is_empty() && problem.is_none()),
            doubt: cell(self.archived).eq_ignore_ascii_case("true").then(|| "it is archived".into()),
            origins,
            problem,
        };
        (row, secrets)
    }

    /// Those that can be used, and why the first of the others cannot.
    fn origins(&self, cell: &str) -> (Vec<String>, Option<String>) {
        let (mut origins, mut refusal) = (Vec::new(), None);
        let mut in_path = false;
        for site in cell.split(|c| c == '\n' || (c == ',' && self.joins_sites)).map(str::trim) {
            // What follows a comma in a path or query is no address, whatever it looks like.
            if site.is_empty() || (in_path && !site.starts_with("http://") && !site.starts_with("https://")) {
                continue;
            }
            in_path =
                site.split_once("://").map_or(site, |(_, rest)| rest).trim_end_matches('/').contains(['/', '?', '#']);
            match rules::origin(site) {
                Ok(origin) if origins.contains(&origin) => {}
                Ok(_) if origins.len() == MAX_ORIGINS => {
                    refusal = Some(format!("a login has {MAX_ORIGINS} sites at most"))
                }
                Ok(origin) => origins.push(origin),
                Err(error) => drop(refusal.get_or_insert(error.message)),
            }
        }
        (origins, refusal)
    }
}

fn visible(label: &str) -> String {
    label.replace(text::is_unprintable, " ")
}

/// Leaves room for the number that tells two logins of one name apart.
fn fitted(label: &str) -> String {
    label.trim().chars().take(MAX_LABEL - 6).collect::<String>().trim_end().into()
}

#[cfg(test)]
mod tests;
