//! Adding, importing and removing logins, which only the person does.

use std::{collections::HashSet, path::PathBuf};

use sctl_api::{
    Code, Error, Result,
    ops::vault::Secret,
    state::{ImportPreview, Login, LoginDraft},
};
use sctl_store::logins::{Export, Secrets, has_keychain, rules};

use crate::{Console, hub::Hub};

/// One change at a time, so that labels stay unique.
static EDITING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

impl Console {
    pub async fn has_keychain(&self) -> bool {
        has_keychain().await
    }

    pub async fn logins(&self) -> Result<Vec<Login>> {
        Ok(self.0.store.logins().await?)
    }

    /// The one secret that the window ever gets back, since the person tells accounts apart by it.
    pub async fn login_username(&self, id: &str) -> Result<String> {
        Ok(self.0.safe(id).read().await?.unwrap_or_default().username)
    }

    pub async fn save_login(&self, draft: LoginDraft) -> Result<()> {
        let (hub, _turn) = (&self.0, EDITING.lock().await);
        let (label, origins) = (rules::label(&draft.label)?, rules::origins(&draft.sites)?);
        let mut others = hub.store.logins().await?.into_iter().filter(|login| Some(&login.id) != draft.id.as_ref());
        if others.any(|other| rules::is_same_label(&other.label, &label)) {
            return Err(Code::Conflict.error(format!("another login is named “{label}”")));
        }
        let stored = match &draft.id {
            Some(id) => hub.safe(id).read().await?.unwrap_or_default(),
            None => Secrets::default(),
        };
        let or_stored = |typed: Option<Secret>, stored: String| typed.map_or(stored, |typed| typed.expose().into());
        let secrets = Secrets {
            username: or_stored(draft.username, stored.username).trim().into(),
            password: or_stored(draft.password, stored.password),
            totp: or_stored(draft.totp, stored.totp).trim().into(),
        };
        secrets.check()?;
        let summary = format!("{} the login “{label}”", if draft.id.is_some() { "Changed" } else { "Added" });
        keep(hub, draft.id, label, origins, &secrets).await?;
        hub.note("logins_save", summary).await;
        Ok(())
    }

    pub async fn remove_login(&self, id: &str) -> Result<()> {
        let (hub, _turn) = (&self.0, EDITING.lock().await);
        let Some(login) = hub.store.logins().await?.into_iter().find(|login| login.id == id) else { return Ok(()) };
        // In this order, no secret stays in the keychain with nothing to show for it.
        hub.safe(id).delete().await?;
        hub.store.delete_login(login.id).await?;
        hub.note("logins_remove", format!("Removed the login “{}”", login.label)).await;
        Ok(())
    }

    pub async fn preview_logins(&self, path: PathBuf) -> Result<ImportPreview> {
        let Export { digest, rows } = read(path.clone()).await?;
        let stored: HashSet<_> = self.logins().await?.into_iter().map(|login| (login.label, login.origins)).collect();
        let rows = rows.into_iter().map(|(mut row, _)| {
            if stored.contains(&(row.label.clone(), row.origins.clone())) {
                row.doubt = Some("a login of this name and site is stored already".into());
            }
            row
        });
        Ok(ImportPreview { path, digest, rows: rows.collect() })
    }

    /// Imports the rows that start on these lines, and counts them. It replaces no login: a name that is taken gets a
    /// number.
    pub async fn import_logins(&self, path: PathBuf, digest: &str, lines: HashSet<u64>) -> Result<usize> {
        let (hub, _turn) = (&self.0, EDITING.lock().await);
        let mut export = read(path).await?;
        if export.digest != digest {
            return Err(Code::Conflict.error("the file has changed since it was shown; choose it again"));
        }
        export.rows.retain(|(row, _)| row.problem.is_none() && lines.contains(&row.line));
        let mut taken: HashSet<_> = self.logins().await?.iter().map(|login| login.label.to_lowercase()).collect();
        let (mut count, mut failure) = (0, None);
        for (row, secrets) in export.rows {
            let numbered = (2..).map(|number| format!("{} {number}", row.label));
            let label =
                std::iter::once(row.label.clone()).chain(numbered).find(|label| taken.insert(label.to_lowercase()));
            if let Err(Error { code, message }) =
                keep(hub, None, label.unwrap_or_default(), row.origins, &secrets).await
            {
                failure = Some(code.error(format!("imported {count}, and stopped at line {}: {message}", row.line)));
                break;
            }
            count += 1;
        }
        hub.note("logins_import", format!("Imported {count} login{}", if count == 1 { "" } else { "s" })).await;
        failure.map_or(Ok(count), Err)
    }
}

async fn read(path: PathBuf) -> Result<Export> {
    tokio::task::spawn_blocking(move || Export::read(&path)).await.map_err(Error::internal)?
}

async fn keep(hub: &Hub, id: Option<String>, label: String, origins: Vec<String>, secrets: &Secrets) -> Result<()> {
    let (is_new, id) = (id.is_none(), id.unwrap_or_else(sctl_wire::random_hex::<8>));
    let safe = hub.safe(&id);
    safe.write(secrets).await?;
    let [has_username, has_password, has_totp] =
        [&secrets.username, &secrets.password, &secrets.totp].map(|value| !value.is_empty());
    let saved = hub.store.save_login(Login { id, label, origins, has_username, has_password, has_totp }).await;
    if saved.is_err() && is_new {
        safe.delete().await?;
    }
    Ok(saved?)
}
