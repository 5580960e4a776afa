//! Numbers for refs. None is used twice, so a ref from another tab or from before a restart never names an element.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use sctl_store::StoreError;

use crate::settings::Settings;

/// The store stays at least this far ahead, in case the daemon is killed.
const LEAD: u64 = 2_000;

pub struct Refs {
    settings: Arc<Settings>,
    key: &'static str,
    next: AtomicU64,
}

impl Refs {
    pub async fn load(settings: Arc<Settings>, key: &'static str) -> Result<Arc<Self>, StoreError> {
        let next = AtomicU64::new(settings.get(key).unwrap_or(1));
        let refs = Arc::new(Self { settings, key, next });
        refs.reserve(2 * LEAD).await?;
        Ok(refs)
    }

    pub fn next(self: &Arc<Self>) -> u64 {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        if number.is_multiple_of(LEAD) {
            let refs = self.clone();
            tokio::spawn(async move { refs.reserve(2 * LEAD).await.is_ok() });
        }
        number
    }

    /// With no lead, at a clean stop, the next run's refs stay short.
    pub async fn reserve(&self, lead: u64) -> Result<(), StoreError> {
        self.settings.set(self.key, self.next.load(Ordering::Relaxed) + lead).await
    }
}
