//! The person's own controls of the endpoints.

use std::net::SocketAddr;

use sctl_api::{Code, Error, Result, ops::endpoint::EndpointUrls};

use super::admit;
use crate::Console;

impl Console {
    pub async fn open_endpoint(&self, browser_id: &str) -> Result<()> {
        let hub = self.hub();
        admit(hub, &hub.browsers.select(Some(browser_id), false)?[0])?;
        hub.endpoints.open(browser_id, None);
        self.note_endpoint("cdp_endpoint", "Opened the CDP endpoint of", browser_id).await
    }

    /// They are no part of the overview, so a window has them only once the person has asked.
    pub async fn endpoint_urls(&self, browser_id: &str) -> Result<EndpointUrls> {
        let hub = self.hub();
        let endpoint =
            hub.endpoints.get(browser_id).ok_or_else(|| Code::NotFound.error("that endpoint has expired"))?;
        // The listener takes no host name but `localhost`, and has bound the first address, IPv4 first.
        let addresses = tokio::net::lookup_host(hub.address.local().to_string()).await.map_err(Error::internal)?;
        let address =
            addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| Error::internal("sctl has no address"))?;
        Ok(endpoint.urls(&address.to_string()))
    }

    /// Drops the script. The URLs stay good.
    pub async fn disconnect_script(&self, browser_id: &str) -> Result<()> {
        self.hub().endpoints.disconnect(browser_id).await;
        self.note_endpoint("cdp_disconnect", "Disconnected the script from", browser_id).await
    }

    pub async fn close_endpoint(&self, browser_id: &str) -> Result<()> {
        self.hub().endpoints.close(browser_id).await;
        self.note_endpoint("cdp_close", "Closed the CDP endpoint of", browser_id).await
    }

    async fn note_endpoint(&self, operation: &str, done: &str, browser_id: &str) -> Result<()> {
        self.hub().note(operation, format!("{done} {}", self.hub().browsers.name_of(browser_id))).await;
        Ok(())
    }
}
