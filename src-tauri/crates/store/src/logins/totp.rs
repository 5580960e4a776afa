//! Time-based one-time codes, as in RFC 6238.

use std::ops::RangeInclusive;

use hmac::{EagerHash, Hmac, KeyInit, Mac};
use sctl_api::{Error, Result};
use url::Url;

pub struct Totp {
    key: Vec<u8>,
    sign: fn(&[u8], &[u8]) -> Vec<u8>,
    digits: u32,
    period: u32,
}

impl Totp {
    /// From an `otpauth://totp/…` link, or a key in base32. No error repeats any of it.
    pub fn parse(seed: &str) -> Result<Self> {
        let Ok(link) = Url::parse(seed.trim()) else {
            return Ok(Self { key: decode(seed)?, sign: sign::<sha1::Sha1>, digits: 6, period: 30 });
        };
        if link.scheme() != "otpauth" || !link.host_str().is_some_and(|kind| kind.eq_ignore_ascii_case("totp")) {
            return Err(Error::invalid("only time-based codes work: give an otpauth://totp/ link, or its key"));
        }
        let parameter =
            |name: &str| link.query_pairs().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        if parameter("encoder").is_some() {
            return Err(Error::invalid("the link asks for codes that are not digits, which sctl does not make"));
        }
        let number = |name: &str, default: u32, range: RangeInclusive<u32>| {
            let given = parameter(name).map_or(Some(default), |value| value.parse().ok());
            let wrong = || format!("the link's {name} must be from {} to {}", range.start(), range.end());
            given.filter(|number| range.contains(number)).ok_or_else(|| Error::invalid(wrong()))
        };
        Ok(Self {
            key: decode(&parameter("secret").unwrap_or_default())?,
            sign: match parameter("algorithm").map(|name| name.to_uppercase().replace('-', "")).as_deref() {
                None | Some("SHA1") => sign::<sha1::Sha1>,
                Some("SHA256") => sign::<sha2::Sha256>,
                Some("SHA512") => sign::<sha2::Sha512>,
                Some(_) => return Err(Error::invalid("the link's algorithm must be SHA1, SHA256 or SHA512")),
            },
            digits: number("digits", 6, 6..=8)?,
            period: number("period", 30, 5..=3600)?,
        })
    }

    /// The code for a time in Unix seconds, and the time at which the next one starts.
    pub fn at(&self, time: u64) -> (String, u64) {
        let step = time / u64::from(self.period);
        let mac = (self.sign)(&self.key, &step.to_be_bytes());
        let offset = usize::from(mac[mac.len() - 1] & 0xf);
        let number =
            mac[offset..offset + 4].iter().fold(0, |number, byte| number << 8 | u32::from(*byte)) & 0x7fff_ffff;
        let code = format!("{:01$}", number % 10u32.pow(self.digits), self.digits as usize);
        (code, (step + 1) * u64::from(self.period))
    }
}

fn sign<H: EagerHash>(key: &[u8], message: &[u8]) -> Vec<u8> {
    let mac = Hmac::<H>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().to_vec()
}

/// Sites show keys in groups and in either case, and few of them zero the bits that are left over.
fn decode(key: &str) -> Result<Vec<u8>> {
    let key: String = key.chars().filter(|c| !c.is_whitespace() && !matches!(c, '-' | '=')).collect();
    let mut key = key.to_ascii_uppercase().into_bytes();
    let mut base32 = data_encoding::BASE32_NOPAD.specification();
    base32.check_trailing_bits = false;
    // At these lengths, the last character adds no whole byte.
    if matches!(key.len() % 8, 1 | 3 | 6) {
        key.pop_if(|last| base32.symbols.as_bytes().contains(last));
    }
    match base32.encoding().map_err(Error::internal)?.decode(&key) {
        Ok(key) if key.len() >= 8 => Ok(key),
        _ => Err(Error::invalid(
            "the setup key for one-time codes has 13 or more of the letters A to Z and the digits 2 to 7. It is what the \
             site showed with its QR code, and not a six-digit code",
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn the_codes_are_those_of_rfc_6238() {
        for (algorithm, key_length, time, code) in [
            ("SHA1", 20, 59, "94287082"),
            ("SHA1", 20, 1_111_111_109, "07081804"),
            ("sha256", 32, 1_234_567_890, "91819424"),
            ("SHA-512", 64, 20_000_000_000, "47863826"),
        ] {
            let key = data_encoding::BASE32.encode(&b"1234567890".repeat(7)[..key_length]);
            let link = format!("otpauth://totp/Shop:me?secret={key}&digits=8&algorithm={algorithm}");
            assert_eq!(Totp::parse(&link).unwrap().at(time).0, code);
        }
    }

    #[test]
    fn a_key_is_taken_as_sites_show_it() {
        for key in ["GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ", " gezd gnbv gy3t qojq-gezd\u{a0}gnbv gy3t qojq a==\n"] {
            assert_eq!(Totp::parse(key).unwrap().at(59), ("287082".into(), 60));
        }
    }

    #[test]
    fn what_would_give_wrong_codes_is_refused() {
        for (seed, cause) in [
            ("234567", "not a six-digit code"),
            ("GEZDGNBVGY3TQOJQ0", "digits 2 to 7"),
            ("otpauth://hotp/x?secret=GEZDGNBVGY3TQOJQ", "time-based"),
            ("steam://GEZDGNBVGY3TQOJQ", "time-based"),
            ("otpauth://totp/x?secret=GEZDGNBVGY3TQOJQ&encoder=steam", "not digits"),
            ("otpauth://totp/x?secret=GEZDGNBVGY3TQOJQ&period=0", "period"),
            ("otpauth://totp/x?secret=GEZDGNBVGY3TQOJQ&algorithm=MD5", "algorithm"),
            ("otpauth://totp/x", "setup key"),
        ] {
            assert!(Totp::parse(seed).is_err_and(|error| error.message.contains(cause)), "{seed}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn whatever_parses_gives_digits(
            seed in "(otpauth://totp/.{0,3}\\?(digits=[0-9]{1,2}&)?(period=[0-9]{1,3}&)?secret=)?[A-Z2-7 ]{0,30}.?",
            time in any::<u32>(),
        ) {
            if let Ok((code, end)) = Totp::parse(&seed).map(|totp| totp.at(time.into())) {
                prop_assert!((6..=8).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_digit()));
                prop_assert!(end > time.into());
            }
        }
    }
}
