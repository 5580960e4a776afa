use sctl_api::{Code, Error, Result, ops::data::Extension};
use serde_json::json;

use super::{Data, Json, not_found, refusal_as};
use crate::result;

pub async fn list(data: Data<'_>) -> Result<Json> {
    let mut items: Vec<Extension> = data.relay.chrome("management.getAll", json!([])).await?;
    items.retain(|item| item.kind != "theme");
    Ok(result!({"items": items}))
}

pub async fn set_enabled(data: Data<'_>, id: &str, enabled: bool) -> Result<Json> {
    if enabled { get(data, id).await } else { dispensable(data, id).await }?;
    data.call("management.setEnabled", json!([id, enabled])).await?;
    Ok(result!({"id": id, "enabled": enabled}))
}

/// An extension that may be turned off or uninstalled.
pub async fn dispensable(data: Data<'_>, id: &str) -> Result<Extension> {
    let (extension, own) =
        tokio::try_join!(get(data, id), data.relay.chrome::<Extension>("management.getSelf", json!([])))?;
    if extension.id == own.id {
        return Err(Error::invalid("that is sctl Browser itself, which only the person can turn off or remove"));
    }
    if extension.install_type == "admin" || !extension.may_disable {
        return Err(Error::invalid("a policy installed that extension, so it can be neither turned off nor removed"));
    }
    Ok(extension)
}

/// The approval window does the uninstalling, because Chrome wants a click for it.
pub async fn check_gone(data: Data<'_>, id: &str) -> Result<()> {
    match get(data, id).await {
        Err(error) if error.code == Code::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(_) => Err(Error::internal("the browser agreed to the uninstall, but still has the extension")),
    }
}

async fn get(data: Data<'_>, id: &str) -> Result<Extension> {
    data.relay.chrome("management.get", json!([id])).await.map_err(refusal_as(not_found("extension", id)))
}
