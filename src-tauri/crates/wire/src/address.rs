use std::{
    fmt,
    net::{IpAddr, Ipv6Addr},
    str::FromStr,
};

/// Where the daemon listens, and where everything else finds it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListenAddress {
    /// Without the brackets of an IPv6 literal.
    host: String,
    port: u16,
}

impl ListenAddress {
    /// For binding and connecting.
    pub fn parts(&self) -> (&str, u16) {
        (&self.host, self.port)
    }

    /// Where a program on this computer connects: a listener on all interfaces is reached by loopback.
    pub fn local(&self) -> Self {
        let host = match self.host.parse::<IpAddr>() {
            Ok(IpAddr::V4(ip)) if ip.is_unspecified() => "127.0.0.1",
            Ok(IpAddr::V6(ip)) if ip.is_unspecified() => "::1",
            _ => &self.host,
        };
        Self { host: host.into(), port: self.port }
    }
}

impl Default for ListenAddress {
    fn default() -> Self {
        Self { host: "127.0.0.1".into(), port: 8643 }
    }
}

impl FromStr for ListenAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shape = || format!("expected host:port, such as {}", Self::default());
        let (host, port) = text.rsplit_once(':').ok_or_else(shape)?;
        let host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(literal) if literal.parse::<Ipv6Addr>().is_ok() => literal,
            None if !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c)) => host,
            _ => return Err(shape()),
        };
        let port = port.parse().ok().filter(|port| *port > 0).ok_or("the port must be a number from 1 to 65535")?;
        Ok(Self { host: host.to_ascii_lowercase(), port })
    }
}

impl fmt::Display for ListenAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.contains(':') {
            true => write!(f, "[{}]:{}", self.host, self.port),
            false => write!(f, "{}:{}", self.host, self.port),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_host_and_port_are_accepted() {
        for good in ["127.0.0.1:8643", "localhost:1", "[::1]:65535"] {
            assert_eq!(good.parse::<ListenAddress>().unwrap().to_string(), good);
        }
        for bad in ["", "8643", ":8643", "localhost", "a:0", "a:65536", "::1:80", "[x]:80", "http://a:80", "a b:80"] {
            assert!(bad.parse::<ListenAddress>().is_err(), "{bad}");
        }
        assert_eq!("0.0.0.0:9".parse::<ListenAddress>().unwrap().local().to_string(), "127.0.0.1:9");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_parses_survives_printing(text in "[\\[\\]:a1.]{0,6}:[0-9]{0,6}") {
            if let Ok(address) = text.parse::<ListenAddress>() {
                prop_assert_eq!(address.to_string().parse(), Ok(address));
            }
        }
    }
}
