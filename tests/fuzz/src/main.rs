//! libFuzzer's entry. `SCTL_FUZZ` names the target.
#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<sctl_fuzz::Target> = LazyLock::new(|| {
    let name = std::env::var("SCTL_FUZZ").unwrap_or_default();
    sctl_fuzz::TARGETS.iter().find(|(known, _)| *known == name).expect("SCTL_FUZZ names a folder of seeds").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    TARGET(input);
});
